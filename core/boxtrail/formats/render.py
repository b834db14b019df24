"""A video with its boxes drawn on."""

from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from boxtrail.document.document import Document
from boxtrail.errors import FormatError
from boxtrail.files import refuse_inputs
from boxtrail.formats.scene import Scene
from boxtrail.formats.sheet import Item, Part, Sheet
from boxtrail.video import Picture, Video
from boxtrail.video.base import Progress, no_progress
from boxtrail.video.prefetch import prefetched
from boxtrail.video.writing import write_video
from boxtrail.wording import counted


def render(document: Document, video: Video, path: Path, progress: Progress = no_progress) -> str:
    """The boxes that an export would hold, each in its object's colour. Returns a report."""
    if path.suffix.lower() != ".mp4":
        raise FormatError(f"The video is written as an MP4, so end the name {path.name} in .mp4.")
    refuse_inputs(path, video.files())
    parts = [Part.of(track, (1.0, 1.0)) for track in document.tracks.values()]
    sheet = Sheet(document, Scene.of(video), parts, range(len(video)))

    def pictures() -> Iterator[Picture]:
        for (frame, items), (_, picture) in zip(sheet.by_frame(), frames, strict=True):
            progress(frame / len(video))
            for item in items:
                _draw(picture, item)
            yield picture

    with closing(prefetched(video.__getitem__, sheet.frames)) as frames:
        write_video(path, pictures(), video.size, video.rate)
    boxes = counted(sum(len(part.frames) for part in parts), "box")
    return f"Wrote {counted(len(video), 'frame')} with {boxes} to {path.name}."


def _draw(picture: Picture, item: Item) -> None:
    """An occluded object has a thin outline."""
    (height, width, _), box, track = picture.shape, item.box, item.track
    line = 1 if item.occluded else max(round(min(height, width) / 360), 2)
    left, top, right, bottom = map(round, (box.x, box.y, box.right, box.bottom))
    cv2.rectangle(
        picture, (left, top), (right - 1, bottom - 1), ImageColor.getrgb(track.colour), line
    )
    tag = _tag(track.name, track.colour, max(min(height, width) // 42, 11))[:height, :width]
    x = min(max(left - line // 2, 0), width - tag.shape[1])
    y = min(max(top - len(tag), 0), height - len(tag))
    picture[y : y + len(tag), x : x + tag.shape[1]] = tag


@lru_cache(maxsize=1024)
def _tag(text: str, colour: str, size: int) -> Picture:
    font = _font_for("".join(sorted({*text} - {*"0123456789"})), size)
    image = Image.new("RGB", (round(font.getlength(text)) + size // 2, size * 4 // 3), colour)
    ink = "black" if image.convert("L").getpixel((0, 0)) > 110 else "white"  # type: ignore[operator]
    ImageDraw.Draw(image).text((size // 4, image.height / 2), text, ink, font, "lm")
    return np.asarray(image)


@lru_cache
def _font_for(text: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Beyond ASCII, the font on this computer that has most of its characters."""
    if text.isascii():
        return ImageFont.load_default(size)
    from matplotlib.font_manager import findfont, fontManager, get_font

    upright = (font.fname for font in fontManager.ttflist if font.style == "normal")
    files = [findfont("DejaVu Sans"), *sorted(f for f in upright if "LastResort" not in f)]
    best = max(
        files, key=lambda file: sum(bool(get_font(file).get_char_index(ord(c))) for c in text)
    )
    return ImageFont.truetype(best, size)
