"""Speech recognisers.

Each family has two files, named for its `model_type`. `NAME.py` has `open_recogniser`, which gives
a `protocols.Recogniser`. `NAME_graphs.py` has `load`, which gives its tensor programs. They are
apart so that a run on a CPU never imports torch, and are imported only when a run has speech.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from taf_engine.models.runtimes.runner import Runner
from taf_engine.protocols import Recogniser


@dataclass(frozen=True)
class Family:
    name: str
    precision: Literal["float16", "float32"]
    """On a GPU."""
    finds_language: bool = False


FAMILIES = {
    "parakeet_tdt": Family("Parakeet TDT", "float32"),
    "whisper": Family("Whisper", "float16", finds_language=True),
}


def open_recogniser(
    folder: Path, runners: Mapping[str, Runner], language: str, on_gpu: bool
) -> Recogniser:
    recogniser: Recogniser = _file(folder).open_recogniser(folder, runners, language, on_gpu)
    return recogniser


def load_graphs(source: Path, dtype: Any) -> dict[str, Any]:
    return dict(_file(source, "_graphs").load(source, dtype))


def _file(folder: Path, ending: str = "") -> ModuleType:
    model_type = json.loads((folder / "config.json").read_bytes())["model_type"]
    if model_type not in FAMILIES:
        raise ValueError(f"{model_type!r} is no recogniser")
    return import_module(f"{__name__}.{model_type}{ending}")
