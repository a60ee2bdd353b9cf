"""The GPU's runners. A pass is padded to one of a few shapes, and ends in one small read-back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from taf_engine.models.runtimes.cuda.executor import GpuExecutor
from taf_engine.models.runtimes.cuda.slots import SCRATCH, no_slots, static_cache
from taf_engine.models.runtimes.graphs import Attend, Continue, Graph
from taf_engine.models.runtimes.runner import MASKED, Cache, Runner, causal_mask
from taf_engine.protocols import Floats

type Arrays = Sequence[NDArray[Any]]
type Pass = tuple[Arrays, list[Cache]]

SHORTLIST = 1024
"""The likeliest tokens of a row that are read back. It is more than the largest --top-k."""
LEAST_ROWS = 4
LEAST_TOKENS = 16
LEAST_SOURCE = 32
LEAST_SLOTS = 256
USUAL_TOKENS, USUAL_SLOTS = (16, 32, 64, 128, 256), (256, 512)
"""The shapes of a tree's passes under the default options."""
USUAL_SOURCES, USUAL_TARGETS = (32, 64, 128), (16, 32, 64, 128)
"""Those of a translator's, for sentences of up to about 80 words."""


def static_runners(
    graphs: Mapping[str, Graph], executor: GpuExecutor, shortlist: int = SHORTLIST
) -> dict[str, Runner]:
    """With a `shortlist` of 0, whole rows of logits are read back."""
    if "decode" in graphs:
        return {
            "encode": _defer_encoding,
            "decode": DecodeRunner(graphs["encode"], graphs["decode"], executor, shortlist),
        }
    if "listen" in graphs:  # beams look at tokens of any rank, once the suppressed ones are gone
        return {
            "listen": _defer_encoding,
            "transcribe": TreeRunner(graphs["transcribe"], executor, 0, graphs["listen"]),
        }
    runners: dict[str, Runner] = {}
    for name, graph in graphs.items():
        if isinstance(graph, Attend | Continue):
            runners[name] = TreeRunner(graph, executor, shortlist)
        else:
            runners[name] = partial(_run_plainly, graph, executor)
    return runners


def _run_plainly(
    graph: Graph, executor: GpuExecutor, inputs: Arrays, *caches: Cache
) -> tuple[list[Floats], Cache]:
    """For a float32 graph with no cache, whose shapes are too many to capture."""

    def work() -> list[Floats]:
        tensors = [torch.as_tensor(array, device=executor.device) for array in inputs]
        return [result.cpu().numpy() for result in graph(*tensors)]

    return executor.with_fallback(work), []


def warm_up(runners: Mapping[str, Runner]) -> None:
    """Capture the usual shapes now. At its first use, each would hold up a word of the talk."""
    for runner in runners.values():
        if isinstance(runner, TreeRunner | DecodeRunner):
            for inputs, caches in runner.usual_passes():
                if runner.executor.captures:
                    runner(inputs, *caches)
                caches.clear()  # or its slots would still be taken when the next pass picks its own


def bucket(size: int, least: int) -> int:
    """The power of two that `size` is padded to."""
    return max(least, 1 << (size - 1).bit_length())


def _defer_encoding(inputs: Arrays, *caches: Cache) -> tuple[list[Floats], Cache]:
    """An encoder's input stands for its cache, which can thus be made again after any loss."""
    return [], [inputs[0]]


class TreeRunner:
    """`Continue`, `Attend`, or `Transcribe` with its encoder."""

    def __init__(
        self, graph: Graph, executor: GpuExecutor, shortlist: int, encoder: Graph | None = None
    ) -> None:
        self.executor = executor
        self._graph = graph
        self._shortlist = shortlist
        self._encoder = encoder
        self._empty = no_slots()

    def __call__(self, inputs: Arrays, *caches: Cache) -> tuple[list[Floats], Cache]:
        tokens, positions, mask, wanted, *heads = inputs
        new = tokens.shape[1]
        past_slots = caches[-1][0] if caches[-1] else self._empty
        slots = past_slots.grown(new)
        length = bucket(new, LEAST_TOKENS)
        width = bucket(int(slots.numbers.max()) + 1, LEAST_SLOTS)
        slot_mask = np.full((1, 1, length, width), MASKED)
        slot_mask[:, :, :new, slots.numbers] = mask
        slot_mask[:, :, new:, SCRATCH] = 0
        arrays = [
            _padded(slots.numbers[-new:], (length,), SCRATCH),
            _padded(tokens, (1, length)),
            _padded(positions, (1, length)),
            slot_mask,
            _padded(wanted, (bucket(len(wanted), LEAST_TOKENS),)),
            *heads,
        ]
        features = caches[0][0] if self._encoder else None
        results = self.executor.with_fallback(
            lambda: self._pass(arrays, width, len(wanted), features)
        )
        if heads:
            results[1] = results[1][..., slots.numbers]
        return results, [slots]

    def usual_passes(self) -> Iterator[Pass]:
        if isinstance(self._graph, Attend):
            return  # its shapes depend on the heads, which are not yet chosen
        cross: list[Cache] = []
        if self._encoder:
            config = self._graph.model.config
            shape = (1, config.num_mel_bins, 2 * config.max_source_positions)
            cross = [[np.ones(shape, np.float32)]]
        # The widest come first, since a cache that grows drops its graphs.
        for width, length in product(reversed(USUAL_SLOTS), reversed(USUAL_TOKENS)):
            new = length // 2 + 1
            past = width - 1 - new  # one slot is the scratch
            tokens = np.ones((1, new), np.int64)
            inputs: Arrays = [tokens, tokens, causal_mask(new, past), np.zeros(1, np.int64)]
            yield inputs, [*cross, [self._empty.grown(past)]]

    def _pass(self, arrays: Arrays, width: int, rows: int, features: Floats | None) -> list[Floats]:
        executor = self.executor
        self._make_room(width, arrays, features)  # first, since it may drop the encoder's graph
        cross = self._cross(features)

        def program(
            slots: Tensor, tokens: Tensor, positions: Tensor, mask: Tensor, *indices: Tensor
        ) -> Any:
            past = static_cache(executor.cache, width, slots)
            mask = _as_mask(mask, executor)
            outputs = self._graph(tokens, positions, mask, *indices, *cross, past)
            return outputs[: len(self._graph.results)]

        name = ("tree", None if features is None else features.shape)
        return _read_back(executor.run(name, program, arrays), rows, self._shortlist)

    def _cross(self, features: Floats | None) -> list[Sequence[Tensor]]:
        encoder = self._encoder
        if encoder is None or features is None:
            return []

        def encode(tensor: Tensor) -> Any:
            return encoder(tensor.to(self.executor.dtype))

        return [self.executor.encode(features, encode, [features])]

    def _make_room(self, width: int, arrays: Arrays, features: Floats | None) -> None:
        executor = self.executor
        if executor.cache and executor.cache[0].shape[2] >= width:
            return
        old = executor.cache
        if not old:  # one token shows the shape of each layer's keys and values
            zero = torch.zeros((1, 1), dtype=torch.int64, device=executor.device)
            mask = zero[None, None].to(executor.dtype)
            indices = [zero[0]] * (len(arrays) - 4)  # the wanted rows, and any heads
            outputs = self._graph(zero, zero, mask, *indices, *self._cross(features), [])
            old = outputs[len(self._graph.results) :]
        executor.cache = [
            torch.nn.functional.pad(each, (0, 0, 0, 2 * width - each.shape[2])) for each in old
        ]
        executor.drop_graphs()


class DecodeRunner:
    """A translator's decoder, which runs over its whole target each time.

    Its tokens stand for its cache. At these lengths a GPU hardly notices, and each family can keep
    its own way of counting positions.
    """

    def __init__(self, encoder: Graph, decoder: Any, executor: GpuExecutor, shortlist: int) -> None:
        self.executor = executor
        self._encoder = encoder
        self._decoder = decoder
        self._shortlist = shortlist
        self._positions: int = getattr(decoder.model.config, "max_position_embeddings", 1 << 20)

    def __call__(self, inputs: Arrays, *caches: Cache) -> tuple[list[Floats], Cache]:
        new, _, source_mask = inputs
        (sources,), past = caches
        target = np.concatenate([*past, new], axis=1)
        logits, attention = self.executor.with_fallback(
            lambda: self._pass(target, sources, source_mask)
        )
        return [logits, attention[..., : sources.shape[1]]], [target]

    def usual_passes(self) -> Iterator[Pass]:
        for columns in reversed(USUAL_SOURCES):
            sources = np.ones((LEAST_ROWS, min(columns, self._positions)), np.int64)
            source_mask = np.zeros((LEAST_ROWS, 1, 1, sources.shape[1]), np.float32)
            for length in reversed(USUAL_TARGETS):
                if length <= min(2 * columns, self._positions):
                    target = np.ones((LEAST_ROWS, length), np.int64)
                    yield [target, causal_mask(length, 0), source_mask], [[sources], []]

    def _pass(
        self, target: NDArray[np.int64], sources: NDArray[np.int64], source_mask: Floats
    ) -> list[Floats]:
        executor = self.executor
        rows = bucket(len(target), LEAST_ROWS)
        length = min(bucket(target.shape[1], LEAST_TOKENS), self._positions)
        columns = min(bucket(sources.shape[1], LEAST_SOURCE), self._positions)
        source_mask = _padded(source_mask, (rows, 1, 1, columns), MASKED)
        source_mask[len(target) :] = 0

        def encode(tokens: Tensor, mask: Tensor) -> Any:
            return self._encoder(tokens, _as_mask(mask, executor))

        cross = executor.encode(sources, encode, [_padded(sources, (rows, columns)), source_mask])

        def decode(tokens: Tensor, last: Tensor, *masks: Tensor) -> Any:
            additive = [_as_mask(mask, executor) for mask in masks]
            return self._decoder.padded(tokens, last, *additive, cross)

        last = np.array([target.shape[1] - 1], np.int64)
        arrays = [_padded(target, (rows, length)), last, causal_mask(length, 0), source_mask]
        return _read_back(executor.run("decode", decode, arrays), len(target), self._shortlist)


def _padded(array: NDArray[Any], shape: tuple[int, ...], fill: Any = 0) -> NDArray[Any]:
    padded = np.full(shape, fill, array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def _as_mask(mask: Tensor, executor: GpuExecutor) -> Tensor:
    return mask.clamp(min=torch.finfo(executor.dtype).min / 2).to(executor.dtype)


@cache
def _slope(size: int) -> Floats:
    """numpy's partition is twenty times slower on equal numbers."""
    return np.linspace(5e-4, -5e-4, size, dtype=np.float32)


def _read_back(results: Sequence[Tensor], rows: int, shortlist: int) -> list[Floats]:
    """The first `rows` of logits and attention, in one transfer.

    Of the logits only the best come back. The others share what probability is left, evenly.
    """
    logits, *others = (result[:rows].float() for result in results)
    size = logits.shape[1]
    if not 0 < 4 * shortlist < size:
        return _to_host([logits, *others])
    best, tokens = logits.topk(shortlist, sorted=False)
    left_over = logits.scatter(1, tokens, -math.inf).logsumexp(1, keepdim=True)
    share = left_over - math.log(size - shortlist)
    # float32 holds any token's number exactly.
    arrays = _to_host([best, tokens.float(), share, *others])
    best_logits, best_tokens, other_logit, *attention = arrays
    whole = other_logit + _slope(size)
    np.put_along_axis(whole, best_tokens.astype(np.int64), best_logits, axis=1)
    return [whole, *attention]


def _to_host(parts: Sequence[Tensor]) -> list[Floats]:
    """Tensors with the same number of rows, in one transfer."""
    packed = torch.cat([part.flatten(1) for part in parts], dim=1).cpu().numpy()
    edges = np.cumsum([part[0].numel() for part in parts])[:-1]
    arrays = np.split(packed, edges, axis=1)
    return [array.reshape(part.shape) for array, part in zip(arrays, parts, strict=True)]
