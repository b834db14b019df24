"""COCO, with CocoVID's and TAO's fields for tracks. Frames and pixels count from 0."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

from boxtrail.errors import FormatError
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import ORIGINS, Found, origin_named
from boxtrail.formats.images import frames_of, take_frames
from boxtrail.formats.markup import expecting, read_json
from boxtrail.formats.sheet import Item, Sheet
from boxtrail.geometry import Box, Size

Record = dict[str, Any]
NO_ATTRIBUTES = "occluded", "track_id", "keyframe", "rotation"
"""CVAT puts these among the attributes."""


def read(path: Path, found: Found) -> None:
    data = read_json(path)
    with expecting(path.name):
        categories = sorted(data["categories"], key=lambda category: category["id"])
        labels = {category["id"]: found.label(str(category["name"])) for category in categories}
        frames = dict.fromkeys((image["id"] for image in data["images"]), -1)
        frames |= _frames(_own_images(data, found), found)
        items = list(enumerate(data.get("annotations", []), 1))
        items.sort(key=lambda pair: frames.get(pair[1].get("image_id"), -1))
    for count, item in items:
        with expecting(f"{path.name}, annotation {count}") as place:
            frame, label = frames[item["image_id"]], labels[item["category_id"]]
            if frame < 0 or item.get("iscrowd") or item.get("ignore"):
                why = "boxes of other videos" if frame < 0 else "crowds and boxes to be ignored"
                found.skipped[why] += 1
                continue
            said = {**item, **(values := item.get("attributes") or {})}
            key = said.get("track_id", said.get("instance_id"))
            thing = found.nameless(label) if key in (None, -1) else found.thing(key, label)
            origin = origin_named(item.get("source"), drawn=said.get("keyframe") is not False)
            box = Box(*map(float, item["bbox"]))
            found.add(thing, frame, box, place, origin, bool(said.get("occluded")))
            own = {name: _text(v) for name, v in values.items() if name not in NO_ATTRIBUTES}
            thing.describe(frame, own)
            found.skipped.update(
                f"{n} outlines" for n in ("segmentation", "keypoints") if item.get(n)
            )


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _own_images(data: Record, found: Found) -> list[Record]:
    """Where the file has several videos, those of the one at hand."""
    if len({image.get("video_id") for image in data["images"]}) <= 1:
        return list(data["images"])
    stem = PurePath(found.scene.name).stem
    named = [v["id"] for v in data.get("videos", []) if PurePath(v.get("name", "")).stem == stem]
    if len(named) != 1:
        raise FormatError(
            f"{found.name} has several videos. Give one of them, under the name that it has there."
        )
    return [image for image in data["images"] if image.get("video_id") == named[0]]


def _frames(images: list[Record], found: Found) -> dict[object, int]:
    """By the images' ids."""
    sizes = [Size(int(image.get("width") or 0), int(image.get("height") or 0)) for image in images]
    numbers: list[Any] = [image.get("frame_index", image.get("frame_id")) for image in images]
    if None in numbers:
        frames = frames_of(found, [image["file_name"] for image in images], sizes)
    else:
        numbers, first = list(map(float, numbers)), found.answers.first
        if first is None:  # Some converters count from 1, which shows on the last frame.
            first = int(0 not in numbers and found.scene.length in numbers)
        frames = [found.frame(number, first, (found.name, 0)) for number in numbers]
        take_frames(found, frames, sizes)
    return {image["id"]: frame for image, frame in zip(images, frames, strict=True)}


def _image(sheet: Sheet, frame: int) -> Record:
    size = sheet.scene.size_of(frame)._asdict()
    place = {"video_id": 1, "frame_id": frame, "frame_index": frame}
    return {"id": frame + 1, "file_name": sheet.image_name(frame), **size, **place}


def _annotation(sheet: Sheet, number: int, item: Item) -> Record:
    frame, box, origin, occluded, track = item
    return {
        "id": number,
        "image_id": frame + 1,
        "category_id": sheet.classes[track.label] + 1,
        "bbox": [round(value, 3) for value in box],
        "area": round(box.area, 3),
        "iscrowd": 0,
        "video_id": 1,
        "instance_id": track.id,
        "track_id": track.id,
        "source": ORIGINS[origin],
        "attributes": {**sheet.document.values(track, frame), "occluded": occluded},
    }


def _lines(sheet: Sheet) -> Iterator[str]:
    tracks = [part.track for part in sheet.parts if len(part.frames)]
    lists: dict[str, Iterable[Record]] = {
        "licenses": [],
        "categories": ({"id": n + 1, "name": name} for name, n in sheet.classes.items()),
        "videos": [{"id": 1, "name": sheet.scene.name}],
        "tracks": (
            {"id": t.id, "category_id": sheet.classes[t.label] + 1, "video_id": 1} for t in tracks
        ),
        "images": (_image(sheet, frame) for frame in sheet.frames),
        "annotations": (_annotation(sheet, *pair) for pair in enumerate(sheet.items(), 1)),
    }
    yield '{"info": ' + json.dumps({"description": sheet.title})
    for name, records in lists.items():
        yield f',\n"{name}": ['
        yield from (f"{',' * bool(at)}\n{json.dumps(each)}" for at, each in enumerate(records))
        yield "]"
    yield "}\n"


def write(sheet: Sheet) -> Files:
    yield FORMAT.mains[0], _lines(sheet)


FORMAT = Format(
    "coco",
    "COCO",
    Kind.DETECTION,
    Holes.ABSENT,
    read,
    write,
    ("annotations.json", "annotations/instances_default.json"),
    lambda sheet, frame: f"images/{sheet.image_name(frame)}",
    ".json",
    frozenset(Feature) - {Feature.SHAPES},
)
