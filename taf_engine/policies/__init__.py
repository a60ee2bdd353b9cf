"""Policies decide how much of an open sentence's translation is safe to commit.

Each name in `options.POLICIES` has a file here, which holds its `POLICY`. The default vote is in
`anchored.py`, and the paper's in `taf.py`.
"""

from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module

from taf_engine.options import Options
from taf_engine.policies.policy import Policy

FEWEST_FUTURES = 2
"""One alone would always win."""


@cache
def named(name: str) -> Policy:
    policy: Policy = import_module(f"{__name__}.{name.replace('-', '_')}").POLICY
    return policy


def uses_futures(options: Options) -> bool:
    wanted = options.translates and named(options.policy).futures != "unused"
    return wanted and options.futures >= FEWEST_FUTURES


def lacks_futures(options: Options, futures: int) -> bool:
    return named(options.policy).futures == "needed" and futures < FEWEST_FUTURES


@lru_cache(maxsize=64)
def with_fallback(options: Options, futures: int, has_anchor: bool) -> Options:
    """The options, or a safe stand-in where their policy lacks something that it needs."""
    if lacks_futures(options, futures):
        return replace(options, policy="alignatt" if has_anchor else "local-agreement", futures=0)
    if named(options.policy).anchored and not has_anchor:
        return replace(options, policy="taf", threshold=1.0)
    return options
