"""Which models to try for a run, and what is known about each.

`catalogue.toml` explains the fields.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.models.recognisers import FAMILIES
from taf_engine.models.translators.prompts import unsupported
from taf_engine.options import Options
from taf_engine.text.languages import AUTO, language

PURPOSES = {"asr": "speech", "lm": "futures", "mt": "translation"}


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: str
    role: str
    licence: str
    parameters_m: int
    download_mb: int
    model_type: str = ""
    products_m: int = 0
    machines: Sequence[str] = ("cpu", "gpu")
    languages: Sequence[str] = ()
    pairs: Sequence[str] = ()
    tries_others: bool = False
    non_commercial: bool = False

    def suits(self, source: str, target: str) -> bool:
        if self.pairs:
            return any(pair[3:] == target and source in (pair[:2], AUTO) for pair in self.pairs)
        if self.role == "asr" and source == AUTO:
            return FAMILIES[self.model_type].finds_language
        needed = {source, target} if self.role == "mt" else {source}
        return not self.languages or needed - {AUTO} <= set(self.languages)


@cache
def entries() -> tuple[Entry, ...]:
    """One for each model, best first within each role."""
    tables = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
    found = []
    for role in tables:
        for table in tables[role]:
            entry = Entry(role=role, **table)
            if "{pair}" not in entry.id:
                found.append(entry)
                continue
            for pair in entry.pairs:
                found.append(replace(entry, id=entry.id.format(pair=pair), pairs=[pair]))
    return tuple(found)


def find(name: str) -> Entry | None:
    return next((entry for entry in entries() if entry.id == name), None)


def candidates(role: str, options: Options, machine: str) -> list[str]:
    """The models for a role ("asr", "lm" or "mt") on a "cpu" or "gpu" machine, best first."""
    return [
        entry.id
        for entry in entries()
        if entry.role == role
        and machine in entry.machines
        and entry.suits(options.source, options.target)
        and not entry.non_commercial
    ]


def check_named(role: str, name: str, options: Options, emit: Emit) -> None:
    """Before a named model is downloaded: refuse a pair that it lacks, and give any warnings."""
    entry = find(name)
    if not entry:
        return
    if entry.role == role and not entry.suits(options.source, options.target):
        if role == "lm":
            spoken = language(options.source).name
            warning = f"{name} was not made for {spoken}, so its futures will be poor."
            emit(Notice(f"{warning} Leave --lm out for a better."))
        elif role == "asr":
            raise TafError(f"The model {name} {shortcoming(options.source)}.")
        elif not entry.tries_others:
            raise unsupported(name, options)
    warn_of_licence(name, emit)


def shortcoming(source: str) -> str:
    """Of a recogniser that does not suit a spoken language."""
    if source == AUTO:
        return "cannot tell which language is spoken"
    return f"does not know {language(source).name}"


def warn_of_licence(name: str, emit: Emit) -> None:
    entry = find(name)
    if entry and entry.non_commercial:
        emit(Notice(f"{name} is for non-commercial use only ({entry.licence})."))
