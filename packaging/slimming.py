"""What a bundle can do without."""

import re
import subprocess
import sys
from pathlib import Path

from safetensors.numpy import load_file, save_file

from boxtrail.tracking.weights import ORIGINAL, digest_of

UNUSED_PACKAGES = (
    "dask distributed got10k hypothesis IPython mypy onnx onnxruntime PyQt5 PyQt6 pytest "
    "scipy setuptools tkinter triton torch.utils.tensorboard pyqtgraph.examples pyqtgraph.opengl "
    "PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtTest huggingface_hub networkx sympy "
    "PIL._avif torch._dynamo torch._inductor"
)
UNUSED_FILES = re.compile(
    r"""torch/(test|include|share)/ | torch/bin/(?!torch_shm_manager) | torch/lib/.*(test|\.lib$)
    | ^torch/(?!.*config).*\.py$  # The archive has these. torch reads only its configs' sources.
    | PySide6/(Qt/)?translations/ | Qt6?(Quick|Qml|Pdf|VirtualKeyboard|Network|Egl)
    | plugins/(tls|generic|networkinformation|egldeviceintegrations)/ | platforms/libq(vnc|egl)
    | gtk3 | direct_url
    | matplotlib/.*(sample_data|fonts/(afm|pdfcorefonts|ttf/(STIX|cm|DejaVuSerif)))""",
    re.VERBOSE,
)
UNUSED_LAYERS = re.compile(r"layer4|fc|blocks\.(4\.[12]|[56])|conv_head|classifier")
STRIPPED = "libtorch_*.so", "libpython3*", "*/lib-dynload/*.so", "_cext.*.so", "_yaml.*.so"
"""These carry symbols that nothing reads. Stripping breaks some libraries of other wheels."""


def is_used(name: str) -> bool:
    return not UNUSED_FILES.search(Path(name).as_posix())


def cut_down(backbone: Path, to: Path) -> None:
    """A backbone without its last layers, which are most of its file."""
    kept = {n: t for n, t in load_file(backbone).items() if not UNUSED_LAYERS.match(n)}
    save_file(kept, to, {ORIGINAL: digest_of(backbone)})
    to.chmod(0o644)


def strip(folder: Path) -> None:
    if sys.platform == "linux":
        files = [file for pattern in STRIPPED for file in folder.rglob(pattern)]
        real = [file for file in files if not file.is_symlink()]
        subprocess.run(["strip", "--strip-unneeded", *real], check=True)
