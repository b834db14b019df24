"""Writing pictures as images and as videos."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from boxtrail.errors import VideoError
from boxtrail.files import replacing
from boxtrail.geometry import Size
from boxtrail.video.base import DEFAULT_RATE
from boxtrail.video.pixels import Picture

BT_601 = 6
"""FFmpeg turns RGB into YUV by this standard. Unless told, players take HD video for BT.709."""


def encoded(picture: Picture, size: Size, suffix: str) -> bytes:
    """As a .png file, or a .jpg of quality 95."""
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    if pixels.shape[1::-1] != size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(suffix, pixels)[1].tobytes()


def write_video(
    path: Path, pictures: Iterable[Picture], size: Size, rate: float = DEFAULT_RATE
) -> None:
    """H.264 in an MP4. Players need even sides, so an odd one gains a row or a column."""
    margins = (0, size.height % 2), (0, size.width % 2), (0, 0)
    options = {"preset": "superfast", "crf": "22"}
    with replacing(path) as draft:
        try:
            with av.open(f"file:{draft}", "w", "mp4") as container:
                stream = container.add_stream(
                    "libx264", Fraction(rate).limit_denominator(1001), options
                )
                codec = stream.codec_context
                codec.width, codec.height = (side + side % 2 for side in size)
                codec.thread_type, codec.colorspace = "AUTO", BT_601
                for picture in pictures:
                    even = np.pad(picture, margins, "edge") if np.any(margins) else picture
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(even, "rgb24")))
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise VideoError(f"Cannot write {path}: {error.strerror}.") from error
