"""A frame as the decoder gave it, and how it becomes a picture."""

from fractions import Fraction
from typing import NamedTuple, Self

import av
import av.filter
import numpy as np
from av.video.reformatter import VideoReformatter

from boxtrail.geometry import Size
from boxtrail.video.pixels import Lazy, Picture
from boxtrail.video.source import Source

BLOCK = 32
"""A part is converted in whole blocks of this side, and with half of one around it. Its pixels are
then just those of the whole picture, whose colours are interpolated and dithered."""
LAZY_FROM = 2**21
"""Pixels. A smaller frame is as soon converted whole, and that can be done ahead."""


class Upright(NamedTuple):
    """What a stream's frames need."""

    unturned: Size
    turns: int

    @classmethod
    def of(cls, source: Source, first: av.VideoFrame) -> Self:
        width = round(first.width * (source.stream.sample_aspect_ratio or 1))
        return cls(Size(width, first.height), round(first.rotation / 90) % 4)

    def turned(self, size: Size) -> Size:
        return Size(*size[::-1]) if self.turns % 2 else size


class Decoded(Lazy):
    """It takes half the memory of its picture."""

    def __init__(self, frame: av.VideoFrame, upright: Upright) -> None:
        self._frame, self._upright = frame, upright
        width, height = upright.turned(upright.unturned)
        self.shape = height, width, 3
        self.nbytes = sum(plane.buffer_size for plane in frame.planes)

    @property
    def converts_in_parts(self) -> bool:
        """Other frames are small, or go through a scaler whose result depends on their size."""
        frame = self._frame
        width, height = size = frame.width, frame.height
        even = not (width % 2 or height % 2 or frame.interlaced_frame)
        planar = frame.format.name.startswith("yuv")
        return even and planar and size == self._upright.unturned and width * height >= LAZY_FROM

    def picture(self, converter: VideoReformatter | None = None) -> Picture:
        """A new array. A converter that is used again reuses its memory."""
        rgb = _rgb(self._frame, self._upright.unturned, converter=converter)
        return np.ascontiguousarray(self._turned(rgb))

    def shrunk(self, size: Size, smooth: bool) -> Picture:
        method = "AREA" if smooth else "POINT"
        return self._turned(_rgb(self._frame, self._upright.turned(size), method))

    def __getitem__(self, area: tuple[slice, slice]) -> Picture:
        height, width, _ = self.shape
        rows, columns = range(height)[area[0]], range(width)[area[1]]
        if not (rows and columns):
            return np.empty((len(rows), len(columns), 3), np.uint8)
        for _ in range(self._upright.turns):
            rows, columns = columns, range(height - rows.stop, height - rows.start)
            height, width = width, height
        down, across = _widened(rows, height), _widened(columns, width)
        part = _rgb(_cropped(self._frame, down, across), Size(len(across), len(down)))
        part = part[rows.start - down.start :, columns.start - across.start :]
        return self._turned(part[: len(rows), : len(columns)])

    def _turned(self, picture: Picture) -> Picture:
        turns = self._upright.turns
        return np.ascontiguousarray(np.rot90(picture, turns)) if turns else picture


def _widened(span: range, length: int) -> range:
    start, stop = span.start - BLOCK // 2, span.stop + BLOCK // 2
    return range(max(start - start % BLOCK, 0), min(stop + -stop % BLOCK, length))


def _cropped(frame: av.VideoFrame, rows: range, columns: range) -> av.VideoFrame:
    """It shares the frame's memory."""
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=Fraction(1))
    crop = graph.add("crop", f"{len(columns)}:{len(rows)}:{columns.start}:{rows.start}")
    graph.link_nodes(source, crop, graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()


def _rgb(
    frame: av.VideoFrame,
    size: Size,
    method: str | None = None,
    converter: VideoReformatter | None = None,
) -> Picture:
    rgb = (converter or VideoReformatter()).reformat(
        frame, *size, "rgb24", interpolation=method, threads=1
    )
    return np.array(rgb.to_ndarray(), np.uint8, copy=True if rgb is frame else None)
