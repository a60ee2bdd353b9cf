"""Spotting a phrase that a model says over and over."""

from collections.abc import Sequence

from taf_engine.text.words import is_unspaced

LONGEST_PHRASE = 8
"""In words, or in pairs of Chinese or Japanese characters."""


def plain(word: str) -> str:
    """A word without its case and punctuation, unless it is nothing else."""
    return "".join(filter(str.isalnum, word.lower())) or word


def repeats_at_end(words: Sequence[str]) -> int:
    """How many times in a row the closing phrase stands, at whichever length gives most."""
    return max(_times_by_length(words).values(), default=1)


def loop_length(words: Sequence[str]) -> int:
    """The length of a closing phrase that stands more often than a speaker would say it, or 0.

    A speaker may say "no, no, no", but seldom a longer phrase more than twice.
    """
    for length, times in _times_by_length(words).items():
        if times > (3 if length < 3 else 2):
            return length
    return 0


def beyond_repeats(words: Sequence[str], allowed: int) -> int:
    """How many of the last words begin a phrase again that already stands `allowed` times."""
    for count in range(1, LONGEST_PHRASE):
        before, again = words[:-count], [plain(word) for word in words[-count:]]
        for length, times in _times_by_length(before).items():
            if times >= allowed and [plain(word) for word in before[-length:][:count]] == again:
                return count
    return 0


def most_repeats(words: Sequence[str]) -> int:
    return max((repeats_at_end(words[:end]) for end in range(1, len(words) + 1)), default=1)


def before_loop(words: Sequence[str], allowed: int, earlier: Sequence[str] = ()) -> list[str]:
    """`words` up to where a phrase would stand more than `allowed` times in a row."""
    kept = list(earlier)
    for word in words:
        if repeats_at_end([*kept, word]) > allowed:
            break
        kept.append(word)
    return kept[len(earlier) :]


def _times_by_length(words: Sequence[str]) -> dict[int, int]:
    """For each length of the closing phrase, how many times in a row it stands."""
    longest = LONGEST_PHRASE * (2 if words and is_unspaced(words[-1]) else 1)
    last = [plain(word) for word in words[-8 * longest :]]
    times = {}
    for length in range(1, min(longest, len(last) // 2) + 1):
        phrase = last[-length:]
        count = 1
        while last[-length * (count + 1) : -length * count] == phrase:
            count += 1
        times[length] = count
    return times
