"""Reads exports with other tools, in their own environment, and prints what each one sees.

A reader gives rows of the frame, the label or None, and x, y, w, h, all just as its tool has them.
"""

import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np


def number_in(name):
    return int(re.findall(r"\d+", Path(name).stem)[-1])


def datumaro(path, form):
    from datumaro import AnnotationType, Dataset

    data = Dataset.import_from(str(path), form)
    names = data.categories()[AnnotationType.label]
    for item in data:
        assert item.media.data.shape[:2] == item.media.size
        for box in item.annotations:
            if not box.attributes.get("outside"):
                yield number_in(item.id), names[box.label].name, *box.get_bbox()


def supervision(path, form):
    from supervision import DetectionDataset

    places = {
        "yolo": ("images", "labels", "data.yaml"),
        "pascal_voc": ("JPEGImages", "Annotations"),
        "coco": ("images", "annotations.json"),
    }
    data = getattr(DetectionDataset, f"from_{form}")(*(str(path / each) for each in places[form]))
    for name, _, found in data:
        for (x1, y1, x2, y2), kind in zip(found.xyxy, found.class_id, strict=True):
            yield number_in(name), data.classes[kind], x1, y1, x2 - x1, y2 - y1


def pycocotools(path):
    from pycocotools.coco import COCO

    data = COCO(path / "annotations.json")
    assert len(data.loadRes([{**each, "score": 1} for each in data.anns.values()]).anns)
    for each in data.anns.values():
        image, kind = data.imgs[each["image_id"]], data.cats[each["category_id"]]
        yield image["frame_id"], kind["name"], *each["bbox"]


def trackeval(path):
    from trackeval.datasets import MotChallenge2DBox

    (results := path.parent / "results/ours/data").mkdir(parents=True)
    (results / f"{path.name}.txt").touch()
    folders = {"GT_FOLDER": str(path.parent), "TRACKERS_FOLDER": str(results.parents[1])}
    data = MotChallenge2DBox({**folders, "SKIP_SPLIT_FOL": True, "SEQ_INFO": {path.name: None}})
    for frame, boxes in enumerate(data.get_raw_seq_data("ours", path.name)["gt_dets"]):
        yield from ((frame, None, *box) for box in boxes)


def got10k(path):
    from got10k.datasets import GOT10k

    (path.parent / "list.txt").write_text(path.name)
    images, boxes, meta = GOT10k(path.parents[1], path.parent.name, return_meta=True)[0]
    assert np.array_equal(meta["absence"], meta["cover"] == 0)
    for at in np.flatnonzero(meta["cover"]):
        yield number_in(images[at]), meta["object_class"], *boxes[at]


def otb(path):
    from got10k.datasets import OTB

    data = OTB(path.parent, 2015, download=False)  # It takes only the names of OTB's own clips.
    images, boxes = data[path.name]
    yield from ((number_in(i), None, *b) for i, b in zip(images, boxes, strict=True) if b[2] > 0)


def vot(path):
    from vot.dataset import load_sequence

    sequence = load_sequence(str(path))
    for frame, region in enumerate(sequence.groundtruth()):
        assert Path(sequence.frame(frame).filename()).exists()
        if not region.is_empty():
            yield frame, None, region.x, region.y, region.width, region.height


if __name__ == "__main__":
    seen = {}
    with redirect_stdout(sys.stderr):
        for name, (reader, path, *more) in json.loads(sys.argv[1]).items():
            rows = globals()[reader](Path(path), *more)
            seen[name] = [[int(frame), label, *map(float, box)] for frame, label, *box in rows]
    print(json.dumps(seen))
