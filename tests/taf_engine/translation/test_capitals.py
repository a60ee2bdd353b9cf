import pytest

from taf_engine.options import Options
from taf_engine.text.languages import language
from taf_engine.translation.capitals import Casing


@pytest.fixture
def casing(real, loader):
    return Casing(loader.load(Options(**real)).translators["de"], language("en"))


@pytest.mark.parametrize(
    "text",
    [
        "The storm will reach London on Friday.",
        "I think he didn't tell us about NASA.",
        "Dr. Brown left the UK for the US at 6 p.m.",
    ],
)
def test_capitals_become_sentence_case(casing, text):
    assert casing.sentence_case(text.upper()) == text


@pytest.mark.parametrize(
    ("text", "cased"),
    [
        ("Please DO NOT FEED the animals.", "Please do not feed the animals."),
        ("You should NEVER do that.", "You should never do that."),
        ("The US IT sector grew.", "The US IT sector grew."),
        ("High NO levels jam the CAN bus.", "High NO levels jam the CAN bus."),
        ("The WHO and UNESCO test BERT in the US.", "The WHO and UNESCO test BERT in the US."),
    ],
)
def test_emphasis_goes_and_acronyms_stay(casing, text, cased):
    assert casing.sentence_case(text) == cased


@pytest.mark.parametrize("policy", ["anchored", "sentence"])
@pytest.mark.parametrize(
    ("target", "words"), [("de", {"Brücke", "geschlossen"}), ("fr", {"pont", "fermé"})]
)
def test_a_caption_in_capitals_keeps_its_meaning(real_translation, target, words, policy):
    translation = real_translation(">> THE OLD BRIDGE IS CLOSED.", target=target, policy=policy)
    assert {">>", *words} <= set(translation.rstrip(".").split())


def test_a_word_in_capitals_is_not_taken_for_a_glossarys_acronym(real_translation):
    rows = [{"en": "US", "de": "Vereinigte Staaten"}]
    assert "Staaten" not in real_translation("PLEASE HELP US TODAY.", rows)


def test_among_ordinary_words_a_glossarys_acronym_holds(real_translation):
    rows = [{"en": "FAST", "de": "FAST"}]
    assert "FAST" in real_translation("We use the FAST telescope here.", rows)


def test_a_missing_space_makes_no_address(real_translation):
    assert "but" not in real_translation("The day was fine.but we left early.")
