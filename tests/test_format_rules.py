"""Files worked out from each format's rules, which pin the first and last frame and the origin.

The video has 3 frames of 200×100. The object is at x=0, y=0, w=10, h=20 on the first, outside on
the second, and at x=150, y=60, w=50, h=40, in the far corner, on the last.
"""

import json
from dataclasses import replace
from xml.etree.ElementTree import canonicalize

import pytest

from annotations import SCENE, document_of, exported
from boxtrail.document.entries import Entries
from boxtrail.document.entry import OUTSIDE, Entry
from boxtrail.document.track import Track
from boxtrail.formats import FORMATS
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing
from boxtrail.geometry import Box

SHORT = replace(SCENE, length=3)
BOXES = {0: Box(0, 0, 10, 20), 2: Box(150, 60, 50, 40)}
TRACK = Track(1, "cat", Entries.of({0: Entry(BOXES[0]), 1: OUTSIDE, 2: Entry(BOXES[2])}))


def voc(name, corners):
    return (
        f"<annotation><filename>{name}</filename>"
        "<size><width>200</width><height>100</height><depth>3</depth></size>"
        "<object><name>cat</name><truncated>1</truncated><occluded>0</occluded>"
        f"<difficult>0</difficult><bndbox>{corners}</bndbox></object></annotation>"
    )


def coco_image(frame):
    name, size = f"clip_frame_00000{frame}.jpg", {"width": 200, "height": 100}
    place = {"video_id": 1, "frame_id": frame, "frame_index": frame}
    return {"id": frame + 1, "file_name": name, **size, **place}


def coco_box(number, image, bbox, area):
    ids = {"category_id": 1, "video_id": 1, "instance_id": 1, "track_id": 1}
    rest = {"iscrowd": 0, "source": "drawn", "attributes": {"occluded": False}}
    return {"id": number, "image_id": image, "bbox": bbox, "area": area, **ids, **rest}


def studio_key(frame, time, x, y, width, height):
    box = {"x": x, "y": y, "width": width, "height": height, "rotation": 0}
    return {"frame": frame, "time": time, "enabled": False, **box, "source": "drawn"}


CVAT = """<annotations><version>1.1</version><meta boxtrail="1"><task>
<name>clip</name><size>3</size><mode>interpolation</mode>
<start_frame>0</start_frame><stop_frame>2</stop_frame><frame_filter/>
<original_size><width>200</width><height>100</height></original_size>
<labels><label><name>cat</name></label></labels></task><source>clip.mp4</source></meta>
<track id="0" label="cat" source="manual">
<box frame="0" outside="0" occluded="0" keyframe="1" xtl="0" ytl="0" xbr="10" ybr="20" z_order="0"/>
<box frame="1" outside="1" occluded="0" keyframe="1" xtl="0" ytl="0" xbr="10" ybr="20" z_order="0"/>
<box frame="2" outside="0" occluded="0" keyframe="1" xtl="150" ytl="60" xbr="200" ybr="100"
 z_order="0"/></track></annotations>"""
COCO = {
    "info": {"description": "clip"},
    "licenses": [],
    "categories": [{"id": 1, "name": "cat"}],
    "videos": [{"id": 1, "name": "clip.mp4"}],
    "tracks": [{"id": 1, "category_id": 1, "video_id": 1}],
    "images": [coco_image(0), coco_image(2)],
    "annotations": [coco_box(1, 1, [0, 0, 10, 20], 200), coco_box(2, 3, [150, 60, 50, 40], 2000)],
}
KEYS = [studio_key(1, 0.04, 0, 0, 5, 20), studio_key(3, 0.12, 75, 60, 25, 40)]
RESULT = {
    **{"id": "track1", "from_name": "box", "to_name": "video", "type": "videorectangle"},
    **{"original_width": 200, "original_height": 100},
    "value": {"labels": ["cat"], "framesCount": 3, "duration": 0.12, "sequence": KEYS},
}
FILES = {
    "alov": {"frames.ann": "1 11 1 1 1 1 21 11 21\n3 201 61 151 61 151 101 201 101\n"},
    "otb": {"groundtruth_rect.txt": "1,1,10,20\nNaN,NaN,NaN,NaN\n151,61,50,40\n"},
    "vot": {"groundtruth.txt": "0,0,10,20\n0\n150,60,50,40\n"},
    "got10k": {
        "groundtruth.txt": "0,0,10,20\n0,0,0,0\n150,60,50,40\n",
        "absence.label": "0\n1\n0\n",
        "cover.label": "8\n0\n8\n",
    },
    "lasot": {
        "groundtruth.txt": "1,1,10,20\n0,0,0,0\n151,61,50,40\n",
        "full_occlusion.txt": "0,0,0",
        "out_of_view.txt": "0,1,0",
    },
    "mot": {"gt/gt.txt": "1,1,1,1,10,20,1,1,1\n3,1,151,61,50,40,1,1,1\n", "gt/labels.txt": "cat\n"},
    "cvat": {"annotations.xml": CVAT},
    "yolo": {
        "labels/clip_frame_000000.txt": "0 0.025000 0.100000 0.050000 0.200000\n",
        "labels/clip_frame_000002.txt": "0 0.875000 0.800000 0.250000 0.400000\n",
    },
    "coco": {"annotations.json": json.dumps(COCO)},
    "voc": {
        "Annotations/clip_frame_000000.xml": voc(
            "clip_frame_000000.jpg", "<xmin>1</xmin><ymin>1</ymin><xmax>10</xmax><ymax>20</ymax>"
        ),
        "Annotations/clip_frame_000002.xml": voc(
            "clip_frame_000002.jpg",
            "<xmin>151</xmin><ymin>61</ymin><xmax>200</xmax><ymax>100</ymax>",
        ),
    },
    "label-studio": {
        "tasks.json": json.dumps(
            [{"data": {"video": "clip.mp4"}, "annotations": [{"result": [RESULT]}]}]
        )
    },
}
IMAGES = {
    "alov": "frames/00000001.jpg frames/00000003.jpg",
    "otb": "img/0001.jpg img/0003.jpg",
    "vot": "color/00000001.jpg color/00000003.jpg",
    "got10k": "00000001.jpg 00000003.jpg",
    "lasot": "img/00000001.jpg img/00000003.jpg",
    "mot": "img1/000001.jpg img1/000003.jpg",
    "cvat": "images/frame_000000.png images/frame_000002.png",
    "voc": "JPEGImages/clip_frame_000000.jpg JPEGImages/clip_frame_000002.jpg",
}


def meaning(name, text):
    if name.endswith(".xml"):
        return canonicalize(text, strip_text=True)
    return json.loads(text) if name.endswith(".json") else text


@pytest.mark.parametrize("form", FORMATS)
def test_an_export_is_the_file_that_the_rules_give(tmp_path, form):
    folder = exported(tmp_path / "out", form, document_of(TRACK), SHORT, images=True)
    for name, text in FILES[form].items():
        assert meaning(name, (folder / name).read_text()) == meaning(name, text)
    images = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.[jp][pn]g"))
    usual = "images/clip_frame_000000.jpg images/clip_frame_000002.jpg"
    assert f"{images[0]} {images[-1]}" == IMAGES.get(form, usual)


@pytest.mark.parametrize("form", FORMATS)
def test_that_file_imports_as_those_boxes(tmp_path, form):
    for name, text in FILES[form].items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    tracks = import_annotations(tmp_path, SHORT, Answers(missing=Missing.ABSENT)).document.tracks
    boxes = {frame: box for track in tracks.values() for frame, box in track.labels().items()}
    assert boxes == {frame: pytest.approx(box) for frame, box in BOXES.items()}
