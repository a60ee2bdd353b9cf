"""Turning torch graphs into ONNX files."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import onnx_ir as ir
import torch
from numpy.typing import NDArray

from taf_engine.models.conversion.exercise import Exercise
from taf_engine.models.conversion.shrink import save
from taf_engine.models.runtimes.graphs import Graph
from taf_engine.models.runtimes.runner import Cache
from taf_engine.models.runtimes.torch_runner import TorchRunner
from taf_engine.protocols import Floats


def export(graphs: Mapping[str, Graph], exercise: Exercise, folder: Path) -> None:
    """Write each graph as NAME.onnx, in float32."""
    recorders = {name: _Recorder(graph, "cpu") for name, graph in graphs.items()}
    exercise(recorders)
    for name, graph in graphs.items():
        save(_trace(graph, *recorders[name].example), folder / f"{name}.onnx")


def _trace(graph: Graph, arguments: tuple[Any, ...], outputs: int) -> ir.Model:
    shapes = tuple(_dynamic_shape(argument) for argument in arguments)
    names = [*graph.results, *(f"cache_{index}" for index in range(outputs))]
    # ONNX's attention shares keys among heads by itself, so transformers need not copy them for it.
    with torch.no_grad(), mock.patch.dict(os.environ, TRANSFORMERS_SDPA_FORCE_GQA="1"):
        program = torch.onnx.export(
            graph,
            arguments,
            dynamic_shapes=shapes,
            output_names=names,
            opset_version=23,
            verbose=False,
        )
    assert program is not None
    return program.model


def _dynamic_shape(argument: torch.Tensor | list[torch.Tensor]) -> Any:
    """Any size above 1 in an input may vary, unless the model fixes it.

    In a cache, only the batch and the length do.
    """

    def varying(tensor: torch.Tensor, axes: Sequence[int]) -> dict[int, Any]:
        return {axis: torch.export.Dim.AUTO for axis in axes if tensor.shape[axis] > 1}

    if isinstance(argument, list):
        return [varying(tensor, (0, 2)) for tensor in argument]
    return varying(argument, range(argument.ndim))


def _copied(cache: Cache) -> Cache:
    return [torch.tensor(tensor.numpy()).contiguous() for tensor in cache]


class _Recorder(TorchRunner):
    """Keeps the call that is best to trace: a tracer takes any size of 0 or 1 for a constant."""

    example: tuple[tuple[Any, ...], int]
    _generality = -1

    def __call__(
        self, inputs: Sequence[NDArray[Any]], *caches: Cache
    ) -> tuple[list[Floats], Cache]:
        results, cache = super().__call__(inputs, *caches)
        generality = sum(size > 1 for array in inputs for size in array.shape)
        if all(caches) and generality > self._generality:
            arguments = (*map(torch.tensor, inputs), *map(_copied, caches))
            self.example = (arguments, len(cache))
            self._generality = generality
        return results, cache
