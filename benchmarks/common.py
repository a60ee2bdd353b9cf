"""What the benchmarks share: their command lines, the `taf` command, and test sets."""

import argparse
import sysconfig
from pathlib import Path
from typing import Any

from taf_engine.models.store import downloads  # noqa: F401, for its limit on the hub's timeout

TAF = str(Path(sysconfig.get_path("scripts")) / "taf")
OPTIONS = {
    "--from": "source",
    "--to": "target",
    "--asr": "asr",
    "--lm": "lm",
    "--mt": "mt",
    "--policy": "policy",
}
"""The options of `taf` that a benchmark passes on, with their names in the library."""


def command_line(usage: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    for flag, name in OPTIONS.items():
        parser.add_argument(flag, dest=name, help="as for taf")


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """As keywords for `Options`."""
    values = {name: getattr(arguments, name) for name in OPTIONS.values()}
    return {name: value for name, value in values.items() if value}


def given_flags(arguments: argparse.Namespace) -> list[str]:
    """As arguments for `taf`."""
    given = given_options(arguments)
    return [f"{flag}={given[name]}" for flag, name in OPTIONS.items() if name in given]


def read_test_set(path: Path) -> list[list[str]]:
    """The document id, the source and the reference of each line. There must be no header."""
    lines = path.read_text("utf-8-sig").split("\n")
    return [line.split("\t") for line in lines if line.strip()]
