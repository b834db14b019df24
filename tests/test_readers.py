"""Our exports, as the formats' own tools read them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from annotations import LABEL, SCENE, VISIBLE, box_on, document_of, interrupted, video_of
from boxtrail.formats import FORMATS
from boxtrail.formats.exporting import Export

ROOT = Path(__file__).parents[1]
PYTHON = ROOT / ".venv-readers" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Our format and the export's place, the reader, and where that starts frames and pixels.
CASES = {
    "datumaro's CVAT": ("cvat", "cvat", ["datumaro", "cvat"], 0, 0),
    "datumaro's MOT": ("mot", "mot/a", ["datumaro", "mot_seq"], 1, 1),
    "trackeval": ("mot", "mot/b", ["trackeval"], 0, 1),
    "pycocotools": ("coco", "coco", ["pycocotools"], 0, 0),
    "supervision's COCO": ("coco", "coco", ["supervision", "coco"], 0, 0),
    "supervision's YOLO": ("yolo", "yolo", ["supervision", "yolo"], 0, 0),
    "supervision's VOC": ("voc", "voc", ["supervision", "pascal_voc"], 0, 0),
    "got10k's GOT-10k": ("got10k", "got/val/a", ["got10k"], 1, 0),
    "got10k's OTB": ("otb", "otb/Basketball", ["otb"], 1, 1),
    "vot-toolkit": ("vot", "vot", ["vot"], 0, 0),
}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    if not (PYTHON.exists() or os.environ.get("CI")):
        pytest.skip("the readers are not installed; `./run test` installs them")
    folder, jobs = tmp_path_factory.mktemp("exports") / "猫 é", {}
    for name, (form, place, (reader, *more), *_) in CASES.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        export = Export(folder / place, FORMATS[form], images=True)
        export.write(document_of(interrupted()), SCENE, video_of())
        jobs[name] = [reader, str(folder / place), *more]
    command = [PYTHON, ROOT / "tests/readers/read.py", json.dumps(jobs)]
    quiet = {"PYTHONUTF8": "1", "MPLBACKEND": "agg", "PYTHONPATH": ""}
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | quiet)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", CASES)
def test_another_tool_sees_our_boxes_on_our_frames(seen, name):
    *_, first_frame, first_pixel = CASES[name]
    rows = sorted(seen[name])
    assert [frame - first_frame for frame, *_ in rows] == VISIBLE
    assert {label for _, label, *_ in rows} in ({LABEL}, {None})
    for frame, (_, _, x, y, w, h) in zip(VISIBLE, rows, strict=True):
        box = x - first_pixel, y - first_pixel, w, h
        assert box == pytest.approx(box_on(frame), abs=0.002)
