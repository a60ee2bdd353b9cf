"""The languages that the engine knows, and what it needs to know about each."""

from dataclasses import dataclass

from taf_engine.errors import TafError

AUTO = "auto"
"""In place of the source language: find it from the first speech."""


@dataclass(frozen=True)
class Language:
    code: str
    long_code: str
    """ISO 639-3, which some models use in their tags."""
    name: str
    code_page: str = "cp1252"
    """How Windows saves this language's text when it does not use Unicode."""
    abbreviations: str = ""
    """Words whose full stop never ends a sentence, beyond those that the splitter knows."""
    closing_abbreviations: str = ""
    """Words whose full stop ends a sentence only if a capital follows."""
    before_ordinals: str = ""
    """Words after which a number's full stop marks an ordinal: "im 19. Jahrhundert"."""
    spellings: str = ""
    """Parts of words that show which letter is meant when a translator cannot write it."""
    conjunctions: str = ""
    """Words that open a clause, before which a run-on is cut."""
    right_to_left: bool = False
    spaced: bool = True
    """False where no spaces stand between words, and a character is the unit of votes and of lag."""
    counts_by_myriads: bool = False
    numbers_months: bool = False


LANGUAGES = {
    language.code: language
    for language in (
        Language("ar", "ara", "Arabic", "cp1256", right_to_left=True),
        Language(
            "zh",
            "cmn",
            "Chinese",
            "gb18030",
            spaced=False,
            counts_by_myriads=True,
            numbers_months=True,
        ),
        Language("cs", "ces", "Czech", "cp1250"),
        Language("da", "dan", "Danish"),
        Language("nl", "nld", "Dutch"),
        Language(
            "en",
            "eng",
            "English",
            abbreviations="approx. cf. dr. e.g. i.e. mr. mrs. ms. prof. vs.",
            closing_abbreviations="al. etc.",
            conjunctions="and because but so then when where which while",
        ),
        Language("fi", "fin", "Finnish"),
        Language(
            "fr",
            "fra",
            "French",
            spellings="cœur sœur œuvre œuf œil vœu nœud mœurs chœur œstro Œuvre Noël Israël aïe aïf aïne aïque aïti "
            "aïs aïv aïwan oïde oïne oïncid oïque oïsme oïste Être Île Âge Ça",
            conjunctions="alors car donc et mais parce puis quand",
        ),
        Language(
            "de",
            "deu",
            "German",
            abbreviations="bzw. ca. d.h. dr. prof. z.b.",
            closing_abbreviations="etc. usw.",
            before_ordinals="ab am beim bis das dem den der des die ihr ihrem ihren im ins jeden jeder sein seinem "
            "seinen seiner seit vom zum zur",
            conjunctions="aber also dann denn und weil wenn",
            spellings="Ägypt Ähnl Älte Ämter Änder Ängst Äpfel Äqu Ära Ärger Ärm Ärzt Äste Ästhet Äther Äthiop Äuß "
            "Öff Öfen Öko Öl Örtlich Österreich Östlich Östrogen",
        ),
        Language("hu", "hun", "Hungarian", "cp1250"),
        Language("it", "ita", "Italian"),
        Language(
            "ja",
            "jpn",
            "Japanese",
            "cp932",
            spaced=False,
            counts_by_myriads=True,
            numbers_months=True,
        ),
        Language("pl", "pol", "Polish", "cp1250"),
        Language("ro", "ron", "Romanian", "cp1250"),
        Language("ru", "rus", "Russian", "cp1251"),
        Language("es", "spa", "Spanish", conjunctions="cuando entonces pero porque y"),
        Language("sv", "swe", "Swedish"),
        Language("uk", "ukr", "Ukrainian", "cp1251"),
        Language("vi", "vie", "Vietnamese", "cp1258", numbers_months=True),
    )
}


def language(code: str) -> Language:
    if code == AUTO:
        raise TafError("The language can be found only from speech. For text, name the language.")
    if code not in LANGUAGES:
        raise TafError(f"Unknown language {code!r}. Choose one of: {', '.join(sorted(LANGUAGES))}.")
    return LANGUAGES[code]
