import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.events import Heard
from taf_engine.protocols import Models
from taf_engine.text import sentences
from taf_engine.text.languages import language
from taf_engine.transcripts.read.plain import passages
from tests.support.scripted import Record, of


def split(text, code="en"):
    ended, rest = sentences.split(text.split(), language(code))
    return [" ".join(words) for words in (*ended, rest)]


@pytest.mark.parametrize(
    "marked",
    [
        "It works.|",
        "Really?|Yes!|Then",
        "Ask Dr. Lee and Mrs. Ng now.|",
        "Use fruit, e.g. Apples.|",
        "It is 3.5 metres.|",
        "The U.S. economy grew.|",
        "We work on ST.|Use it in St. Louis.|",
        "J. K. Rowling wrote it.|",
        'He said "stop."|We did.|',
        '"Why?" she asked.|',
        "Pens, ink, etc. and paper.|",
        "Well... maybe not.|",
    ],
)
def test_sentence_ends_are_found_without_waiting_where_they_are_certain(marked):
    assert split(marked.replace("|", " ")) == marked.split("|")


def test_a_german_ordinal_ends_no_sentence():
    assert split("Am 3. Oktober ist frei.", "de") == ["Am 3. Oktober ist frei.", ""]
    assert split("Im 19. Jahrhundert war sie 19. Dann", "de") == [
        "Im 19. Jahrhundert war sie 19.",
        "Dann",
    ]


def test_a_run_on_is_cut_at_a_comma_or_a_conjunction_or_else_at_the_limit():
    text = "on and " * 19 + "on " * 6 + "again, " + "on " * 42 + "because " + "on " * 69
    assert [len(part.split()) for part in split(text)] == [45, 42, 60, 10]


@given(
    st.lists(
        st.lists(
            st.sampled_from(["we", "Go", "home.", "U.S.", "I.", "Dr.", "so...", "10."]), max_size=4
        )
    )
)
def test_the_sentences_are_the_same_however_the_words_arrive(blocks):
    whole, pieces = Record(Models(), target="en"), Record(Models(), target="en")
    whole.engine.read(" ".join(word for block in blocks for word in block))
    for block in blocks:
        pieces.engine.read(" ".join(block))
    assert whole.translations == pieces.translations
    assert [word for event in of(Heard, pieces) for word in event.text.split()] == sum(blocks, [])  # noqa: RUF017


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A line that was wrapped in the\nmiddle of it.",
            ["A line that was wrapped in the middle of it."],
        ),
        ("Title\nThe first line of text is here.", ["Title", "The first line of text is here."]),
        ("no stops here\nnor here", ["no stops here", "nor here"]),
        ("One\r\n\r\n\r\nTwo", ["One", "Two"]),
    ],
)
def test_a_line_break_ends_a_sentence_unless_the_line_was_wrapped(text, expected):
    assert [" ".join(words) for words in passages(text)] == expected
