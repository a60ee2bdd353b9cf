"""How fast this processor multiplies 8-bit matrices, which is most of a large model's pass."""

import time
from functools import cache

import numpy as np
import onnx_ir as ir
import onnxruntime

from taf_engine.models.runtimes.onnx_runner import session_options, thread_count

ROWS, WIDTH = 112, 1024
TRIALS = 30


@cache
def products_per_s() -> float:
    """Multiplications a second, on all threads.

    It is one thread's best of many short trials, so other programs hardly disturb it.
    """
    settings = session_options()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(_one_product(), settings)
    feed = {"rows": np.ones((ROWS, WIDTH), np.uint8)}
    times_s = []
    for _ in range(TRIALS):
        began = time.perf_counter()
        session.run(None, feed)
        times_s.append(time.perf_counter() - began)
    return ROWS * WIDTH * WIDTH / min(times_s) * thread_count()


def _one_product() -> bytes:
    rows = ir.val("rows", ir.DataType.UINT8, (ROWS, WIDTH))
    weights = ir.val("weights", const_value=ir.tensor(np.ones((WIDTH, WIDTH), np.int8)))
    result = ir.val("result", ir.DataType.INT32, (ROWS, WIDTH))
    product = ir.node("MatMulInteger", [rows, weights], outputs=[result])
    graph = ir.Graph(
        [rows],
        [result],
        nodes=[product],
        initializers=[weights],
        opset_imports={"": 23},
        name="speed",
    )
    return bytes(ir.to_proto(ir.Model(graph, ir_version=10)).SerializeToString())
