"""Finding the backbone's weights: in a folder, in the bundle, in the cache, or on Hugging Face."""

import errno
import hashlib
import io
import os
from pathlib import Path
from typing import Any

from boxtrail.errors import Cancelled, WeightsError
from boxtrail.tracking.trained import metadata_of
from boxtrail.video.base import Progress
from boxtrail_resources import BACKBONE

REPOSITORY, FILE = "timm/resnet18.tv_in1k", "model.safetensors"
WHERE_TO_GET = (
    f"Save https://huggingface.co/{REPOSITORY}/resolve/main/{FILE} (47 MB) in a folder, and give "
    "that folder with --weights, BOXTRAIL_WEIGHTS, or Track > Weights folder in the window."
)

ORIGINAL = "boxtrail_original"
"""In the metadata of a backbone that was cut down for the bundle: the whole file's SHA-256."""


def digest_of(file: Path) -> str:
    if original := metadata_of(file).get(ORIGINAL):
        return original
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def find_weights(folder: Path | None, progress: Progress) -> Path:
    """The weights file. Only a first use without a folder touches the network."""
    if place := folder or os.environ.get("BOXTRAIL_WEIGHTS"):
        file = Path(place) if Path(place).is_file() else Path(place) / FILE
        if not Path(place).exists():
            raise WeightsError(f"There are no weights at {place}. Check the path.")
        if not file.is_file():
            raise WeightsError(f"There is no {FILE} in {place}. {WHERE_TO_GET}")
        return file
    if (BACKBONE / FILE).is_file():
        return BACKBONE / FILE
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, FILE)
    return Path(cached) if isinstance(cached, str) else _download(progress)


def _download(progress: Progress) -> Path:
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
        get_hf_file_metadata(hf_hub_url(REPOSITORY, FILE))
        return Path(hf_hub_download(REPOSITORY, FILE, tqdm_class=Reporter))
    except Cancelled:
        raise
    except Exception as error:  # The hub, its HTTP client and its transfer engine share no base.
        full = getattr(error, "errno", None) == errno.ENOSPC
        cure = "The disk is full: free some space" if full else "Connect to the internet"
        raise WeightsError(
            f"The tracker's weights could not be downloaded. {cure} and try again, "
            f"or fetch them elsewhere. {WHERE_TO_GET}"
        ) from error
