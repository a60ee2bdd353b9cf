"""Giving float32 ONNX graphs 8-bit weights, calibrated on real use. It needs no torch."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
import onnxruntime
from numpy.typing import NDArray

from taf_engine.models.conversion import quantize
from taf_engine.models.conversion.exercise import Exercise
from taf_engine.models.runtimes.onnx_runner import OnnxRunner, session_options
from taf_engine.models.runtimes.runner import Cache


def shrink(exercise: Exercise, source: Path, folder: Path) -> None:
    """Write 8-bit forms of the float32 graphs in `source`."""
    names = [path.stem for path in source.glob("*.onnx")]
    peaks = _calibrate(names, exercise, source)
    for name in names:
        model = _load_unmapped(source / f"{name}.onnx")
        quantize.quantize(model, peaks[name])
        save(model, folder / f"{name}.onnx")


def _calibrate(names: Sequence[str], exercise: Exercise, source: Path) -> dict[str, quantize.Peaks]:
    with ExitStack() as stack:
        probes = {}
        for name in names:
            probes[name] = stack.enter_context(closing(_Probe(source / f"{name}.onnx")))
        exercise(probes)
        return {name: probe.peaks for name, probe in probes.items()}


def _load_unmapped(path: Path) -> ir.Model:
    """Each weight is read when it is needed, and not kept.

    onnx_ir would map the file. All of it would end up resident, and Windows could not delete it.
    """
    model = ir.load(path)
    for value in model.graph.initializers.values():
        stored = value.const_value
        if isinstance(stored, ir.ExternalTensor):
            read = partial(_read, stored)
            value.const_value = ir.LazyTensor(read, stored.dtype, stored.shape, name=stored.name)
    return model


def _read(stored: ir.ExternalTensor) -> ir.TensorProtocol:
    array = np.fromfile(stored.path, stored.dtype.numpy(), stored.size, offset=stored.offset or 0)
    return ir.tensor(array.reshape(stored.shape.numpy()))


def _open_in_place(path: Path) -> onnxruntime.InferenceSession:
    """A slower session, which makes no copy of the weights to pack or to transpose them."""
    settings = session_options()
    settings.add_session_config_entry("session.disable_prepacking", "1")
    return onnxruntime.InferenceSession(
        path, settings, providers=["CPUExecutionProvider"], disabled_optimizers=["ConstantFolding"]
    )


def save(model: ir.Model, path: Path) -> None:
    for node in model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, which are most of the file
    ir.save(model, path, external_data=f"{path.stem}.weights")


class _Probe(OnnxRunner):
    """Notes the largest magnitude in each channel of the activations that will be quantised."""

    def __init__(self, path: Path) -> None:
        model = ir.load(path)
        activations = list(quantize.weight_products(model.graph))
        model.graph.outputs.extend(activations)
        ir.save(model, path.with_suffix(".probe.onnx"))
        super().__init__(path.with_suffix(".probe.onnx"), _open_in_place)
        self._names = [activation.name for activation in activations]
        self._results -= len(activations)
        self.peaks: quantize.Peaks = {}

    def close(self) -> None:
        """Free the weights, whatever still refers to this probe."""
        del self._session

    def _run(self, inputs: Sequence[NDArray[Any]], caches: Sequence[Cache]) -> list[Any]:
        outputs = super()._run(inputs, caches)
        for name, activation in zip(self._names, outputs[-len(self._names) :], strict=True):
            peak = np.abs(activation).reshape(-1, activation.shape[-1]).max(axis=0)
            self.peaks[name] = np.maximum(self.peaks.get(name, peak), peak)
        return outputs[: -len(self._names)]
