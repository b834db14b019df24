"""Where the networks run, and at what precision."""

import threading

import torch

from boxtrail.errors import BoxtrailError

_setting_threads = threading.Lock()


def choose_device(name: str = "auto") -> torch.device:
    """The named device or, for "auto", the first of CUDA, MPS and the CPU that is there."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *present] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name == "auto":
        return torch.device(present[0])
    if name not in present:
        raise BoxtrailError(f"There is no device '{name}' here. Use auto, {', '.join(present)}.")
    return torch.device(name)


def choose_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has instructions for it; emulated, it is the slower."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def keep_to(threads: int) -> None:
    """For the calling thread alone. torch makes it new threads' count too, which is undone."""
    with _setting_threads:
        undo = threading.Thread(target=torch.set_num_threads, args=[torch.get_num_threads()])
        torch.set_num_threads(threads)
        undo.start()
        undo.join()
