"""Which models to try for a run, and which pairs a translator covers."""

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from taf_engine.errors import TafError
from taf_engine.languages import LANGUAGES, language
from taf_engine.options import Options


def candidates(role: str, options: Options, machine: str) -> list[str]:
    """The catalogue's models for a role ("asr", "lm" or "mt") on a "cpu" or "gpu" machine, best first."""
    pair = f"{options.source}-{options.target}"
    names = [
        entry["id"].format(pair=pair)
        for entry in _entries()[role]
        if machine in entry.get("machines", [machine])
        and options.source in entry.get("languages", [options.source])
        and pair in entry.get("pairs", [pair])
    ]
    if not names:
        raise TafError(f"No catalogue model translates {_pair_name(options)}. Name one that does with --mt.")
    return names


def check_pair(name: str, options: Options) -> None:
    """Refuse a catalogue translator for a pair that it does not cover, before it is downloaded."""
    covered = [pair for entry in _entries()["mt"] for pair in entry["pairs"] if entry["id"].format(pair=pair) == name]
    if covered and f"{options.source}-{options.target}" not in covered:
        raise _unsupported(name, options)


def task_for(name: str, folder: Path, options: Options) -> str:
    """The text before each source that selects the pair, by the model's own files."""
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] == "t5":
        tasks = t5_tasks(config)
        # The original T5 knows only the pairs in its config. Flan-T5, which is gated, follows instructions.
        if (
            tasks
            and (options.source, options.target) not in tasks
            and "gated" not in config.get("feed_forward_proj", "")
        ):
            raise _unsupported(name, options)
        return tasks.get((options.source, options.target), f"translate {_pair_name(options)}:")
    tokenizer = json.loads((folder / "tokenizer_config.json").read_bytes())
    for own, wanted in ((tokenizer.get("source_lang"), options.source), (tokenizer.get("target_lang"), options.target)):
        if own in LANGUAGES and own != wanted:
            raise _unsupported(name, options)
    # A Marian model with several targets picks one at random unless it is given that target's tag.
    tags = {piece for piece in json.loads((folder / "vocab.json").read_bytes()) if piece.startswith(">>")}
    wanted_tags = tags & {f">>{options.target}<<", f">>{language(options.target).long_code}<<"}
    if tags and not wanted_tags and tokenizer.get("target_lang") != options.target:
        raise _unsupported(name, options)
    return min(wanted_tags, default="")


def t5_tasks(config: dict[str, Any]) -> dict[tuple[str, str], str]:
    tasks = config.get("task_specific_params") or {}
    return {(key[12:14], key[-2:]): task["prefix"].strip() for key, task in tasks.items() if key[:12] == "translation_"}


def _unsupported(name: str, options: Options) -> TafError:
    return TafError(f"The model {name} does not translate {_pair_name(options)}.")


def _pair_name(options: Options) -> str:
    return f"{language(options.source).name} to {language(options.target).name}"


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
