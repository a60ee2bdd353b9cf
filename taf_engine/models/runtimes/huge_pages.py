"""Putting the weights in huge pages on Linux.

A pass reads every weight once. With 4 KB pages, looking up their addresses is a good part of that.
Many distributions give huge pages only to those who ask, and ONNX Runtime does not.
"""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

_MADV_COLLAPSE = 25  # from Linux 6.1; earlier kernels refuse it, which changes nothing
LEAST_BYTES = 16 << 20
"""Smaller regions are mostly threads' stacks, which would only grow."""


def gather_pages() -> None:
    if sys.platform != "linux":
        return
    with suppress(OSError):
        madvise = ctypes.CDLL(None).madvise
        for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
            span, access, _, _, _, *name = line.split()
            start, end = (int(address, 16) for address in span.split("-"))
            is_heap = access == "rw-p" and name in ([], ["[heap]"])
            if is_heap and end - start >= LEAST_BYTES:
                madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)
