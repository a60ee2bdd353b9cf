"""Spotting a phrase that a model says over and over."""

from collections.abc import Sequence

LONGEST_PHRASE = 8


def plain(word: str) -> str:
    """A word without its case and punctuation, unless it is nothing else."""
    return "".join(filter(str.isalnum, word.lower())) or word


def repeats_at_end(words: Sequence[str]) -> int:
    """How many times in a row the closing phrase stands, at whichever length gives most."""
    most = 1
    last = [plain(word) for word in words[-8 * LONGEST_PHRASE :]]
    for length in range(1, min(LONGEST_PHRASE, len(last) // 2) + 1):
        times = 1
        while last[-length * (times + 1) : -length * times] == last[-length:]:
            times += 1
        most = max(most, times)
    return most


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
