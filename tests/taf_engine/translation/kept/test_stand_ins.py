"""Terms, symbols and addresses survive translators that drop, bend or translate their stand-ins."""

import re
from dataclasses import replace

import pytest

from taf_engine.events import Pending
from taf_engine.options import POLICIES
from taf_engine.protocols import Models
from taf_engine.text.glossary import Glossary
from tests.support.scripted import ALPHABET, Record, ScriptedTranslator, of, scripted_models

GLOSSARY = Glossary([{"en": "kiln", "de": "Brennofen", "ru": "печь"}])
STAND_IN = r"\b(?:[A-Z][a-z]{5}|ZX\d+)\b"
"""In a source whose own words are all in lower case."""


def with_terms(translate, **options):
    return Record(replace(scripted_models(translate), glossary=GLOSSARY), **options)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    "kept",
    [
        "example.net/red-wine?lang=en",
        "tom.baker@example.net",
        "#openGardens",
        "K ≤ 12",
        "0 < t < 1",
        "±0.2%",
        "7 µg/l",
        "12 mW",
        "λ",
        "добрый день",
        "再见",
        "α, β, γ, δ, ε, ζ, η, θ, ι, κ, λ, ξ",
    ],
)
def test_it_comes_out_letter_for_letter(kept, policy):
    record = Record(policy=policy).say(f"we wrote {kept} on the wall.")
    assert record.translations == [f"WE WROTE {kept} ON THE WALL."]
    assert record.committed == record.translations[0]


def test_a_sentence_goes_on_being_committed_after_a_stand_in():
    record = Record().say("see example.net for all the other")
    assert record.committed.startswith("SEE example.net FOR ALL")


def test_a_symbol_survives_next_to_a_term():
    models = replace(scripted_models(), glossary=Glossary([{"en": "type B", "de": "Typ B"}]))
    record = Record(models, policy="sentence").say("is type B ≥ 4 now?")
    assert record.translations == ["IS Typ B ≥ 4 NOW?"]


def test_a_quantity_stands_as_a_number_that_is_not_mistaken_for_one_said_later():
    record = Record().say("add ¾ cup to")
    (number,) = set(re.findall(r"\d+", record.models.translators["de"].sources[-1]))
    assert record.say(f"all {number} bowls.").translations == [f"ADD ¾ CUP TO ALL {number} BOWLS."]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("bend", "shown"),
    [
        (lambda name: name[0] + "u" + name[2:], "Brennofen"),
        (lambda name: name + "es", "Brennofen"),
        (lambda name: "Gas" + name.lower(), "Gas-Brennofen"),
        (lambda name: name[::-1], "kiln"),
        (lambda name: "it", "kiln"),
    ],
    ids=["misspelled", "inflected", "joined", "past knowing", "dropped"],
)
def test_a_stand_in_never_shows(bend, shown, policy):
    def translate(source):
        return re.sub(STAND_IN, lambda name: bend(name[0]), source)

    record = with_terms(translate, policy=policy, preview=3).say("our kiln is very hot today.")
    assert record.translations == [f"our {shown} is very hot today."]
    pending = "".join(word.text for event in of(Pending, record) for word in event.words)
    assert set(re.findall(r"\w*[A-Z]\w*", pending)) <= {"Gas", "Brennofen"}


def test_a_lost_term_gets_another_kind_of_stand_in_first():
    record = with_terms(lambda source: re.sub("[A-Z][a-z]+", "it", source))
    assert record.say("our kiln is hot.").translations == ["our Brennofen is hot."]


@pytest.mark.parametrize("policy", ["anchored", "sentence"])
def test_a_stand_in_never_shows_in_another_script(policy):
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопкрстуввхыз")

    class Transliterator(ScriptedTranslator):
        letters = ALPHABET + "".join(map(chr, range(ord("а"), ord("я") + 1)))
        pieces = ("", *letters, *(" " + letter for letter in letters))

    translator = Transliterator(lambda source: source.lower().translate(cyrillic))
    models = Models({"ru": translator}, scripted_models().language_model, glossary=GLOSSARY)
    record = Record(models, target="ru", policy=policy).say("a kiln is hot.")
    assert record.translations == ["а печь ис хот."]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Voir exemple.net ici.", "Voir example.net ici."),
        ("Voir ici.", "Voir ici (example.net)."),
    ],
)
def test_an_address_survives_a_translator_that_copies_nothing(written, shown):
    record = Record(scripted_models(lambda _: written)).say("see example.net here.")
    assert record.translations == [shown]


@pytest.mark.parametrize("policy", ["anchored", "sentence"])
@pytest.mark.parametrize("target", ["de", "fr"])
@pytest.mark.parametrize(
    ("source", "due"),
    [
        ("The fibres are 12 µm thick when λ ≤ 0.4.", ["12 µm", "λ ≤ 0.4"]),
        ("Read example.net/old-town?lang=en for more.", ["example.net/old-town?lang=en"]),
        ("N", ["N"]),
    ],
)
def test_a_real_translator_keeps_symbols_and_addresses(
    real_translation, source, due, target, policy
):
    translation = real_translation(source, target=target, policy=policy)
    assert [text for text in due if text in translation] == due
    assert "\ufffd" not in translation
