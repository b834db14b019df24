"""CVAT for video 1.1. Frames and pixels count from 0."""

from boxtrail.formats.cvat.reading import read
from boxtrail.formats.cvat.writing import MAIN, write
from boxtrail.formats.format import Feature, Format, Holes, Kind

FORMAT = Format(
    "cvat",
    "CVAT for video",
    Kind.TRACKS,
    Holes.STATED,
    read,
    write,
    (MAIN,),
    lambda sheet, frame: f"images/frame_{frame:06d}.png",
    ".xml",
    frozenset(Feature),
)
