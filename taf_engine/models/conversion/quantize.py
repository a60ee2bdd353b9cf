"""Rewrite the weight products of an ONNX graph in 8 bits.

ONNX Runtime's own quantiser takes one activation scale per tensor. That changes translations, and
makes a row's result depend on its batch. Here each row has its own scale, and channels with
outliers are first smoothed into the weights (Xiao et al., "SmoothQuant", 2023).
"""

from collections import defaultdict

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray
from onnx_ir.passes import common as passes

type Floats = NDArray[np.float32]
type Peaks = dict[str | None, Floats]
"""By activation name, the largest magnitude that each channel was seen to take."""

SMOOTHING = 0.5  # the share of a channel's range that moves into the weights


def weight_products(graph: ir.Graph) -> dict[ir.Value, list[ir.Node]]:
    """The products with a constant matrix, grouped by the activation that they share."""
    groups: dict[ir.Value, list[ir.Node]] = defaultdict(list)
    for node in graph:
        if node.op_type in ("MatMul", "Gemm") and node.inputs[0] and _matrix(node):
            groups[node.inputs[0]].append(node)
    return groups


def quantize(model: ir.Model, peaks: Peaks) -> None:
    model.opset_imports["com.microsoft"] = 1
    for activation, nodes in weight_products(model.graph).items():
        _replace(model.graph, activation, nodes, peaks[activation.name])
    passes.RemoveUnusedNodesPass()(model)
    passes.NameFixPass()(model)


def quantize_columns(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """8-bit weights and a scale for each column.

    Without VNNI, x86 adds each two neighbouring products in 16 bits and saturates. Activations
    reach 255, so the scale also keeps the sum of two neighbouring weights within 128.
    """
    even = len(weight) // 2 * 2
    pairs = np.abs(weight[0:even:2] + weight[1:even:2]).max(axis=0)
    scale = np.maximum(np.maximum(np.abs(weight).max(axis=0), pairs), 1e-12) / 127
    levels = weight / scale
    return np.rint(levels, out=levels).astype(np.int8), scale.astype(np.float32)


def _matrix(node: ir.Node) -> tuple[ir.TensorProtocol, bool] | None:
    """The node's constant matrix, if it has one, and whether the product transposes it."""
    value = node.inputs[1]
    transposed = bool(node.attributes.get_int("transB", 0))
    producer = value.producer() if value else None
    if producer and producer.op_type == "Transpose":
        value = producer.inputs[0]
        transposed = not transposed
    if value is None or value.const_value is None or len(value.const_value.shape) != 2:
        return None
    return value.const_value, transposed


def _joined_weights(nodes: list[ir.Node]) -> tuple[Floats, list[int]]:
    """The nodes' matrices side by side, as a new array [inputs, outputs], and their widths."""
    matrices = filter(None, map(_matrix, nodes))
    weights = [
        tensor.numpy().T if transposed else tensor.numpy() for tensor, transposed in matrices
    ]
    return np.concatenate(weights, axis=1), [weight.shape[1] for weight in weights]


def _smoothing(weight: Floats, peak: Floats) -> Floats:
    """For each channel, the factor that moves from the activations into the weights."""
    # A channel that was quiet in calibration may not be so in use: none counts as below the median.
    peak = np.maximum(peak, max(float(np.median(peak)), 1e-6))
    weight_peak = np.maximum(np.abs(weight).max(axis=1), 1e-6)
    factors: Floats = peak**SMOOTHING / weight_peak ** (1 - SMOOTHING)
    return factors


def _replace(graph: ir.Graph, activation: ir.Value, nodes: list[ir.Node], peak: Floats) -> None:
    """Put one 8-bit product in place of all `nodes`, such as a layer's query, key and value."""

    def add(kind: str, *inputs: ir.Value | np.ndarray | np.generic, **attributes: int) -> ir.Value:
        node = ir.node(kind, [constant(value) for value in inputs], attributes)
        graph.insert_before(nodes[0], node)
        return node.outputs[0]

    def constant(value: ir.Value | np.ndarray | np.generic) -> ir.Value:
        if isinstance(value, ir.Value):
            return value
        tensor = ir.tensor(np.asarray(value, order="C"))
        named = ir.val(f"int8_{len(graph.initializers)}", const_value=tensor)
        graph.register_initializer(named)
        return named

    weight, widths = _joined_weights(nodes)
    smooth = _smoothing(weight, peak)
    weight *= smooth[:, None]
    levels, scale = quantize_columns(weight)

    producer = activation.producer()
    never_negative = producer is not None and producer.op_type == "Relu"
    step = np.float32(1 / 255 if never_negative else 1 / 127)
    zero = np.uint8(0 if never_negative else 128)
    rows = add("Mul", activation, (1 / smooth).astype(np.float32))
    magnitudes = rows if never_negative else add("Abs", rows)
    row_peak = add("ReduceMax", magnitudes, np.array([-1]))
    row_peak = add("Add", row_peak, np.float32(1e-20))
    rows = add("QuantizeLinear", add("Div", rows, row_peak), step, zero)
    product = add("MatMulIntegerToFloat", rows, levels, step, scale, zero)
    product.producer().domain = "com.microsoft"  # type: ignore[union-attr]
    parts = [add("Mul", product, row_peak)]
    if len(nodes) > 1:
        inputs = [parts[0], constant(np.array(widths))]
        split = ir.node("Split", inputs, {"axis": -1}, num_outputs=len(nodes))
        graph.insert_before(nodes[0], split)
        parts = list(split.outputs)
    for node, part in zip(nodes, parts, strict=True):
        if len(node.inputs) > 2 and node.inputs[2]:
            part = add("Add", part, node.inputs[2])
        old = node.outputs[0]
        part.type, part.shape = old.type, old.shape
        old.replace_all_uses_with(part, replace_graph_outputs=True)
