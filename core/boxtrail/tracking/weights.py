"""Finding a backbone's weights: in a folder, in the bundle, in the cache, or on Hugging Face."""

import errno
import hashlib
import io
import os
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError, safe_open

from boxtrail.errors import Cancelled, WeightsError
from boxtrail.tracking.trained import metadata_of
from boxtrail.video.base import Progress
from boxtrail_resources import BACKBONES


class Source(NamedTuple):
    repository: str
    megabytes: int
    file: str
    """Its name in a folder that has both backbones."""
    tensor: str
    """One that tells its file from the other's."""


MOBILENET, RESNET = "MobileNetV2", "ResNet-18"
SOURCES = {
    MOBILENET: Source(
        "timm/mobilenetv2_100.ra_in1k", 14, "mobilenetv2.safetensors", "conv_stem.weight"
    ),
    RESNET: Source("timm/resnet18.tv_in1k", 47, "resnet18.safetensors", "layer1.0.conv1.weight"),
}
FILE = "model.safetensors"
ORIGINAL = "boxtrail_original"
"""In the metadata of a backbone that was cut down for the bundle: the whole file's SHA-256."""


def where_to_get(name: str = MOBILENET) -> str:
    repository, megabytes, *_ = SOURCES[name]
    return (
        f"Save https://huggingface.co/{repository}/resolve/main/{FILE} ({megabytes} MB) in a "
        "folder, and give that folder with --weights, BOXTRAIL_WEIGHTS, or Track > Weights folder "
        "in the window."
    )


def digest_of(file: Path) -> str:
    if original := metadata_of(file).get(ORIGINAL):
        return original
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def find_weights(folder: Path | None, progress: Progress, name: str = MOBILENET) -> Path:
    """The weights file. Only a first use without a folder touches the network."""
    if file := _given(folder, name):
        return file
    if (bundled := BACKBONES / SOURCES[name].file).is_file():
        return bundled
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(SOURCES[name].repository, FILE)
    return Path(cached) if isinstance(cached, str) else _download(name, progress)


def has_only_resnet(folder: Path | None) -> bool:
    """Of the weights that the user gave, if any."""
    try:
        if not (file := _given(folder, MOBILENET)):
            return False
        with safe_open(file, "numpy") as opened:
            return SOURCES[RESNET].tensor in list(opened.keys())
    except (WeightsError, OSError, SafetensorError):
        return False


def _given(folder: Path | None, name: str) -> Path | None:
    if not (place := folder or os.environ.get("BOXTRAIL_WEIGHTS")):
        return None
    if not Path(place).exists():
        raise WeightsError(f"There are no weights at {place}. Check the path.")
    names = "", SOURCES[name].file, FILE, *(source.file for source in SOURCES.values())
    for file in (Path(place, each) for each in names):
        if file.is_file():
            return file
    raise WeightsError(f"There is no {FILE} in {place}. {where_to_get(name)}")


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:  # noqa: ANN401
            super().__init__(
                total=options.get("total"), initial=options["initial"], file=io.StringIO()
            )

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress(min(self.n / (self.total or 1), 1.0))

    progress(0.0)
    try:
        # Offline, this fails at once; the download would try again for half a minute.
        get_hf_file_metadata(hf_hub_url(SOURCES[name].repository, FILE))
        return Path(hf_hub_download(SOURCES[name].repository, FILE, tqdm_class=Reporter))
    except Cancelled:
        raise
    except Exception as error:  # The hub, its HTTP client and its transfer engine share no base.
        full = getattr(error, "errno", None) == errno.ENOSPC
        cure = "The disk is full: free some space" if full else "Connect to the internet"
        raise WeightsError(
            f"The tracker's weights could not be downloaded. {cure} and try again, "
            f"or fetch them elsewhere. {where_to_get(name)}"
        ) from error
