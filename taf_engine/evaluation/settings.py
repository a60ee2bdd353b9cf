"""Options written as text, as in "policy=taf futures=4,8 threshold=0.75,1"."""

import shlex
from dataclasses import dataclass, fields, replace
from itertools import product
from math import prod
from typing import Any, NamedTuple

from taf_engine.errors import TafError
from taf_engine.options import Options, flag

MAX_RUNS = 200


@dataclass(frozen=True)
class Point:
    curve: str
    """The settings that it shares with the others on its curve."""
    name: str
    options: Options


class _Value(NamedTuple):
    written: str
    """As in "top-k=10"."""
    option: str
    value: Any


def points(text: str, base: Options) -> list[Point]:
    """Every combination of the values. The last setting that has several runs along a curve."""
    try:
        settings = [_values(setting) for setting in shlex.split(text)]
    except ValueError as error:
        raise TafError(f"Cannot read the settings {text!r}: {error}.") from error
    if prod(map(len, settings)) > MAX_RUNS:
        raise TafError(f"The settings {text!r} make more runs than the limit of {MAX_RUNS}.")
    along = max((index for index, values in enumerate(settings) if len(values) > 1), default=None)
    found = []
    for chosen in product(*settings):
        curve = " ".join(each.written for index, each in enumerate(chosen) if index != along)
        name = " ".join(each.written for each in chosen)
        options = replace(base, **{each.option: each.value for each in chosen})
        found.append(Point(curve or text, name or "default", options))
    return found


def _values(setting: str) -> list[_Value]:
    key, _, values = setting.partition("=")
    option = next((option for option in fields(Options) if flag(option) == f"--{key}"), None)
    if not option or not values:
        raise TafError(
            f"{setting!r} is no setting. "
            "Write an option without its dashes, as in threshold=0.8,0.9."
        )
    convert = type(getattr(Options, option.name))
    return [_Value(f"{key}={value}", option.name, convert(value)) for value in values.split(",")]
