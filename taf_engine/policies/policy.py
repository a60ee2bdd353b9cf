"""What a policy does, and what it needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from taf_engine.options import Options
from taf_engine.policies.step import Step, Word


def _after_each_word(options: Options, before: int, now: int) -> bool:
    return now > before


@dataclass(frozen=True, kw_only=True)
class Policy:
    decide: Callable[[Step], Iterator[Word | None]] | None
    """A generator. It yields the words to commit, then None, then the words that it would bet on.

    It decodes only as far as it is asked, which is what lets a step stop early. A policy without
    one commits nothing while the sentence is open.
    """
    futures: Literal["needed", "optional", "unused"]
    anchored: bool = False
    """Whether it commits only what rests on heard words, which needs a translator with an anchor.

    Its futures may then start with a recogniser's tail, and end where the sentence does.
    """
    heard_alone: bool = False
    """Whether the heard words are translated alone too, in a last row that has no vote."""
    is_due: Callable[[Options, int, int], bool] = _after_each_word
    """Whether it could write, given the number of words before a step and after it."""
    sweeps: tuple[str, ...] = ("",)
    """The settings of each of its curves in a sweep of all policies."""
