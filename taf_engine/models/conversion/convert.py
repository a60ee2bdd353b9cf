"""The part of an install that needs torch: checking a model, and exporting its graphs."""

import json
import shutil
from pathlib import Path

import numpy as np
import torch
import transformers

from taf_engine.errors import TafError
from taf_engine.models import in_torch
from taf_engine.models.conversion import export
from taf_engine.models.conversion.description import describe
from taf_engine.models.conversion.exercise import exercise
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda.executor import GpuExecutor
from taf_engine.models.runtimes.cuda.static_runners import static_runners
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.runtimes.torch_runner import TorchRunner
from taf_engine.models.store.installs import NO_SHARED_CACHE
from taf_engine.models.translators.chat import as_language_model


def convert(role: str, source: Path, folder: Path, floats: Path | None = None) -> None:
    """Fill `folder` with all but the weights, and any `floats` with float32 graphs for a CPU."""
    loaded = in_torch.load_graphs(role, source)  # first, since the memory peaks here
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    shutil.copyfile(source / "config.json", folder / "config.json")
    tokenizer.save_pretrained(folder)
    graph = next(iter(loaded.values()))
    if role != "asr":
        (folder / "vocabulary.json").write_text(json.dumps(describe(tokenizer, graph.model, role)))
    decoder_only = isinstance(graph, graphs.Continue | graphs.Attend)
    if decoder_only and not _shares_a_cache(graph, for_gpu=floats is None):
        raise TafError(NO_SHARED_CACHE)
    if floats:
        export.export(loaded, exercise(role, folder, sentences=2), floats)


def _shares_a_cache(graph: graphs.Graph, for_gpu: bool) -> bool:
    """Whether the model gives the same logits in a shared cache as it does on each branch alone."""
    runners: list[Runner] = [TorchRunner(graph, "cpu")]
    if for_gpu:  # where the cache is in no order
        executor = GpuExecutor([graph], "cpu", lambda _: None)
        runners += static_runners({"continue": graph}, executor, shortlist=0).values()
    if isinstance(graph, graphs.Attend):
        runners = [as_language_model(runner) for runner in runners]
    trunk = [11, 12, 13]
    trees = [TokenTree(runner) for runner in runners]
    try:
        for tree in trees:
            tree.set_trunk(trunk)
            tree.grow([(14,), (15,), (16,)])
            tree.grow([(14, 17), (16, 18)])
    except AttributeError, IndexError, RuntimeError, TypeError, ValueError:
        return False
    for branch in trees[0].logits:
        tokens = torch.tensor([[*trunk, *branch]])
        with torch.inference_mode():
            alone = graph.model(input_ids=tokens, use_cache=False).logits[0, -1]
        if not all(np.allclose(tree.logits[branch], alone.numpy(), atol=2e-3) for tree in trees):
            return False
    return True
