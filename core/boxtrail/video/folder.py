"""A folder of images, a frame each."""

from pathlib import Path
from typing import Self

import cv2
import numpy as np

from boxtrail.errors import VideoError
from boxtrail.geometry import Size
from boxtrail.video.base import IMAGE_SUFFIXES, Video, natural
from boxtrail.video.pixels import Picture


def _load(file: Path) -> Picture:
    try:
        data = np.fromfile(file, np.uint8)
    except OSError as error:
        raise VideoError(f"Cannot read {file}: {error.strerror}.") from error
    picture = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if data.size else None
    if picture is None:
        raise VideoError(f"{file.name} is not a readable image. Replace it or move it away.")
    return np.asarray(picture, np.uint8)


class ImageFolder(Video):
    def __init__(self, path: Path) -> None:
        self.path = path
        images = (file for file in path.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
        self._files = sorted((f for f in images if not f.name.startswith(".")), key=natural)
        if not self._files:
            raise VideoError(f"{path} holds no images. Open the folder that has the frames.")
        height, width, _ = _load(self._files[0]).shape
        self.size = Size(width, height)

    def __len__(self) -> int:
        return len(self._files)

    def files(self) -> list[Path]:
        return self._files

    def reopen(self) -> Self:
        return self  # Reading keeps no state.

    def _stored_sizes(self) -> list[int]:
        return [file.stat().st_size for file in self._files]

    def close(self) -> None:
        """No file stays open between reads."""

    def _read(self, number: int) -> Picture:
        picture = _load(self._files[number])
        height, width, _ = picture.shape
        if (width, height) != self.size:
            raise VideoError(
                f"{self._files[number].name} is {width}×{height}, but the first frame is "
                f"{self.size.width}×{self.size.height}. Move it out of the folder."
            )
        return picture
