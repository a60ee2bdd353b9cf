"""A stand-in for CUDA graphs that has their faults.

It replays torch's operators on the very tensors that it saw, and runs no Python of the model's. So
an input that was replaced, not overwritten, goes stale, and so does a number that Python supplied.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

aten = torch.ops.aten
READ_BACKS = {
    aten._local_scalar_dense,
    aten.item,
    aten.is_nonzero,
    aten.nonzero,
    aten.equal,
    aten.masked_select,
}


def tensors(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class Recording(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator.overloadpacket in READ_BACKS or (
            operator.overloadpacket is aten.lift_fresh and args[0].numel()
        ):
            raise RuntimeError(f"operation not permitted when stream is capturing: {operator}")
        result = operator(*args, **(kwargs or {}))
        given = {tensor.untyped_storage().data_ptr() for tensor in tensors((args, kwargs))}
        is_view = all(tensor.untyped_storage().data_ptr() in given for tensor in tensors(result))
        if operator._schema.is_mutable or not is_view:
            self.calls.append((operator, args, kwargs or {}, [] if is_view else tensors(result)))
        return result

    def replay(self):
        for operator, args, kwargs, outputs in self.calls:
            for output, result in zip(outputs, tensors(operator(*args, **kwargs)), strict=False):
                output.copy_(result)


class RecordedCapture:
    """Counts its graphs and their replays.

    `before_replay` and `before_capture` let a test break either.
    """

    def __init__(self):
        self.graphs = self.replays = 0
        self.before_capture = self.before_replay = lambda: True

    def __call__(self, work):
        self.before_capture()
        with Recording() as recording:
            work()
        self.graphs += 1

        def replay():
            self.replays += 1
            if self.before_replay():
                recording.replay()

        return replay
