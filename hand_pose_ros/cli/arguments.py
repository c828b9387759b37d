"""The subcommands and their options. Nothing here is slow to import."""

import argparse
from pathlib import Path

from hand_pose_ros.cli.options import add_options
from hand_pose_ros.evaluation.limits import DEFAULT_MIN_FOUND
from hand_pose_ros.recordings.options import ReadOptions
from hand_pose_ros.tracking.settings import TrackerSettings


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hand-pose", description="Metric 3D hand tracking from a stereo pair or one camera."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, usage: str) -> argparse.ArgumentParser:
        description = f"{summary.capitalize()}."
        return commands.add_parser(name, help=summary, description=description, usage=usage)

    _track(
        command("track", "write the hands in a recording", "%(prog)s INPUT --out FILE [options]")
    )
    _evaluate(command("evaluate", "score the tracking of a recording", "%(prog)s INPUT [options]"))
    return parser


def _track(parser: argparse.ArgumentParser) -> None:
    _add_file(
        parser,
        "--out",
        "A pose file (.jsonl, or - to print it), or a bag (.mcap, .db3 or a new folder).",
    )
    _add_file(parser, "--video", "The images with the hands drawn on them (.mp4).")
    _add_input(parser)


def _evaluate(parser: argparse.ArgumentParser) -> None:
    _add_file(parser, "--truth", "A pose file to score against, in place of the input's own truth.")
    parser.add_argument(
        "--truth-tf",
        nargs="+",
        metavar="FRAMES",
        help="Take the truth from a bag's TF: a prefix, such as mocap_ for mocap_right_wrist, "
        "or pairs such as right_wrist=my_marker.",
    )
    _add_file(parser, "--poses", "Score this pose file in place of running the tracker.")
    _add_file(parser, "--compare", "The pose file of a second run, to show beside the first.")
    _add_file(parser, "--report", "A self-contained report (.html).")
    _add_file(parser, "--json", "Every metric, for scripts; - for standard output.")
    parser.add_argument(
        "--max-error",
        type=float,
        metavar="MM",
        help="Exit with 1 if the mean fingertip error is larger, or too few hands are found.",
    )
    parser.add_argument(
        "--min-found",
        type=float,
        metavar="SHARE",
        help="Exit with 1 if a smaller share of the hands, 0 to 1, is found. "
        f"Default with --max-error: {DEFAULT_MIN_FOUND}.",
    )
    _add_input(parser)


def _add_file(parser: argparse.ArgumentParser, option: str, text: str) -> None:
    parser.add_argument(option, type=_path, metavar="FILE", help=text)


def _add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        metavar="INPUT",
        help="A bag, a recording folder, a data set, a video, photos, or a camera's number.",
    )
    parser.add_argument(
        "--camera",
        default="",
        metavar="PRESET",
        help="A camera's preset, such as realsense or zed, under the options that are given.",
    )
    add_options(parser, ReadOptions, "the input")
    add_options(parser, TrackerSettings, "the tracker")


def _path(text: str) -> Path:
    """The shell leaves the tilde in `--out=~/hands.jsonl`."""
    return Path(text).expanduser()
