"""The one place that imports OpenVINO, which otherwise reports each import to its maker."""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino

__all__ = ["CORE", "openvino"]

CORE = openvino.Core()
"""The only one. Each takes over its thread's signal stack and restores the last when it is freed,
so with several that are freed out of order, the next Ctrl-C crashes the process."""
