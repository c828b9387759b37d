import json
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from stereo_pair import SIZE, D, K, R, T, assert_sees_the_points, infos

from hand_pose_ros.errors import CalibrationError
from hand_pose_ros.geometry import Rig
from hand_pose_ros.geometry.calibration import read_calibration, rig_from_infos, write_calibration
from hand_pose_ros.geometry.calibration.documents import MAX_FILE_BYTES

INFOS = infos()
INTRINSICS = {
    "M1": K[0],
    "D1": D[0],
    "M2": K[1],
    "D2": D[1],
    "image_width": 640,
    "image_height": 480,
}
EXTRINSICS = {"R": R, "T": T[:, None]}
RECTIFICATION = {
    f"{name.upper()}{eye + 1}": np.reshape(getattr(info, name), (3, -1))
    for eye, info in enumerate(INFOS)
    for name in "rp"
}


def written(path, text):
    path.write_text(text)
    return [path]


def storage(path, fields):
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, value in fields.items():
        file.write(name, value)
    file.release()
    return [path]


def ros_yaml(folder):
    write_calibration(rig_from_infos(INFOS, rectified=False), folder)
    return [folder / "left.yaml", folder / "right.yaml"]


def ost(folder):
    def rows(values, count):
        return "\n".join(" ".join(f"{x:f}" for x in row) for row in np.reshape(values, (count, -1)))

    sections = (
        f"# oST version 5.0 parameters\n\n[image]\n\nwidth\n640\n\nheight\n480\n\n"
        f"[narrow_stereo/{name}]\n\ncamera matrix\n{rows(info.k, 3)}\n\ndistortion\n"
        f"{rows(info.d, 1)}\n\nrectification\n{rows(info.r, 3)}\n\nprojection\n{rows(info.p, 3)}\n"
        for name, info in zip(("left", "right"), INFOS, strict=True)
    )
    return written(folder / "ost.txt", "".join(sections))


def topic_echo(folder):
    for eye, info in enumerate(INFOS):
        message = {name: list(getattr(info, name)) for name in "dkrp"}
        message |= {"width": 640, "height": 480, "distortion_model": "plumb_bob", "binning_x": 0}
        message |= {"header": {"frame_id": "optical"}, "roi": {"width": 0, "do_rectify": False}}
        written(folder / f"{eye}.yaml", (yaml.safe_dump(message) + "---\n") * 3)
    return [folder / "0.yaml", folder / "1.yaml"]


def kalibr(folder):
    chain = {
        f"cam{eye}": {
            "camera_model": "pinhole",
            "intrinsics": k[[0, 1, 0, 1], [0, 1, 2, 2]].tolist(),
            "distortion_model": "radtan",
            "distortion_coeffs": d[:4].tolist(),
            "resolution": list(SIZE),
        }
        for eye, (k, d) in enumerate(zip(K, D, strict=True))
    }
    chain["cam1"]["T_cn_cnm1"] = [*np.column_stack([R, T]).tolist(), [0, 0, 0, 1]]
    return written(folder / "camchain.yaml", yaml.safe_dump(chain, default_flow_style=None))


def numpy_json(folder):
    fields = {"K1": K[0], "D1": D[0][None], "K2": K[1], "D2": D[1][None], **EXTRINSICS}
    fields = {name: value.tolist() for name, value in fields.items()} | {"image_size": SIZE}
    return written(folder / "stereo.json", json.dumps(fields, indent="\t"))


WRITERS = {
    "camera_calibration": ros_yaml,
    "ost.txt": ost,
    "topic echo": topic_echo,
    "kalibr": kalibr,
    "json": numpy_json,
    "opencv yaml": lambda folder: storage(folder / "a.yml", INTRINSICS | EXTRINSICS),
    "opencv xml": lambda folder: storage(folder / "a.xml", INTRINSICS | EXTRINSICS),
    "opencv json": lambda folder: storage(folder / "a.json", INTRINSICS | EXTRINSICS),
    "opencv without R and T": lambda folder: storage(folder / "a.yml", INTRINSICS | RECTIFICATION),
    "opencv in two files": lambda folder: (
        storage(folder / "intrinsics.yml", INTRINSICS)
        + storage(folder / "extrinsics.yml", EXTRINSICS | RECTIFICATION)
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_format_gives_the_same_rig(writer, tmp_path):
    assert_sees_the_points(Rig.from_yaml(*WRITERS[writer](tmp_path)))


def test_an_opencv_4_header_is_read(tmp_path):
    (path,) = WRITERS["opencv yaml"](tmp_path)
    written(path, "%YAML:1.0\n" + path.read_text().partition("\n")[2])
    assert_sees_the_points(Rig.from_yaml(path))


def test_one_file_is_one_camera(tmp_path):
    rig = Rig.from_yaml(str(ros_yaml(tmp_path)[0]))
    assert [(eye.camera.fx, eye.camera.cy) for eye in rig.eyes] == [(520, 236)]


def test_rectified_images_need_a_file_that_holds_the_rectification(tmp_path):
    rig = Rig.from_yaml(*WRITERS["opencv in two files"](tmp_path), rectified=True)
    np.testing.assert_allclose(rig.eyes[1].origin, [np.linalg.norm(T), 0, 0], atol=1e-9)
    with pytest.raises(CalibrationError, match=r"camchain\.yaml: left camera: rectified images"):
        Rig.from_yaml(*kalibr(tmp_path), rectified=True)


def test_a_translation_in_millimetres_is_refused_until_the_baseline_is_given(tmp_path):
    paths = storage(tmp_path / "a.yml", INTRINSICS | {"R": R, "T": T * 1000})
    with pytest.raises(CalibrationError, match="millimetres"):
        Rig.from_yaml(*paths)
    assert_sees_the_points(Rig.from_yaml(*paths, baseline=np.linalg.norm(T)))


def test_four_coefficients_need_their_model_named(tmp_path):
    fields = INTRINSICS | EXTRINSICS | {"D1": D[0][:4], "D2": D[1][:4]}
    with pytest.raises(CalibrationError, match="fisheye"):
        Rig.from_yaml(*storage(tmp_path / "a.yml", fields))
    rig = Rig.from_yaml(*storage(tmp_path / "a.yml", fields | {"distortion_model": "fisheye"}))
    assert rig.eyes[1].camera.lens.model == "equidistant"


def test_files_in_the_wrong_order_or_twice_are_refused(tmp_path):
    left, right = ros_yaml(tmp_path)
    with pytest.raises(CalibrationError, match="left camera must come first"):
        Rig.from_yaml(right, left)
    with pytest.raises(CalibrationError, match="no baseline"):
        Rig.from_yaml(right, right)
    with pytest.raises(CalibrationError, match="got 4"):
        Rig.from_yaml(*kalibr(tmp_path) * 2)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(": ", ":\xa0").encode(),
        lambda text: f"# Kamera für links\n{text}".encode("cp1252"),
        lambda text: text.replace("  ", "\t").replace(": 640", ": 640.0").encode(),
        lambda text: (
            text.replace("-0.002", "-2e-3").replace("camera_matrix", "CameraMatrix").encode()
        ),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(save, tmp_path):
    path = ros_yaml(tmp_path)[0]
    clean = read_calibration(path)
    path.write_bytes(save(path.read_text()))
    assert read_calibration(path) == clean


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "it is empty"),
        (lambda text: "rate: 30", "not a camera calibration"),
        (lambda text: text + text, "repeats the key 'image_width'"),
        (lambda text: text.replace("520.0", "520,0"), "must hold 9 numbers"),
        (lambda text: text.replace("-0.2,", "-0,2,"), "distortion_coefficients"),
        (lambda text: text.replace("520.0", "fx"), "must hold numbers, got 'fx'"),
        (lambda text: text.replace("distortion_coeff", "distorsion_coeff"), "is missing"),
        (lambda text: text.replace("rectification_m", "rect_m"), "rectification_matrix is missing"),
        (lambda text: text.replace("image_width: 640", ""), "image size is missing"),
        (lambda text: text[:130], "cannot parse it.*line"),
        (lambda text: "[" * 2000, "nested too deeply"),
        (lambda text: text + "#" * MAX_FILE_BYTES, "1,000,000 bytes"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(damage, cause, tmp_path):
    path = ros_yaml(tmp_path)[0]
    written(path, damage(path.read_text()))
    with pytest.raises(CalibrationError, match=rf"left\.yaml: .*{cause}"):
        Rig.from_yaml(path)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.yaml", tmp_path):
        with pytest.raises(CalibrationError, match=f"{re.escape(str(path))}: cannot read it"):
            Rig.from_yaml(path)


def test_loading_runs_no_code(tmp_path):
    path, trace = ros_yaml(tmp_path)[0], tmp_path / "trace"
    clean = read_calibration(path)
    written(path, path.read_text() + f"note: !!python/object/apply:os.mkdir ['{trace}']\n")
    assert read_calibration(path) == clean
    assert not trace.exists()


def test_aliases_are_not_expanded(tmp_path):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 20)]
    text = "\n".join(["a0: &a0 1", *levels, "camera_matrix: *a19"])
    with pytest.raises(CalibrationError, match="camera_matrix must hold"):
        read_calibration(*written(tmp_path / "a.yaml", text))


PIECES = [
    b"",
    b"-",
    b",",
    b"[",
    b"{",
    b": ",
    b"\n",
    b"\n---\n",
    b"nan",
    b"1e308",
    b"\xff",
    b"*a",
    b"<",
]


@pytest.mark.parametrize("writer", list(WRITERS)[:7])
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_rig_or_a_clear_error(writer, tmp_path):
    paths = WRITERS[writer](tmp_path)
    clean = paths[-1].read_bytes()
    edit = st.tuples(st.integers(0, len(clean)), st.integers(0, 25), st.sampled_from(PIECES))

    @settings(max_examples=40)
    @given(st.lists(edit, min_size=1, max_size=3))
    def check(edits):
        data = clean
        for start, length, piece in edits:
            data = data[:start] + piece + data[start + length :]
        paths[-1].write_bytes(data)
        try:
            outcome = Rig.from_yaml(*paths).baseline
        except CalibrationError as error:
            outcome = str(error)
        assert paths[-1].name in outcome if isinstance(outcome, str) else np.isfinite(outcome)

    check()


def test_the_shared_calibrations_agree_with_their_own_projection_matrices(shared):
    rights = sorted(shared.glob("recordings/*/right.yaml"))
    assert rights
    for right in rights:
        pair = read_calibration(right.with_name("left.yaml"), right)
        rig = rig_from_infos([replace(info, d=()) for info in pair], rectified=False)
        point = np.array([0.02, -0.03, 0.7])
        for eye, info in zip(rig.eyes, pair, strict=True):
            p = np.reshape(info.p, (3, 4))
            expected = p @ [*np.reshape(pair[0].r, (3, 3)) @ point, 1]
            seen = p[:, :3] @ np.reshape(info.r, (3, 3)) @ eye.camera.rays(eye.project(point))
            np.testing.assert_allclose(seen[:2] / seen[2], expected[:2] / expected[2], atol=1e-3)
