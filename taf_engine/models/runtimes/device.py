"""Choosing where the models run."""

import ctypes
import subprocess
import sys
from functools import cache

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice

# A GPU may be counted, and take a model, and still fail at its first product or convolution.
_TRIAL = """
import sys, torch
sound = torch.ones(1, 8, 64, device=sys.argv[1])
kernel = torch.ones(8, 8, 3, device=sys.argv[1])
signal = torch.nn.functional.conv1d(sound, kernel)
assert (signal[0] @ signal[0].T).softmax(-1).sum().item() > 0
"""


def choose_device(wanted: str, emit: Emit) -> str:
    device = _likely_gpu() if wanted == "auto" else wanted
    failure = "" if device == "cpu" else _failure(device)
    if not failure:
        return device
    if wanted != "auto":
        raise TafError(f"--device {wanted} does not work here ({failure}). Try --device cpu.")
    emit(Notice(f"The models run on the CPU, since the GPU failed a trial: {failure}"))
    return "cpu"


def has_bfloat16() -> bool:
    """Whether the CUDA GPU computes in bfloat16 without emulating it."""
    import torch

    return bool(torch.cuda.is_bf16_supported(including_emulation=False))


def _likely_gpu() -> str:
    """A quick look for a driver, which spares other machines the seconds of importing torch."""
    if sys.platform == "darwin":
        return "cpu"  # MPS has never been run, so it is used only when asked for
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "cpu"
    return "cuda"


@cache
def _failure(device: str) -> str:
    """Why torch cannot compute on the device, or nothing.

    A child process tries, since a missing library can abort it.
    """
    command = [sys.executable, "-P", "-c", _TRIAL, device]
    child = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if not child.returncode:
        return ""
    errors = [line for line in child.stderr.splitlines() if "Error: " in line]
    lines = errors or child.stderr.strip().splitlines()
    return lines[-1][:200] if lines else f"status {child.returncode}"
