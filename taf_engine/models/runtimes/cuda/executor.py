"""Running one model's passes as CUDA graphs, and falling back when the GPU's memory runs out.

Without graphs a pass is spent launching kernels, whatever the model's size. A graph replays them
on the addresses that it was captured with, so each shape has input and output buffers of its own.
"""

import gc
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from taf_engine.errors import first_line

type Program = Callable[..., Sequence[Tensor]]
"""Tensors in, tensors out. Two runs on the same inputs must do what one run does."""

MOST_GRAPHS = 96
CHECKED_REPLAYS = 2
"""The first shows a graph that does not work, and the second one that ignores its inputs."""
TOLERANCE = 0.02
MOST_WIDENED_PARAMETERS = 2e9
"""A larger model stays in half precision on the CPU: slow, but float32 might not fit there."""

_GPU_LOCK = threading.RLock()  # a capture must not see another thread's kernels


class Capture(Protocol):
    def __call__(self, work: Callable[[], None]) -> Callable[[], None]:
        """Record the kernels of `work`, and return what replays them."""


class CudaCapture:
    def __init__(self) -> None:
        # All results are copied out, so the graphs can share their scratch memory in any order.
        self._pool = torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream()

    def __call__(self, work: Callable[[], None]) -> Callable[[], None]:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        # Not torch.cuda.graph, which empties the allocator's cache each time, and keeps its
        # stream after a failure.
        with torch.cuda.stream(self._stream):
            work()  # cuBLAS sets itself up on a new stream, which it may not do in a capture
            self._stream.synchronize()
            collecting = gc.isenabled()
            gc.disable()  # freeing an old graph would spoil the capture
            try:
                graph.capture_begin(pool=self._pool, capture_error_mode="thread_local")
                try:
                    work()
                finally:
                    graph.capture_end()
            finally:
                if collecting:
                    gc.enable()
        return graph.replay


CAPTURES: dict[str, Callable[[], Capture]] = {"cuda": CudaCapture}


@dataclass
class _Replay:
    inputs: list[Tensor]
    outputs: list[Tensor]
    run: Callable[[], None]
    checked: int = 0


class GpuExecutor:
    """Holds a model's weights, key-value cache and CUDA graphs on the device."""

    def __init__(
        self, modules: Iterable[nn.Module], device: str, notify: Callable[[str], None]
    ) -> None:
        """`notify` gets the rest of a sentence that starts with the model's name."""
        self.device = device
        self.captures = device in CAPTURES
        self.cache: list[Tensor] = []
        """The model's keys and values, which move with it."""
        self._encoded: tuple[NDArray[Any], Sequence[Tensor]] | None = None
        self._model = nn.ModuleList(modules)
        self._notify = notify
        self._on_gpu = self.captures
        self._capture: Capture | None = None
        self._replays: dict[Hashable, _Replay] = {}
        self.with_fallback(lambda: self._model.to(self.device), inference=False)

    @property
    def dtype(self) -> torch.dtype:
        return next(self._model.parameters()).dtype

    def with_fallback[Result](self, work: Callable[[], Result], inference: bool = True) -> Result:
        """Do `work`. If the memory runs out, do it again without graphs, and then on the CPU."""
        with _GPU_LOCK:
            if len(self._replays) > MOST_GRAPHS:
                self.drop_graphs()
            while True:
                try:
                    with torch.inference_mode(inference):
                        return work()
                except RuntimeError as error:
                    if not (self._on_gpu and _is_out_of_memory(error)):
                        raise
                # Out here, the error no longer holds the failed pass's tensors.
                self._fall_back()

    def run(
        self, name: Hashable, program: Program, arrays: Sequence[NDArray[Any]]
    ) -> Sequence[Tensor]:
        """The program's results, which the next run of this name and shape overwrites."""
        key = (name, *(array.shape for array in arrays))
        replay = self._replays.get(key)
        if replay:
            for buffer, array in zip(replay.inputs, arrays, strict=True):
                buffer.copy_(torch.from_numpy(array))
            return self._replayed(replay, program)
        inputs = [torch.tensor(array, device=self.device) for array in arrays]
        results = program(*inputs)
        if not self.captures:
            return results
        outputs = [torch.zeros_like(result) for result in results]

        def work() -> None:
            for output, result in zip(outputs, program(*inputs), strict=True):
                output.copy_(result)

        try:
            self._capture = self._capture or CAPTURES[self.device]()
            self._replays[key] = _Replay(inputs, outputs, self._capture(work))
        except Exception as error:
            self._stop_capturing(f"one could not be captured ({first_line(error)})")
            return results
        return self._replayed(self._replays[key], program)

    def encode(
        self, source: NDArray[Any], encoder: Program, arrays: Sequence[NDArray[Any]]
    ) -> list[Tensor]:
        """The cross-attention cache of `source`. The encoder runs unless the buffers hold it."""
        if self._encoded is None or self._encoded[0] is not source:
            self._encoded = None  # in case the pass fails halfway
            self._encoded = (source, self.run("encode", encoder, arrays))
        return list(self._encoded[1])

    def drop_graphs(self) -> None:
        """Drop all graphs, as one must when a tensor that they use is replaced."""
        self._replays = {}
        self._capture = None
        self._encoded = None  # it lies in a graph's buffers

    def _replayed(self, replay: _Replay, program: Program) -> Sequence[Tensor]:
        if replay.checked >= CHECKED_REPLAYS:
            replay.run()
            return replay.outputs
        for output in replay.outputs:
            output.zero_()
        replay.run()
        # The eager pass goes second, so that its writes to the cache are the ones that stay.
        expected = program(*replay.inputs)
        if all(map(_agree, replay.outputs, expected, strict=False)):
            replay.checked += 1
            return replay.outputs
        self._stop_capturing("one gave a wrong result")
        return expected

    def _stop_capturing(self, reason: str) -> None:
        self.captures = False
        self.drop_graphs()
        self._notify(f"goes on more slowly, without CUDA graphs: {reason}.")

    def _fall_back(self) -> None:
        if self._replays:
            self._stop_capturing("the GPU ran out of memory")
        else:
            self._move_to_cpu()
        gc.collect()
        torch.cuda.empty_cache()

    def _move_to_cpu(self) -> None:
        self.drop_graphs()
        self.device = "cpu"
        self.captures = False
        self._on_gpu = False
        self._model.cpu()
        parameters = sum(parameter.numel() for parameter in self._model.parameters())
        if parameters <= MOST_WIDENED_PARAMETERS:
            self._model.float()
        self.cache = [tensor.cpu().to(self.dtype) for tensor in self.cache]
        self._notify("goes on much more slowly, on the CPU: the GPU ran out of memory.")


def _is_out_of_memory(error: RuntimeError) -> bool:
    """cuBLAS and cuDNN allocate for themselves, and fail with errors of their own."""
    return (
        isinstance(error, torch.OutOfMemoryError)
        or "out of memory" in str(error)
        or "ALLOC_FAILED" in str(error)
    )


def _agree(replayed: Tensor, expected: Tensor) -> bool:
    error = (replayed.float() - expected.float()).norm()
    return bool(error <= TOLERANCE * expected.float().norm())
