"""Reading a backbone from its file. No file is read as a free pickle."""

import pickle
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from boxtrail.errors import WeightsError
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.mobilenet import MobileNetV2
from boxtrail.tracking.resnet import ResNet18
from boxtrail.tracking.vggm import SHAPES, VggM
from boxtrail.tracking.weights import MOBILENET, SOURCES, digest_of, where_to_get

UNREADABLE = (
    *(OSError, EOFError, SafetensorError, pickle.UnpicklingError),
    *(LookupError, AttributeError, TypeError, ValueError, RuntimeError),
)


def load_backbone(file: Path, device: torch.device, dtype: torch.dtype) -> Backbone:
    torch.ones(1, device=device).item()  # A broken GPU must not be taken for a broken file.
    try:
        state = _read(file)
        if SOURCES[MOBILENET].tensor in state:
            return MobileNetV2(state, digest_of(file), device)
        kind = VggM if state["conv1.weight"].shape == SHAPES[0] else ResNet18
        return kind(state, digest_of(file), device, dtype)
    except UNREADABLE as error:
        raise WeightsError(
            f"{file} does not hold MobileNetV2, ResNet-18, VGG-M or heads that Boxtrail trained. "
            f"{where_to_get()}"
        ) from error


def _read(file: Path) -> dict[str, Tensor]:
    if file.suffix.lower() == ".mat":
        return _read_matconvnet(file)
    if file.suffix.lower() not in (".pth", ".pt"):
        return load_file(file)
    state = torch.load(file, "cpu", weights_only=True)
    if "shared_layers" in state:  # As PyMDNet saves it.
        return {key.replace(".0.", "."): value for key, value in state["shared_layers"].items()}
    return dict(state)


def _read_matconvnet(file: Path) -> dict[str, Tensor]:
    try:
        from scipy.io.matlab import MatReadError, loadmat
    except ImportError as error:
        raise WeightsError(f"Reading {file.name} needs SciPy: pip install scipy.") from error
    try:
        layers = loadmat(file, variable_names=["layers"], simplify_cells=True)["layers"]
    except MatReadError as error:
        raise ValueError from error
    state = {}
    for layer in layers:
        if layer["name"] in ("conv1", "conv2", "conv3"):
            weight, bias = map(torch.from_numpy, layer["weights"])
            state[f"{layer['name']}.weight"] = weight.permute(3, 2, 0, 1)  # From H, W, in, out.
            state[f"{layer['name']}.bias"] = bias
    return state
