"""Known ways in which live translation goes wrong, provoked with scripted models."""

import pytest

from taf_engine.options import POLICIES
from taf_engine.text import numbers
from tests.support.scripted import Record, scripted_models

VOTES = ["anchored", "taf"]


@pytest.mark.parametrize("policy", POLICIES)
def test_an_unstable_tail_is_never_translated_as_heard(policy):
    record = Record(policy=policy)
    record.engine.read("the plan is", tail="very good indeed")
    assert "VERY" not in record.committed
    record.engine.read("not good.")
    assert record.translations == ["THE PLAN IS NOT GOOD."]


@pytest.mark.parametrize("policy", VOTES)
@pytest.mark.parametrize("number", ["500", "fünfhundert"])
def test_a_number_that_all_futures_predict_is_not_committed(policy, number):
    # The number stands first, where it attends to a heard word, so only the guard can stop it.
    def translate(source):
        return f"{number} kostet es" if "500" in source else "Es kostet 20"

    record = Record(scripted_models(translate, lambda _: [" 500 euros"]), policy=policy).say(
        "it costs"
    )
    assert record.committed == ""
    assert record.say("20", last=True).translations == ["Es kostet 20"]


@pytest.mark.parametrize("policy", VOTES)
def test_twenty_does_not_become_a_year(policy):
    def translate(source):
        return source.upper().replace("20 25", "2025")

    models = scripted_models(translate, lambda _: [" 25 at last"])
    record = Record(models, policy=policy, threshold=0.5).say("we need 20")
    assert record.committed == "WE NEED"
    record.say("chairs.")
    assert record.translations == ["WE NEED 20 CHAIRS."]


@pytest.mark.parametrize(
    ("source", "faithful", "changed"),
    [
        ("It grew 3.5 percent", "3,5 Prozent", "35 Prozent"),
        ("in 1998", "im Jahr 1998", "im Jahr 1989"),
        ("It costs $1,299.99", "1.299,99 $", "1.299,90 $"),
        ("10,000 people", "10 000 Menschen", "1000 Menschen"),
        ("twenty-five years", "25 Jahre", "52 Jahre"),
        ("nineteen eighty-four", "1984", "1948"),
        ("at 3 p.m.", "um 15 Uhr", "um 16 Uhr"),
        ("the 1970s", "die 70er", "die 80er"),
        ("two million", "2 Millionen", "3 Millionen"),
    ],
)
def test_numbers_may_change_their_spelling_but_not_their_value(source, faithful, changed):
    said = numbers.said_in(source, "en")
    assert all(numbers.all_said(faithful[:end], said, growing=True) for end in range(len(faithful)))
    assert numbers.all_said(faithful, said)
    assert not numbers.all_said(changed, said)


@pytest.mark.parametrize("count", range(1, 6))
@pytest.mark.parametrize("pasted", [False, True])
def test_no_sentence_is_dropped_by_a_translator_that_stops_after_one(count, pasted):
    sentences = [
        "Dr. Lee is here.",
        "It grew 3.5 times!",
        "Use fruit, e.g. Apples.",
        "Why not?",
        "We stop.",
    ][:count]

    def first_only(source):
        return next((each for each in sentences if source.startswith(each)), source).upper()

    record = Record(scripted_models(first_only))
    (record.engine.read if pasted else record.say)(" ".join(sentences))
    assert record.translations == [each.upper() for each in sentences]


@pytest.mark.parametrize("text", ["", " ", "-", "...", "?!", "🙂", "42", "— —"])
def test_text_with_no_letters_never_reaches_the_translator(text):
    record = Record(scripted_models(lambda _: "An invented sentence.")).say(text, last=True)
    assert record.committed == text.strip()
    assert record.models.translators["de"].sources == []


@pytest.mark.parametrize("length", range(1, 9))
@pytest.mark.parametrize("policy", POLICIES)
def test_a_translators_loop_is_cut(length, policy):
    phrase = "".join(f"{letter} " for letter in "abcdefgh"[:length])
    models = scripted_models(lambda _: (phrase * 40).strip())
    (translation,) = (
        Record(models, policy=policy).say("this is a long and plain sentence.").translations
    )
    assert translation.startswith(phrase.strip())
    assert (phrase * 3).strip() not in translation


@pytest.mark.parametrize("length", range(1, 9))
def test_a_futures_loop_is_cut(length):
    phrase = "".join(f" {letter}" for letter in "abcdefgh"[:length])
    models = scripted_models(futures=lambda _: [phrase * 9])
    Record(models).say("we")
    assert models.translators["de"].sources == [f"we{phrase * 3}"[:-2], "we"]


@pytest.mark.parametrize("policy", POLICIES)
def test_a_speakers_own_repeats_survive(policy):
    assert Record(policy=policy).say("No, no, no, stop.").translations == ["NO, NO, NO, STOP."]


def test_a_translation_cannot_run_away():
    endless = " ".join(first + second for first in "abcdefgh" for second in "abcdefgh")
    (translation,) = (
        Record(scripted_models(lambda _: endless), policy="taf").say("Good day.").translations
    )
    source_tokens = 2 * 8
    assert len(translation.replace(" ", "")) == 1.5 * source_tokens + 20


@pytest.mark.parametrize(
    ("source", "written", "shown"),
    [
        ("Austria", "\ufffdsterreich", "Österreich"),
        ("a change", "eine \ufffdnderung", "eine Änderung"),
        ("Dvořák", "Dvorak", "Dvořák"),
        ("María and Marianne", "Maria und Marianne", "María und Marianne"),
        ("Muñoz said", "Munoz sagte", "Muñoz sagte"),
        ("good 🙂", "gut \ufffd", "gut 🙂"),
        ("strange", "selt\ufffdam", "seltam"),
        ("N", "\ufffd", "N"),
    ],
)
def test_a_letter_outside_the_vocabulary_is_restored_or_left_out(source, written, shown):
    assert Record(scripted_models(lambda _: written), policy="sentence").say(
        source, last=True
    ).translations == [shown]


def test_only_a_french_sentences_first_letter_can_be_a_lone_capital():
    models = scripted_models(lambda _: "\ufffd Paris le signe \ufffd est rare")
    record = Record(models, policy="sentence", target="fr").say("In Paris it is rare", last=True)
    assert record.translations == ["À Paris le signe est rare"]


def test_a_measure_with_a_thousands_mark_reaches_the_translator():
    record = Record(scripted_models(lambda source: source.replace(",", ".")), policy="sentence")
    assert record.say("2,500 km.", last=True).translations == ["2.500 km."]
