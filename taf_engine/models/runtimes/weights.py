"""Loading a folder's weights into transformers' modules. No code from the folder is ever run."""

from pathlib import Path
from typing import Any

import transformers
from torch import Tensor

from taf_engine.models.runtimes.pickles import read_pickle
from taf_engine.models.runtimes.weight_files import PICKLES, SAFETENSORS


def pretrained(kind: Any, folder: Path, **settings: Any) -> Any:
    """As `kind.from_pretrained`, for one of transformers' automatic classes."""
    transformers.logging.disable_progress_bar()
    settings["use_kernels"] = False  # or transformers fetches code for a GPU from the hub
    if any(folder.glob(SAFETENSORS)):
        return kind.from_pretrained(
            folder, trust_remote_code=False, use_safetensors=True, **settings
        )
    tensors: dict[str, Tensor] = {}
    for shard in sorted(folder.glob(PICKLES)):
        tensors |= read_pickle(shard)
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if (folder / "generation_config.json").exists():
        settings["generation_config"] = transformers.GenerationConfig.from_pretrained(folder)
    # Only a model's own class takes tensors in place of a folder.
    model_class = kind._model_mapping[type(config)]
    return model_class.from_pretrained(None, config=config, state_dict=tensors, **settings)
