"""XML and JSON, read so that a fault is named by its place."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape

from boxtrail.errors import FormatError
from boxtrail.formats.disk import MAX_BYTES_OF_MANY, reading
from boxtrail.formats.found import Place, error_at

MAX_DEPTH = 40
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ESCAPED = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}


class Node(Element):
    __slots__ = ("place",)
    place: Place


def place_of(element: Element) -> Place:
    assert isinstance(element, Node)
    return element.place


def read_xml(path: Path) -> Element:
    """A file that declares entities is refused: they can blow up, or read other files."""
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(element_factory=Node), 0

    def refuse(message: str) -> None:
        raise error_at((path.name, parser.CurrentLineNumber), message)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            refuse(f"Its tags are nested over {MAX_DEPTH} deep.")
        node = builder.start(tag, attributes)
        assert isinstance(node, Node)
        node.place = path.name, parser.CurrentLineNumber

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    parser.buffer_text, parser.CharacterDataHandler = True, builder.data
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not read. Write their text out.")
    try:
        with reading(path, MAX_BYTES_OF_MANY), path.open("rb") as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        message = f"This is not well-formed XML: {expat.ErrorString(error.code)}."
        raise error_at((path.name, error.lineno), message) from None
    except (LookupError, ValueError):
        raise error_at((path.name, 1), "Its encoding cannot be read. Save it as UTF-8.") from None
    return builder.close()


def number_in(element: Element, name: str, default: float | None = None) -> float:
    """From an attribute of this name, or else from a child."""
    text = element.get(name) or (element.findtext(name) or "").strip()
    if not text and default is not None:
        return default
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    fault = f"'{text[:40]}' is not a number" if text else "is missing"
    raise error_at(place_of(element), f"This {element.tag}'s {name} {fault}.")


def xml_text(text: str) -> str:
    """For between tags, or between double quotes."""
    return escape(NOT_IN_XML.sub("\ufffd", text), ESCAPED)


def read_json(path: Path) -> Any:  # noqa: ANN401
    try:
        with reading(path, MAX_BYTES_OF_MANY):
            return json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise error_at((path.name, error.lineno), f"This is not JSON: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise FormatError(f"{path.name} is not JSON in UTF-8, or is nested too deep.") from None


@contextmanager
def expecting(what: str) -> Iterator[Place]:
    """Around reading one item of a JSON file, whose fields may be missing or of any type."""
    try:
        yield what, 0
    except KeyError as error:
        raise FormatError(f"{what}: {str(error)[:40]} is missing or unknown.") from None
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError):
        raise FormatError(f"{what}: A value is missing or is of the wrong kind.") from None
