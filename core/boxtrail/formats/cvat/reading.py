"""Reading a CVAT file. What is not a track of upright boxes is kept as it is, for the way back."""

from pathlib import Path
from xml.etree.ElementTree import Element

from boxtrail.document.document import Job
from boxtrail.formats.cvat.meta import OURS, UNLABELLED, read_meta, text_of
from boxtrail.formats.found import Found, error_at, origin_named
from boxtrail.formats.keyed import Key, take_keys
from boxtrail.formats.markup import number_in, place_of, read_xml
from boxtrail.geometry import Box

ROOT, CORNERS = "annotations", ("xtl", "ytl", "xbr", "ybr")


def read(path: Path, found: Found) -> None:
    root = read_xml(path)
    if root.tag != ROOT:
        raise error_at(place_of(root), f"A CVAT file begins with <{ROOT}>.")
    if root.find("track") is None and (image := root.find("image")) is not None:
        raise error_at(place_of(image), "This is CVAT for images. Export as CVAT for video 1.1.")
    meta = root.find("meta")
    numbers, frames = (range(0), range(0)) if meta is None else read_meta(meta, found)
    shapes = []
    for element in root:
        if element.tag == "track" and all(map(_is_upright_box, element)):
            _read_track(element, numbers, frames, found)
        elif element.tag not in ("version", "meta"):
            shapes.append(text_of(element))
    if shapes:
        found.remarks.append(f"Other shapes, kept unseen for a CVAT export: {len(shapes)}.")
    if meta is not None and (shapes or not meta.get(OURS)):
        whole = range(found.scene.length or max(found.frames, default=0) + 1)
        found.job = Job(numbers or whole, frames or whole, text_of(meta), tuple(shapes))


def _is_upright_box(shape: Element) -> bool:
    return shape.tag == "box" and not number_in(shape, "rotation", 0)


def _is_set(shape: Element, name: str, default: str = "0") -> bool:
    return shape.get(name, default).strip().lower() in ("1", "true")


def _read_track(track: Element, numbers: range, frames: range, found: Found) -> None:
    key = int(number_in(track, "id", -1)) + 1
    thing = found.thing(object() if key in found.things else key, track.get("label", ""))
    carried = {name: value for name, value in track.items() if name not in ("id", "label")}
    depth = {"z_order": track[0].get("z_order", "0")} if len(track) else {}
    thing.carried, keys = carried | depth, []
    for shape in sorted(track, key=lambda shape: number_in(shape, "frame")):
        place, number, gone = place_of(shape), number_in(shape, "frame"), _is_set(shape, "outside")
        if numbers and gone and number > numbers[-1]:
            continue
        if numbers and (number % 1 or int(number) not in numbers):
            message = f"Frame {number:g} is not one of the job's, which are {numbers[0]} to "
            raise error_at(place, f"{message}{numbers[-1]} in steps of {numbers.step}.")
        frame = frames[numbers.index(int(number))] if numbers else found.frame(number, 0, place)
        box = Box.from_corners(*(number_in(shape, name) for name in CORNERS))
        origin = origin_named(shape.get(OURS), drawn=_is_set(shape, "keyframe", "1"))
        keys.append(Key(frame, box, place, origin, _is_set(shape, "occluded"), shown=not gone))
        if not gone:
            thing.describe(frame, {each.get("name", ""): each.text or "" for each in shape})
        elif shape.get(OURS) != UNLABELLED:
            thing.leaves.append(frame)
    grid = frames or range(found.scene.length or max((k.frame for k in keys), default=0))
    take_keys(found, thing, keys, grid)
