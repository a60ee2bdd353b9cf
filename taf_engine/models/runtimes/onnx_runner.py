"""Running a graph in ONNX Runtime, on the CPU."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from taf_engine.models.runtimes.runner import Cache
from taf_engine.protocols import Floats


def thread_count() -> int:
    """One budget for every runtime, since they take turns. Small products gain nothing past 8."""
    usable = os.process_cpu_count() or 1
    return usable if usable <= 4 else min(max(usable // 2, 4), 8)


def session_options() -> onnxruntime.SessionOptions:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = thread_count()
    settings.log_severity_level = 3
    # Threads spin between a graph's operators, but must leave the cores to the next model after it.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    return settings


def open_session(path: Path) -> onnxruntime.InferenceSession:
    """A session with its own copy of the weights.

    So no word waits for the disk, and Windows lets the model be removed.
    """
    settings = session_options()
    file = path.with_suffix(".weights")
    weights = np.memmap(file, np.uint8, "r")
    settings.add_external_initializers_from_files_in_memory([file.name], [weights], [len(weights)])
    return onnxruntime.InferenceSession(
        path, settings, providers=["CPUExecutionProvider"], enable_fallback=False
    )


class OnnxRunner:
    def __init__(
        self, path: Path, opener: Callable[[Path], onnxruntime.InferenceSession] = open_session
    ) -> None:
        self._session = opener(path)
        self._inputs = [(entry.name, entry.shape) for entry in self._session.get_inputs()]
        self._outputs = [entry.name for entry in self._session.get_outputs()]
        self._results = sum(not name.startswith("cache") for name in self._outputs)

    def __call__(
        self, inputs: Sequence[NDArray[Any]], *caches: Cache
    ) -> tuple[list[Floats], Cache]:
        outputs = self._run(inputs, caches)
        return outputs[: self._results], outputs[self._results :]

    def _run(self, inputs: Sequence[NDArray[Any]], caches: Sequence[Cache]) -> list[Any]:
        arrays = [*inputs, *(array for cache in caches for array in cache)]
        for _, shape in self._inputs[len(arrays) :]:  # those of an empty cache
            _, heads, _, head_size = shape
            arrays.append(np.zeros((len(inputs[0]), heads, 0, head_size), np.float32))
        feed = {name: array for (name, _), array in zip(self._inputs, arrays, strict=True)}
        return list(self._session.run(self._outputs, feed))
