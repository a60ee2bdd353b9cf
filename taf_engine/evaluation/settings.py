"""Options written as text, as in "policy=taf futures=4,8 threshold=0.75,1"."""

import shlex
from dataclasses import dataclass, fields, replace
from itertools import product
from math import prod
from typing import Any

from taf_engine.errors import TafError
from taf_engine.options import Options, flag

MAX_RUNS = 200


@dataclass(frozen=True)
class Point:
    curve: str
    """The settings that it shares with the others on its curve."""
    name: str
    options: Options


def points(text: str, base: Options) -> list[Point]:
    """Every combination of the values. The last setting that has several runs along a curve."""
    try:
        settings = [_values(setting) for setting in shlex.split(text)]
    except ValueError as error:
        raise TafError(f"Cannot read the settings {text!r}: {error}.") from error
    if prod(map(len, settings)) > MAX_RUNS:
        raise TafError(f"The settings {text!r} make more runs than the limit of {MAX_RUNS}.")
    along = max((index for index, values in enumerate(settings) if len(values) > 1), default=None)
    return [
        Point(
            " ".join(written for index, (written, _, _) in enumerate(chosen) if index != along)
            or text,
            " ".join(written for written, _, _ in chosen) or "default",
            replace(base, **{name: value for _, name, value in chosen}),
        )
        for chosen in product(*settings)
    ]


def _values(setting: str) -> list[tuple[str, str, Any]]:
    key, _, values = setting.partition("=")
    option = next((option for option in fields(Options) if flag(option) == f"--{key}"), None)
    if not option or not values:
        raise TafError(
            f"{setting!r} is no setting. Write an option without its dashes, as in threshold=0.8,0.9."
        )
    return [
        (f"{key}={value}", option.name, type(getattr(Options, option.name))(value))
        for value in values.split(",")
    ]
