"""Branch prediction.

A guess saves time and may show as pending text, but never changes what is committed.
"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.events import Pending, PendingWord
from taf_engine.options import POLICIES
from tests.support.scripted import Record, of, scripted_models

VOCABULARY = st.sampled_from(["we", "saw", "cats,", "Home", "now."])


def guessing(guesses, preview=0, **options):
    record = Record(preview=preview, **options)
    record.models.language_model.guesses = guesses
    return record


@given(st.lists(st.tuples(VOCABULARY, VOCABULARY), max_size=7), st.sampled_from(list(POLICIES)))
def test_all_but_pending_text_is_the_same_with_guesses_as_without(pairs, policy):
    plain, guessed = (Record(preview=1, policy=policy, beams=1) for _ in range(2))
    for guess, word in pairs:
        guessed.models.language_model.likeliest = lambda *_, guess=guess: (guess, 0.9)
        guessed.engine.predict()
        plain.say(word)
        guessed.say(word)
    assert [each for each in guessed if not isinstance(each, Pending)] == [
        each for each in plain if not isinstance(each, Pending)
    ]


@pytest.mark.parametrize(("word", "expected"), [("like", "WE LIKE"), ("agree.", "WE AGREE.")])
def test_a_word_that_was_guessed_needs_no_model(word, expected):
    record = guessing({"we": (word, 0.5)}).say("we")
    assert record.engine.predict().word == word
    assert record.committed == "WE"
    work = (record.models.translators["de"].passes, len(record.models.language_model.calls))
    assert record.say(word).committed == expected
    assert (record.models.translators["de"].passes, len(record.models.language_model.calls)) == work


def test_a_guess_shows_as_pending_text_until_another_word_comes():
    record = guessing({"we": ("like", 0.5)}, preview=1).say("we")
    record.engine.predict()
    assert record[-1].words[0] == PendingWord(" LIKE", 0.5)
    shown = len(record)
    assert record.say("hate").committed == "WE HATE"
    assert record[shown] == Pending(0, "de", ())
    assert "LIKE" not in str(record[shown:])


@pytest.mark.parametrize(("threshold", "guesses"), [(0.3, True), (0.31, False), (1, False)])
def test_only_a_likely_word_is_guessed(threshold, guesses):
    record = guessing({"we": ("like", 0.3)}, guess_threshold=threshold).say("we")
    assert bool(record.engine.predict()) == guesses


def test_a_real_word_waits_for_one_pass_at_most():
    record = guessing({"we": ("congratulate", 0.9)}).say("we")
    translator = record.models.translators["de"]
    arrival = translator.passes + 3
    assert record.engine.predict(lambda: translator.passes >= arrival) is None
    assert translator.passes == arrival
    assert record.say("congratulate").committed == "WE CONGRATULATE"


def test_a_guess_does_not_outlive_its_context():
    record = guessing({"we": ("like", 0.9)}).say("A secret. we")
    record.engine.predict()
    record.engine.withdraw(0)
    record.say("like")
    assert record.models.language_model.calls[-1] == ("", "we like")


def test_a_guess_at_a_sentence_that_never_begins_is_withdrawn():
    record = guessing({"": ("Thanks.", 0.9)}, preview=1).say("Hello there.")
    record.engine.predict()
    record.engine.finish()
    assert [len(event.words) for event in of(Pending, record) if event.sentence == 1] == [1, 0]


def test_nothing_is_guessed_while_work_is_being_shed():
    record = guessing({"we": ("like", 0.9)}).say("we")
    record.engine.most_futures = 2
    assert record.engine.predict() is None


def test_every_language_is_ready_on_a_hit():
    record = Record(scripted_models(), target="de,en")
    record.models.language_model.guesses = {"we": ("agree.", 0.9)}
    record.say("we").engine.predict()
    assert record.say("agree.").translations == ["WE AGREE.", "we agree."]
    assert not of(Pending, record)
