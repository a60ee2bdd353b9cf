"""Passes that differ from the stable words, as Parakeet's do."""

import pytest

from taf_engine.protocols import SpokenWord
from taf_engine.speech import seam
from taf_engine.text.languages import LANGUAGES


def timed(text, start_s=0.0, word_s=0.3, probability=1):
    return [
        SpokenWord(word, start_s + word_s * (n + 1), probability, start_s + word_s * n)
        for n, word in enumerate(text.split())
    ]


@pytest.mark.parametrize(
    ("stable", "heard", "new"),
    [
        ("we get the", "we get the state-of-the-art model", "state-of-the-art model"),
        ("we move to", "we move to end-to-end models", "end-to-end models"),
        ("sales grew in Q", "sales grew in Q3 again", "3 again"),
        ("they sell the 4 K", "they sell the 4K screen", "screen"),
        ("she left the town in", "she left the town. So in May", "May"),
        ("it was built in 1907", "it was built in nineteen oh seven. Then", "Then"),
        ("it was built in 1907", "it was built in nineteen oh seven and sold", "and sold"),
        ("we counted", "we counted 35 birds", "35 birds"),
    ],
)
def test_only_what_was_not_stable_is_new(stable, heard, new):
    _, found = seam.split_at_seam(timed(heard, word_s=0.26), timed(stable), LANGUAGES["en"])
    assert " ".join(word.text for word in found) == new


@pytest.mark.parametrize("new", [[], timed("Then we", 3.0)])
def test_words_that_one_pass_skips_are_kept_from_the_pass_before(new):
    tail = timed("nineteen sixty two.", 1.0)
    assert seam.skipped(tail, new) == tail


@pytest.mark.parametrize(
    ("tail", "new"),
    [
        (timed("so we", 1.0), timed("show me", 1.4)),
        (timed("so we", 1.0), timed("we go", 1.9)),
        (timed("the first time", 1.0, probability=0.4), []),
        (timed("Right.", 1.0), []),
    ],
)
def test_words_that_changed_or_moved_or_were_a_guess_are_not_kept(tail, new):
    assert seam.skipped(tail, new) == []
