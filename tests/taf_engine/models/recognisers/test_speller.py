"""Names from the notes replace only words that sound like them."""

import pytest

from taf_engine.models.recognisers.scripts import foreign_tokens
from taf_engine.models.recognisers.speller import MOST_TRIALS, Speller
from taf_engine.protocols import SpokenWord
from taf_engine.text.languages import LANGUAGES
from taf_engine.text.terms import terms_in
from taf_engine.text.words import joined, words_of

NOTES = "Faster Models for QuickMT\nAnna Dvořák, US Tech\nWe train faster models with attention."


def respelled(text, loss=2.0, terms=None, probability=0.5):
    words = [SpokenWord(word, n + 1, probability) for n, word in enumerate(words_of(text))]
    score = loss if callable(loss) else lambda *_: loss
    return joined(word.text for word in Speller(terms or terms_in(NOTES)).respell(words, score))


def test_a_term_takes_the_place_of_all_the_words_that_it_sounds_like():
    def loss(start, end, text):
        return 2 if (start, end) == (1, 3) else 20

    assert respelled("on quick empty, today", loss) == "on QuickMT, today"


def test_the_notes_give_names_and_long_words():
    assert terms_in(NOTES) == ["QuickMT", "Anna", "Dvořák", "Tech", "faster", "models", "attention"]


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("I am Hanna Vorak.", "I am Anna Dvořák."),
        ("Dvorak's talk ends", "Dvořák's talk ends"),
        ("use quickmt", "use QuickMT"),
        ("Tension helps", "Attention helps"),
        ("good morning", "good morning"),
        ("one model of tech", "one model of tech"),
    ],
)
def test_what_looks_and_sounds_like_a_term_is_spelled_so(heard, expected):
    assert respelled(heard) == expected


def test_what_the_recogniser_does_not_find_likely_stays():
    assert (
        respelled("I am Hanna Vorak, on quick empty", loss=13) == "I am Hanna Vorak, on quick empty"
    )


def test_a_word_that_the_recogniser_is_sure_of_costs_no_trial():
    assert respelled("Hanna Vorak", loss=pytest.fail, probability=1) == "Hanna Vorak"


def test_a_large_glossary_costs_few_trials():
    trials = set()

    def loss(start, end, text):
        trials.add((start, end))
        return 99

    respelled("name " * 30, loss, [f"Name{letter}" for letter in "abcdefg"])
    assert 0 < len(trials) <= MOST_TRIALS


def test_a_chinese_term_replaces_characters_of_the_same_sound():
    assert respelled("我在副蛋大学", terms=["复旦大学"]) == "我在复旦大学"


@pytest.mark.parametrize(
    ("lang", "allowed"), [("en", []), ("ru", ["да"]), ("zh", ["茶"]), ("ja", ["茶", "お茶"])]
)
def test_only_the_languages_script_and_latin_are_allowed(lang, allowed):
    everywhere = ["▁Dvořák", "3%", "µ", "\ufffd"]
    tokens = [*everywhere, "да", "茶", "お茶", "ναι", "네", "لا"]
    foreign = foreign_tokens(tokens, LANGUAGES[lang])
    assert [
        token for token, no in zip(tokens, foreign, strict=True) if not no
    ] == everywhere + allowed
