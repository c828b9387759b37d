"""The manifest: public repositories whose licences allow commercial use, each at one commit."""

from dataclasses import dataclass
from typing import Literal

type Use = Literal["training", "held_out", "backgrounds"]


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    use: Use
    url: str
    commit: str
    folder: str
    """Every JPEG file under it is taken."""
    credit: str
    licence: str
    margin: int = 0
    """Pixels to add around photos that are cut too tightly for the palm detector."""
    is_crowded: bool = False
    """Whether its photos hold further hands that the teacher misses."""


SOURCES = (
    Source(
        name="hands-dataset",
        use="training",
        url="https://github.com/SubhiH/HandsDataset",
        commit="73228cb5ba6a8d454663aa9873157862b69a1c4c",
        folder="images",
        credit="SubhiH",
        licence="Apache-2.0",
    ),
    Source(
        name="sign-language-digits",
        use="training",
        url="https://github.com/ardamavi/Sign-Language-Digits-Dataset",
        commit="4b09433ef9d5c60602e8805bb54b8aa2428527f8",
        folder="Dataset",
        credit="Arda Mavi and the students of Ankara Ayrancı Anadolu High School",  # noqa: RUF001
        licence="Apache-2.0",
        margin=30,
    ),
    Source(
        name="sign-language-letters",
        use="training",
        url="https://github.com/Beastojenisto/AmericanSignLanguageDetectorYOLOv8",
        commit="0199412f52ecb7adb1441695f7c926a773d8c53c",
        folder="American-Sign-Language-Letters-1",
        credit="David Lee",
        licence="public domain",
    ),
    *(
        Source(
            name=f"open-images-{part}",
            use="training",
            url="https://github.com/JohnnysGithubAccount/Switching-Light-using-Hand-Movement",
            commit="59ef3768a58a610f5008a412e562e79333cb6d77",
            folder=f"Dataset/{part}/images",
            credit="Flickr's photographers, through Open Images and Mihai Ciobotaru's selection",
            licence="CC BY 4.0",
            is_crowded=True,
        )
        for part in ("train", "valid", "test")
    ),
    Source(
        name="finger-counting",
        use="training",
        url="https://github.com/dwivedi1997/Hand-Gesture-YOLOv8",
        commit="fd632313b9d74d869f57b11a8b0bb249cbc537ae",
        folder="train/images",
        credit="Lebanese University",
        licence="CC BY 4.0",
    ),
    Source(
        name="bisindo",
        use="training",
        url="https://github.com/rhiosutoyo/Indonesian-Sign-Language-BISINDO-Hand-Sign-Detection-Dataset",
        commit="e1a48c6caa9d12318c8561e9962da845ab50226e",
        folder="collectedimages",
        credit="Rhio Sutoyo",
        licence="MIT",
        is_crowded=True,
    ),
    Source(
        name="hand-gestures",
        use="held_out",
        url="https://github.com/msebastien/YOLO_ObjectDetection",
        commit="00007503955aa9dc2e6e6ad50835096583aa4712",
        folder="datasets/roboflow_handgestures",
        credit="Pablo Ochoa, Antonio Luna and Eliezer Álvarez",
        licence="CC BY 4.0",
    ),
    Source(
        name="rtabmap",
        use="backgrounds",
        url="https://github.com/introlab/rtabmap",
        commit="5fad2d29c347e21f5ececb1701148c72d0c4dbb8",
        folder="data/samples",
        credit="Mathieu Labbe, IntRoLab",
        licence="BSD-3-Clause",
    ),
)
