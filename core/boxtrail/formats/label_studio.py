"""Label Studio's video rectangles: frames count from 1, and boxes are percentages."""

import json
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from boxtrail.errors import FormatError
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import ORIGINS, Found, Place, error_at, origin_named
from boxtrail.formats.keyed import Key, take_keys, visible_runs
from boxtrail.formats.markup import expecting, read_json
from boxtrail.formats.sheet import Item, Part, Sheet, items_of
from boxtrail.geometry import Box, Size
from boxtrail.video.base import DEFAULT_RATE

Record = dict[str, Any]
SIDES = "x", "y", "width", "height"
SAME_DURATION = 0.15
"""Seconds."""


def read(path: Path, found: Found) -> None:
    data = read_json(path)
    with expecting(path.name):
        results = _results(_own_task(data if isinstance(data, list) else [data], found), found)
    for count, result in enumerate(results, 1):
        with expecting(f"{path.name}, result {count}") as place:
            if "sequence" in (value := result.get("value", result)):
                if size := result.get("original_width"):
                    found.states(size=Size(int(size), int(result["original_height"])))
                _read_track(value, count, place, found)
            else:
                found.skipped["results that are not video rectangles"] += 1


def _own_task(tasks: list[Record], found: Found) -> Record:
    """An upload's name has a prefix."""
    videos = (str({**task, **task.get("data", {})}.get("video")) for task in tasks)
    named = [
        t for t, v in zip(tasks, videos, strict=True) if PurePath(v).name.endswith(found.scene.name)
    ]
    if len(tasks) != 1 and len(named) != 1:
        raise FormatError(
            f"{found.name} has {len(tasks)} tasks. Give the video of one, under the name that it "
            "has there."
        )
    return (named or tasks)[0]


def _results(task: Record, found: Found) -> list[Record]:
    """Of the latest annotation or prediction, or of the short export, JSON-MIN."""
    done = [each for each in task.get("annotations", []) if not each.get("was_cancelled")]
    versions = done or [each for each in task.get("predictions", []) if isinstance(each, dict)]
    found.skipped.update("earlier annotations of the task" for _ in versions[1:])
    chosen = versions[-1] if versions else task
    lists = [chosen["result"]] if "result" in chosen else task.values()
    return [
        each
        for value in lists
        if isinstance(value, list)
        for each in value
        if isinstance(each, dict)
    ]


def _read_track(value: Record, number: int, place: Place, found: Found) -> None:
    pace, size = _pace(value, place, found), found.scene.size_of()
    keys: dict[int, Key] = {}
    numbered = ({**key, "frame": float(key["frame"])} for key in value["sequence"])
    for key in sorted(numbered, key=lambda key: key["frame"]):
        counted = (
            key["frame"] if pace == 1 else min(round((key["frame"] - 1) * pace) + 1, found.limit)
        )
        frame = found.frame(counted, 1, place)
        box = Box(*(float(key[side]) / 100 for side in SIDES)).scaled(*size)
        origin = origin_named(key.get("source"), drawn=not ("score" in key or key.get("auto")))
        keys[frame] = Key(frame, box, place, origin, goes_on=bool(key.get("enabled", True)))
        found.skipped.update(["rotations of boxes"] * bool(key.get("rotation")))
    thing = found.thing(number, str((value.get("labels") or [""])[0]))
    take_keys(found, thing, list(keys.values()), range(found.scene.length or 0))
    thing.leaves = [f + 1 for f, key in keys.items() if not (key.goes_on or f + 1 in keys)]


def _pace(value: Record, place: Place, found: Found) -> float:
    """Our frames to one of the file's. Its player assumes 24 a second, unless it is told."""
    scene, count = found.scene, int(value.get("framesCount") or 0)
    if not (scene.at_hand and scene.length and scene.rate and count):
        found.states(length=count)
        return 1
    if abs(count - scene.length) <= 1:
        return 1
    if abs(float(value.get("duration") or 0) - scene.length / scene.rate) > SAME_DURATION:
        message = f"It is for {count} frames, and {scene.name} has {scene.length}. Is it another's?"
        raise error_at(place, message)
    found.remarks.append(
        f"It counts {count} frames for the video's {scene.length}, so they were matched by time."
    )
    return scene.length / count


def _key(sheet: Sheet, item: Item, enabled: bool) -> Record:
    width, height = sheet.scene.size_of()
    shares = (round(share, 6) for share in item.box.scaled(100 / width, 100 / height))
    time = round((item.frame + 1) / (sheet.scene.rate or DEFAULT_RATE), 6)
    key = {"frame": item.frame + 1, "enabled": enabled, **dict(zip(SIDES, shares, strict=True))}
    return key | {"rotation": 0, "time": time, "source": ORIGINS[item.origin]}


def _result(sheet: Sheet, part: Part) -> Record:
    scene, lasts = sheet.scene, {run.frames[-1] for run in visible_runs(part, sheet.every)}
    value = {
        "labels": [part.track.label],
        "framesCount": scene.length,
        "duration": (scene.length or 0) / (scene.rate or DEFAULT_RATE),
        "sequence": [_key(sheet, item, item.frame not in lasts) for item in items_of([part])],
    }
    size = dict(zip(("original_width", "original_height"), scene.size_of(), strict=True))
    names = {"from_name": "box", "to_name": "video", "type": "videorectangle"}
    return {"id": f"track{part.track.id}", **names, **size, "value": value}


def _lines(sheet: Sheet) -> Iterator[str]:
    yield f'[{{"data": {json.dumps({"video": sheet.scene.name})}, "annotations": [{{"result": ['
    for at, part in enumerate(part for part in sheet.parts if len(part.frames)):
        yield f"{',' * bool(at)}\n{json.dumps(_result(sheet, part))}"
    yield "]}]}]\n"


def write(sheet: Sheet) -> Files:
    yield FORMAT.mains[0], _lines(sheet)


FORMAT = Format(
    "label-studio",
    "Label Studio",
    Kind.TRACKS,
    Holes.STATED,
    read,
    write,
    ("tasks.json",),
    lambda sheet, frame: f"images/{sheet.image_name(frame)}",
    ".json",
    frozenset({Feature.LABELS, Feature.IDS, Feature.SOURCES}),
)
