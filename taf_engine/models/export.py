"""Turning torch graphs into ONNX files, with 8-bit weights calibrated on real use."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import onnx_ir as ir
import torch
from numpy.typing import NDArray

from taf_engine.models import quantize
from taf_engine.models.graphs import Graph
from taf_engine.models.runtime import Cache, OnnxRunner, Runner
from taf_engine.models.torch_runtime import TorchRunner
from taf_engine.protocols import Floats

type Exercise = Callable[[Mapping[str, Runner]], None]
"""Uses a model's graphs as a run would."""


def export(graphs: Mapping[str, Graph], exercise: Exercise, folder: Path) -> None:
    """Write each graph as NAME.onnx, in float32."""
    recorders = {name: _Recorder(graph, "cpu") for name, graph in graphs.items()}
    exercise(recorders)
    for name, graph in graphs.items():
        _save(_trace(graph, *recorders[name].example), folder / f"{name}.onnx")


def shrink(names: Sequence[str], exercise: Exercise, source: Path, folder: Path) -> None:
    """Write 8-bit forms of the float32 graphs in `source`."""
    probes = {name: _Probe(source / f"{name}.onnx") for name in names}
    exercise(probes)
    for name in names:
        model = ir.load(source / f"{name}.onnx")
        quantize.quantize(model, probes.pop(name).peaks)
        _save(model, folder / f"{name}.onnx")


def _trace(graph: Graph, arguments: tuple[Any, ...], outputs: int) -> ir.Model:
    # Any size above 1 in an input may vary, unless the model fixes it. In a cache, only the batch and the length do.
    def varying(tensor: torch.Tensor, axes: Sequence[int]) -> dict[int, Any]:
        return {axis: torch.export.Dim.AUTO for axis in axes if tensor.shape[axis] > 1}

    shapes = tuple(
        [varying(tensor, (0, 2)) for tensor in entry] if isinstance(entry, list) else varying(entry, range(entry.ndim))
        for entry in arguments
    )
    names = [*graph.results, *(f"cache_{index}" for index in range(outputs))]
    # ONNX's attention shares keys among heads by itself, so transformers need not copy them for it.
    with torch.no_grad(), mock.patch.dict(os.environ, TRANSFORMERS_SDPA_FORCE_GQA="1"):
        program = torch.onnx.export(
            graph, arguments, dynamic_shapes=shapes, output_names=names, opset_version=23, verbose=False
        )
    assert program is not None
    return program.model


def _save(model: ir.Model, path: Path) -> None:
    for node in model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, which are most of the file
    ir.save(model, path, external_data=f"{path.stem}.weights")


class _Recorder(TorchRunner):
    """Keeps the call that is best to trace: a tracer takes any size of 0 or 1 for a constant."""

    example: tuple[tuple[Any, ...], int]
    _generality = -1

    def __call__(self, inputs: Sequence[NDArray[Any]], *caches: Cache) -> tuple[list[Floats], Cache]:
        results, cache = super().__call__(inputs, *caches)
        generality = sum(size > 1 for array in inputs for size in array.shape)
        if all(caches) and generality > self._generality:
            copies = [[torch.tensor(tensor.numpy()).contiguous() for tensor in each] for each in caches]
            self.example = ((*map(torch.tensor, inputs), *copies), len(cache))
            self._generality = generality
        return results, cache


class _Probe(OnnxRunner):
    """Notes the largest magnitude in each channel of the activations that will be quantised."""

    def __init__(self, path: Path) -> None:
        model = ir.load(path)
        activations = list(quantize.weight_products(model.graph))
        model.graph.outputs.extend(activations)
        ir.save(model, path.with_suffix(".probe.onnx"))
        super().__init__(path.with_suffix(".probe.onnx"))
        self._names = [activation.name for activation in activations]
        self._results -= len(activations)
        self.peaks: dict[str | None, Floats] = {}

    def _run(self, inputs: Sequence[NDArray[Any]], caches: Sequence[Cache]) -> list[Any]:
        outputs = super()._run(inputs, caches)
        for name, activation in zip(self._names, outputs[-len(self._names) :], strict=True):
            peak = np.abs(activation).reshape(-1, activation.shape[-1]).max(axis=0)
            self.peaks[name] = np.maximum(self.peaks.get(name, peak), peak)
        return outputs[: -len(self._names)]
