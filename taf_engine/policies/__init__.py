"""Policies decide how much of an open sentence's translation is safe to commit.

A policy is a generator. It yields the words to commit, then None, then the words that it would
bet on next. It decodes only as far as it is asked, which is what lets a step stop early.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from taf_engine.options import VOTES, Options
from taf_engine.policies.alignatt import alignatt
from taf_engine.policies.anchored import anchored_vote
from taf_engine.policies.hold_n import hold_n
from taf_engine.policies.local_agreement import local_agreement
from taf_engine.policies.ralcp import ralcp
from taf_engine.policies.step import Policy
from taf_engine.policies.taf import paper_vote
from taf_engine.policies.wait_k import wait_k
from taf_engine.translation.futures import Future

BY_NAME: dict[str, Policy] = {
    "anchored": anchored_vote,
    "taf": paper_vote,
    "ralcp": ralcp,
    "wait-k": wait_k,
    "local-agreement": local_agreement,
    "hold-n": hold_n,
    "alignatt": alignatt,
}


def rows(options: Options, futures: Sequence[Future]) -> list[Future]:
    """What to translate after the heard words."""
    if not (futures and options.votes):
        return [Future("")]
    return [*futures, Future("", count=0)] if options.policy == "hold-n" else list(futures)


def is_due(options: Options, before: int, now: int) -> bool:
    """Whether the policy could write, now that the sentence has grown from `before` words to `now`."""
    if options.policy == "local-agreement":
        return now // options.segment > before // options.segment
    return (
        now > before
        and options.policy != "sentence"
        and (options.policy != "wait-k" or now >= options.wait)
    )


@lru_cache(maxsize=64)
def workable(options: Options, samples: int, anchored: bool) -> Options:
    """The options, or a safe stand-in where a vote lacks futures or the translator lacks an anchor."""
    if options.policy not in VOTES:
        return options
    if samples < 2:
        return replace(options, policy="alignatt" if anchored else "local-agreement", futures=0)
    return (
        replace(options, policy="taf", threshold=1.0)
        if options.policy == "anchored" and not anchored
        else options
    )
