"""A CVAT file's <meta>: its frames, its picture's size and its labels."""

import re
from collections.abc import Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

from boxtrail.document.document import Attribute, one_line
from boxtrail.errors import FormatError
from boxtrail.formats.found import Found, error_at
from boxtrail.formats.markup import NOT_IN_XML, number_in, place_of
from boxtrail.formats.sheet import Sheet
from boxtrail.geometry import Size

OURS = "boxtrail"
"""An attribute that CVAT passes over. On a box it has the box's origin, and on an outside marker
`UNLABELLED` if the object is not known to be gone. On <meta> it says that no job lies behind it."""
UNLABELLED = "unlabelled"
CHOSEN = "select", "radio"


def text_of(element: Element) -> str:
    element.tail = None
    return tostring(element, "unicode")


def read_meta(meta: Element, found: Found) -> tuple[range, range]:
    """CVAT's numbers for the job's frames, and ours. With no end stated, both are empty."""
    if len(meta.findall(".//tasks/task")) > 1:
        raise FormatError(f"{found.name} is a CVAT project of several videos. Export one task.")
    for label in meta.iterfind(".//labels/label"):
        attributes = found.labels[found.label(label.findtext("name") or "")]
        attributes |= {each.name: each for each in map(_attribute, label.iter("attribute"))}
    sides = (int(number_in(meta, f".//original_size/{side}", 0)) for side in Size._fields)
    found.states(size=Size(*sides))
    start, count = (int(number_in(meta, f".//{name}", 0)) for name in ("start_frame", "size"))
    stepped = re.search(r"step\s*=\s*([1-9]\d{0,8})", meta.findtext(".//frame_filter") or "")
    step = int(stepped[1]) if stepped else 1
    stop = int(number_in(meta, ".//stop_frame", start + (count - 1) * step)) + 1
    if not 0 <= start < 2**31 or stop >= 2**31:
        raise error_at(place_of(meta), "Its first or last frame is not one that a video can have.")
    numbers = range(start, stop, step)
    if not found.scene.at_hand:
        found.states(length=stop if numbers else None)
        found.scene = replace(found.scene, name=one_line(meta.findtext("source") or "") or "video")
    elif len(numbers) == found.limit:  # The video is the job's own frames, cut out.
        return numbers, range(found.limit)
    elif numbers and numbers[-1] >= found.limit:
        raise error_at(
            place_of(meta),
            f"The job ends at frame {numbers[-1]}, and {found.scene.name} has {found.limit} "
            "frames. Is it another's?",
        )
    return numbers, numbers


def _attribute(element: Element) -> Attribute:
    kind = element.findtext("input_type")
    choices = (element.findtext("values") or "").splitlines() if kind in CHOSEN else []
    return Attribute(
        one_line(element.findtext("name") or ""),
        (element.findtext("mutable") or "").strip().lower() == "true",
        element.findtext("default_value") or "",
        ("false", "true") if kind == "checkbox" else tuple(choices),
    )


def meta_text(sheet: Sheet) -> str:
    """A job's own, with what has changed in its labels since."""
    job = sheet.document.job
    meta = fromstring(job.meta) if job else _new_meta(sheet)
    labels = _child(meta, ".//labels", next(iter(meta), meta))
    by_name = {one_line(label.findtext("name") or ""): label for label in labels}
    for name, attributes in sheet.document.labels.items():
        label = by_name[name] if name in by_name else _filled(labels, "label", {"name": name})
        listed = _child(label, "attributes", label) if attributes else label.find("attributes")
        if listed is not None:
            known = {_attribute(element): element for element in listed}
            listed[:] = [known[a] if a in known else _definition(a) for a in attributes]
    indent(meta, level=1)
    return NOT_IN_XML.sub("\ufffd", text_of(meta))


def _new_meta(sheet: Sheet) -> Element:
    meta, scene = Element("meta", {OURS: "1"}), sheet.scene
    about = {"name": sheet.title, "size": len(sheet.frames), "mode": "interpolation"}
    frames = {"start_frame": 0, "stop_frame": (scene.length or 1) - 1}
    stepping = {"frame_filter": f"step={sheet.every}" if sheet.every > 1 else ""}
    task = _filled(meta, "task", about | frames | stepping)
    if scene.size:
        _filled(task, "original_size", scene.size._asdict())
    SubElement(meta, "source").text = scene.name
    return meta


def _definition(attribute: Attribute) -> Element:
    fields = {
        "name": attribute.name,
        "mutable": attribute.per_frame,
        "input_type": "select" if attribute.choices else "text",
        "default_value": attribute.default,
        "values": "\n".join(attribute.choices),
    }
    return _filled(Element("attributes"), "attribute", fields)


def _filled(parent: Element, tag: str, fields: Mapping[str, object]) -> Element:
    element = SubElement(parent, tag)
    for name, value in fields.items():
        SubElement(element, name).text = str(value)
    return element


def _child(element: Element, path: str, home: Element) -> Element:
    """Made in `home` if there is none."""
    found = element.find(path)
    return SubElement(home, path.removeprefix(".//")) if found is None else found
