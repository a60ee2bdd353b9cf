"""From Whisper's tokens, which are runs of bytes, to words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.models.recognisers.whisper import spans
from taf_engine.text.words import words_of


def words(tokens, before=""):
    def decode(indices):
        return b"".join(tokens[index] for index in indices).decode(errors="replace")

    return list(spans(range(len(tokens)), decode, before))


def test_characters_may_share_a_token_or_take_several():
    halves = ["广".encode()[:2], "广".encode()[2:]]
    tokens = ["我们".encode(), *halves, "。".encode(), b" G", b"PU", halves[0]]
    assert words(tokens) == [("我", 0, 1), ("们", 0, 1), ("广。", 1, 4), ("GPU", 4, 6)]


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ("walk", "ing on", ["on"]),
        ("walk", " on", ["on"]),
        ("天", "气", ["气"]),
        ("好", "。走", ["走"]),
        ("GPU", "很", ["很"]),
    ],
)
def test_what_lengthens_a_forced_word_is_left_out(before, text, expected):
    assert [word for word, _, _ in words([letter.encode() for letter in text], before)] == expected


@given(st.text("我𠮷かー。「 aé,", max_size=20), st.integers(1, 7), st.integers(0, 3))
def test_however_the_bytes_are_cut_the_words_are_those_of_the_whole_characters(text, size, lost):
    data = text.encode()[: -lost or None]
    found = words([data[start : start + size] for start in range(0, len(data), size)])
    assert [word for word, _, _ in found] == words_of(data.decode(errors="ignore"))
    assert all(start < end for _, start, end in found)
