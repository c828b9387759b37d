"""The one place that imports OpenVINO, which otherwise reports each import to its maker."""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino

__all__ = ["openvino"]
