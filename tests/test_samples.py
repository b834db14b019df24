"""Public sample files, against figures worked out from their text."""

from dataclasses import replace
from xml.etree.ElementTree import parse

import pytest

from annotations import exported
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Size

SIZED = Scene(size=Size(1000, 1000))
# How many boxes a sample has, crowds apart, and one of them: its frame, label and x, y, w, h.
SAMPLES = {
    "alov/01-Light_video00001.ann": (19, 5, "object", (1038.8, 174.43, 67.3, 81.72)),
    "alov/01-Light_video00001.txt": (91, 4, "object", (1039, 175, 66, 80)),
    "otb/Crossing": (120, 1, "object", (201, 149, 19, 49)),
    "otb/DragonBaby/groundtruth_rect.txt": (113, 0, "object", (159, 82, 56, 65)),
    "vot/bag": (196, 0, "object", (291.827, 124.711, 150.346, 139.578)),
    "lasot/airplane-15": (4500 - 42, 1, "object", (182, 210, 106, 39)),
    "mot/TUD-Campus": (359, 1, "object", (398, 180, 139, 235)),
    "mot/xanylabeling": (1704, 0, "class 2", (756, 271, 11, 15)),
    "cvat_video/annotations.xml": (1, 10, "II", (3, 4, 7, 1)),
    "coco/cocovid_ann.json": (7, 1, "car", (44.967, 46.501, 51.311, 4.579)),
    "coco/xanylabeling_detection.json": (49, 0, "car", (1822, 350, 369, 210)),
    "voc/datumaro_2007_000001.xml": (2, 0, "person", (3, 4, 3, 3)),
    "voc/roboflow_000001.xml": (2, 0, "cellbody", (157, 189, 21, 18)),
    "voc": (4, 1, "cellbody", (142, 54, 26, 21)),
    "yolo/coco8.yaml": (19, 1, "giraffe", (602.39, 140.916, 335.891, 697.559)),
    "label_studio/opossum_snow_short_2.json": (100, 0, "person", (0, 2.507, 87.138, 576.851)),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_recognised_and_read_right(shared, name):
    count, frame, label, box = SAMPLES[name]
    scene = SIZED if name.startswith(("yolo", "label")) else Scene()
    imported = import_annotations(shared / "formats" / name, scene, Answers(missing=Missing.ABSENT))
    tracks = imported.document.tracks.values()
    assert sum(len(track.labels()) for track in tracks) == count
    here = [track.labels().get(frame) for track in tracks if track.label == label]
    assert pytest.approx(box, abs=0.001) in here


def test_lasots_flags_decide_what_is_absent(shared):
    folder = shared / "formats/lasot/airplane-15"
    [track] = import_annotations(folder, Scene()).document.tracks.values()
    flags = (folder / "absent.txt").read_text().split()
    assert [track.is_outside(frame) for frame in range(4500)] == [flag == "1" for flag in flags]


def test_label_studio_hides_an_object_after_a_key_that_is_not_enabled(shared):
    path = shared / "formats/label_studio/opossum_snow_short_2.json"
    flickering = import_annotations(path, SIZED).document.tracks[4]
    assert list(flickering.labels()) == [1, 3, 6, 8, 10, 12, 13, 14]
    assert [f for f in range(16) if flickering.is_outside(f)] == [2, 4, 5, 7, 9, 11, 15]


def test_the_cvat_sample_goes_back_as_it_came(shared, tmp_path):
    def shapes(path):
        tracks = sorted(parse(path).iter("track"), key=lambda track: track.get("id"))
        return [
            (t.get("label"), s.tag, s.get("frame"), s.get("points")) for t in tracks for s in t[:2]
        ]

    path = shared / "formats/cvat_video/annotations.xml"
    imported = import_annotations(path, Scene())
    back = exported(tmp_path / "back.xml", "cvat", imported.document, imported.scene)
    assert shapes(back) == shapes(path)
    assert [parse(back).findtext(f".//{tag}") for tag in ("start_frame", "frame_filter")] == [
        "10",
        "step=3",
    ]


def test_mots_seqinfo_tells_of_the_video(shared, tmp_path):
    (tmp_path / "seqinfo.ini").symlink_to(shared / "formats/mot/MOT17-09-FRCNN/seqinfo.ini")
    (tmp_path / "gt.txt").write_text("525,1,1900,1000,20,80,1,1,1")
    scene = import_annotations(tmp_path, Scene()).scene
    assert scene == replace(Scene(), length=525, size=(1920, 1080), rate=30)
