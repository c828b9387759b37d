"""`python -m training ablate-4chnet`."""

import argparse
from pathlib import Path
from typing import Any

from hand_pose_ros.errors import InputError
from training.commands import change_recipe


def add_commands(subparsers: Any) -> None:
    summary = "train 4CHNet and LocSeg as published, and make the paper's comparisons"
    parser = subparsers.add_parser("ablate-4chnet", help=summary, description=summary)
    parser.set_defaults(run=_ablate)
    add = parser.add_argument
    changes: dict[str, Any] = {"action": "extend", "nargs": "+", "metavar": "NAME=VALUE"}
    add("--out", type=Path, required=True, help="the folder for the runs and the report")
    add("--set", **changes, default=[], help="4CHNet's recipe")
    add("--loc-seg", **changes, default=[], help="LocSeg's recipe")
    add("--only", choices=["stages", "photos"], help="make one of the two comparisons")
    add("--weights", type=Path, metavar="FOLDER", help="an earlier --out, for 4CHNet to go on from")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add("--workers", type=int, default=0, help="processes that make batches")


def _ablate(arguments: argparse.Namespace) -> None:
    from training.baselines.four_ch_net.ablation import Ablation, PausedError
    from training.processes import join
    from training.tasks import four_ch_net_paper, loc_seg_paper

    stages = change_recipe(four_ch_net_paper.PaperRecipe, arguments.set)
    photos = change_recipe(loc_seg_paper.PaperRecipe, arguments.loc_seg)
    if fixed := sorted((stages.model_fields_set | photos.model_fields_set) & {"method", "minutes"}):
        raise InputError(f"every method is trained for the same steps; do not set {fixed[0]}")
    blocks = ["# 4CHNet and its baselines"]
    with join(arguments.device) as process:
        if process.count > 1:
            raise InputError(f"ablate-4chnet runs in one process, got {process.count}")
        ablation = Ablation(folder=arguments.out, process=process, workers=arguments.workers)
        try:
            # The shorter goes first, so that missing photos are noticed before days of training.
            if arguments.only != "stages":
                blocks.append(ablation.compare_photos(photos))
            if arguments.only != "photos":
                blocks.insert(1, ablation.compare_stages(stages, arguments.weights))
        except PausedError:
            print("Paused; the same command goes on from here.")
            return
    report = "\n\n".join(blocks) + "\n"
    (arguments.out / "report.md").write_text(report, encoding="utf-8")
    print(report)
