"""Typing, as a person types."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.events import Translated, Withdrawn
from taf_engine.live.inputs.draft import Draft
from tests.support.scripted import Record, heard_words, of


def typed(*texts):
    record = Record()
    draft = Draft(record.engine)
    for text in texts:
        draft.update(text)
    return record


def keys(text):
    return [text[:end] for end in range(1, len(text) + 1)]


def standing(record):
    withdrawn = {event.sentence for event in of(Withdrawn, record)}
    return [event.text for event in of(Translated, record) if event.sentence not in withdrawn]


def test_a_word_counts_once_it_is_finished():
    assert heard_words(typed(*keys("we like te"))) == ["we", "like"]


def test_correcting_an_unfinished_word_withdraws_nothing():
    record = typed("we lk", "we l", "we like ")
    assert (record.committed, of(Withdrawn, record)) == ("WE LIKE", [])


def test_deleting_only_the_space_withdraws_nothing():
    assert not of(Withdrawn, typed("we like ", "we like", "we like tea. ", "we like tea."))


def test_enter_ends_a_sentence():
    assert typed(*keys("we like tea\n")).translations == ["WE LIKE TEA"]


def test_a_paste_gives_each_of_its_sentences():
    assert typed("One here. Two there.\nThree ").translations == ["ONE HERE.", "TWO THERE."]


def test_editing_a_finished_word_restarts_the_sentence_under_a_new_number():
    record = typed("we like ", "we hate ", "we hate tea\n")
    assert of(Withdrawn, record) == [Withdrawn(0)]
    assert of(Translated, record) == [Translated(1, "de", "WE HATE TEA")]


def test_editing_an_earlier_sentence_leaves_the_others_alone():
    record = typed("One here. Two there. ", "One gone. Two there. ")
    assert of(Withdrawn, record) == [Withdrawn(0)]
    assert record.translations == ["ONE HERE.", "TWO THERE.", "ONE GONE."]


@given(st.lists(st.text("ab .\n", max_size=12), min_size=1, max_size=6))
def test_after_any_edits_the_captions_are_those_of_the_final_text(texts):
    final = texts[-1] + "\n"
    assert sorted(standing(typed(*texts, final))) == sorted(standing(typed(final)))


@pytest.mark.parametrize(
    ("text", "number", "rest"),
    [
        ("One here. Two there. ", 0, "Two there. "),
        ("One here. Two there. Thr", 1, "One here.\nThr"),
        ("Same. Same. Other.\n", 1, "Same.\nOther.\n"),
        ("One here.\nwe like te", 1, "One here.\nte"),
        ("One here. ", 7, "One here. "),
        ("One here.\nwe like te", None, "te"),
    ],
)
def test_a_sentence_that_was_sent_is_taken_out_of_the_text(text, number, rest):
    draft = Draft(Record().engine)
    draft.update(text)
    assert draft.without(text, number) == rest


@given(st.text("ab .\n", max_size=16), st.integers(0, 3))
def test_a_withdrawal_sends_nothing_anew_and_takes_no_other_sentence(text, number):
    record = Record()
    draft = Draft(record.engine)
    draft.update(text + "\n")
    before = record.translations
    rest = draft.without(text + "\n", number)
    draft.withdraw(number)
    draft.update(rest)
    assert record.translations == before
    assert standing(record) == before[:number] + before[number + 1 :]
