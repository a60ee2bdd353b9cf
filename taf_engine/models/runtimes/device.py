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
signal = torch.nn.functional.conv1d(torch.ones(1, 8, 64, device=sys.argv[1]), torch.ones(8, 8, 3, device=sys.argv[1]))
assert (signal[0] @ signal[0].T).softmax(-1).sum().item() > 0
"""


def choose_device(wanted: str, emit: Emit) -> str:
    device = _likely_gpu() if wanted == "auto" else wanted
    if device == "cpu" or not (failure := _failure(device)):
        return device
    if wanted != "auto":
        raise TafError(f"--device {wanted} does not work here ({failure}). Try --device cpu.")
    emit(Notice(f"The models run on the CPU, since the GPU failed a trial: {failure}"))
    return "cpu"


def _likely_gpu() -> str:
    """A quick look for a driver, which spares other machines the seconds that importing torch takes."""
    if sys.platform == "darwin":
        return "cpu"  # MPS has never been run, so it is used only when asked for
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "cpu"
    return "cuda"


@cache
def _failure(device: str) -> str:
    """Why torch cannot compute on the device, or nothing. A child tries, since a missing library can abort it."""
    command = [sys.executable, "-P", "-c", _TRIAL, device]
    child = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    errors = [
        line for line in child.stderr.splitlines() if "Error: " in line
    ] or child.stderr.strip().splitlines()
    return [f"status {child.returncode}", *errors][-1][:200] if child.returncode else ""
