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
    lone_letter: str = ""
    """The word that is meant when a translator cannot write its only letter."""
    stressed: str = ""
    """Words of up to three letters that are in capitals for emphasis, and not as acronyms."""
    fixed_cases: tuple[str, ...] = ()
    """Words of a text in capitals whose case a translator's vocabulary would get wrong."""
    titles: str = ""
    """Words after which a name follows."""
    conjunctions: str = ""
    """Words that open a clause, before which a run-on is cut."""
    right_to_left: bool = False
    spaced: bool = True
    """False where no spaces stand between words, so that votes and lag count characters."""
    counts_by_myriads: bool = False
    numbers_months: bool = False
    scripts: tuple[str, ...] = ()
    """Those that it is written in beside Latin, as the names of their letters begin in Unicode."""
    fillers: tuple[str, ...] = ()
    """Sounds of hesitation, which a captioner leaves out."""
    number_joiners: tuple[str, ...] = ()
    """Words inside a spoken number. With none, numbers stay as the recogniser wrote them."""
    large_numbers: tuple[str, ...] = ()
    """Those that stay words, as in "4.2 billion"."""
    vague_numbers: tuple[str, ...] = ()
    """Plurals that the library would read as figures."""
    units: tuple[tuple[str, str], ...] = ()
    """Words after a number, and the forms that take their place."""
    thousands_mark: str = "."
    years_in_pairs: bool = False
    other_codes: tuple[str, ...] = ()
    """Its codes in ISO 639-2, where they differ from `long_code`. Sound tracks are tagged so."""
    model_tags: tuple[str, ...] = ()
    """What translators call it beside its two codes, the most exact first."""
    common_letters: str = ""
    """A vocabulary that lacks these cannot hold the language."""
    script_prompt: str = ""
    """A sentence that shows a recogniser which of the language's scripts is wanted."""
    phrase_model: str = ""
    """BudouX's name for it, where phrases must be found without spaces."""
    bleu_tokeniser: str = "13a"
    fonts: tuple[str, ...] = ()
    """Chinese and Japanese share code points, but draw many of them differently."""


LANGUAGES = {
    language.code: language
    for language in (
        Language(
            "ar",
            "ara",
            "Arabic",
            "cp1256",
            scripts=("ARABIC",),
            right_to_left=True,
            model_tags=("arb_Arab",),
            common_letters="من",
        ),
        Language(
            "zh",
            "cmn",
            "Chinese",
            "gb18030",
            scripts=("CJK",),
            spaced=False,
            counts_by_myriads=True,
            numbers_months=True,
            other_codes=("chi", "zho"),
            model_tags=("cmn_Hans", "zho_Hans", "zho"),
            common_letters="的",
            script_prompt="以下是普通话的句子。",
            phrase_model="simplified_chinese",
            bleu_tokeniser="zh",
            fonts=(
                "Noto Sans CJK SC",
                "Noto Sans SC",
                "Source Han Sans SC",
                "PingFang SC",
                "Microsoft YaHei",
            ),
        ),
        Language("cs", "ces", "Czech", "cp1250", other_codes=("cze",)),
        Language("da", "dan", "Danish"),
        Language("nl", "nld", "Dutch", fillers=("eh", "ehm", "uh", "uhm"), other_codes=("dut",)),
        Language(
            "en",
            "eng",
            "English",
            fillers=("uh", "uhh", "uhm", "um", "umm", "er", "erm"),
            number_joiners=("and", "oh", "point"),
            large_numbers=("million", "billion", "trillion"),
            vague_numbers=("tens", "hundreds", "thousands", "millions", "billions", "trillions"),
            units=(
                ("percent", "{}%"),
                ("dollar", "${}"),
                ("dollars", "${}"),
                ("euro", "€{}"),
                ("euros", "€{}"),
            ),
            thousands_mark=",",
            years_in_pairs=True,
            abbreviations="approx. cf. dr. e.g. i.e. mr. mrs. ms. prof. vs.",
            closing_abbreviations="al. etc.",
            stressed="all any are bad big but did few may my new not now off "
            "one our own the too top two was why yes you",
            fixed_cases=("I", "AI", "EU", "UN", "the IT", "the US", "the WHO", "a.m.", "p.m."),
            titles="dr mr mrs ms prof",
            conjunctions="and because but so then when where which while",
        ),
        Language("fi", "fin", "Finnish"),
        Language(
            "fr",
            "fra",
            "French",
            fillers=("euh", "heu"),
            number_joiners=("et", "virgule"),
            large_numbers=("million", "millions", "milliard", "milliards"),
            thousands_mark="\u202f",
            other_codes=("fre",),
            spellings="cœur sœur œuvre œuf œil vœu nœud mœurs chœur œstro Œuvre œu œd œc Noël "
            "Israël Raphaël Michaël Gaël canoë guë guït aï oï ouï Être Êtes Île Âge Âgé Âme Ça Ôte",
            lone_letter="À",
            stressed="non pas",
            conjunctions="alors car donc et mais parce puis quand",
        ),
        Language(
            "de",
            "deu",
            "German",
            fillers=("äh", "ähm", "öh", "öhm"),
            number_joiners=("komma",),
            large_numbers=(
                "million",
                "millionen",
                "milliarde",
                "milliarden",
                "billion",
                "billionen",
            ),
            units=(("prozent", "{} Prozent"), ("euro", "{} Euro")),
            other_codes=("ger",),
            abbreviations="bzw. ca. d.h. dr. prof. z.b.",
            closing_abbreviations="etc. usw.",
            before_ordinals="ab am beim bis das dem den der des die ihr ihrem ihren im ins jeden "
            "jeder sein seinem seinen seiner seit vom zum zur",
            conjunctions="aber also dann denn und weil wenn",
            spellings="Ächt Ägypt Äh Älp Älte Äm Än Äpfel Äqu Är Äste Ästhet Ät Äu Äx Öd Öf Ök Öl "
            "ÖPNV Örtlich Ös Österreich ÖVP Öz",
            stressed="nie nur",
        ),
        Language("hu", "hun", "Hungarian", "cp1250"),
        Language("it", "ita", "Italian", fillers=("ehm",)),
        Language(
            "ja",
            "jpn",
            "Japanese",
            "cp932",
            scripts=("CJK", "HIRAGANA", "KATAKANA"),
            spaced=False,
            counts_by_myriads=True,
            numbers_months=True,
            common_letters="の",
            phrase_model="japanese",
            bleu_tokeniser="char",
            fonts=(
                "Noto Sans CJK JP",
                "Noto Sans JP",
                "Source Han Sans JP",
                "Hiragino Sans",
                "Yu Gothic",
                "Meiryo",
            ),
        ),
        Language("pl", "pol", "Polish", "cp1250"),
        Language(
            "ro",
            "ron",
            "Romanian",
            "cp1250",
            other_codes=("rum",),
            spellings="Țar Țăr Țel Țes Țig Țin Șa Șc Șe Și Șo Șt",
        ),
        Language(
            "ru", "rus", "Russian", "cp1251", scripts=("CYRILLIC",), fillers=("э", "эм", "ээ")
        ),
        Language(
            "es",
            "spa",
            "Spanish",
            fillers=("eh", "ehm"),
            number_joiners=("y", "coma"),
            large_numbers=("millón", "millones", "billón", "billones"),
            conjunctions="cuando entonces pero porque y",
        ),
        Language("sv", "swe", "Swedish"),
        Language("uk", "ukr", "Ukrainian", "cp1251", scripts=("CYRILLIC",)),
        Language("vi", "vie", "Vietnamese", "cp1258", numbers_months=True, common_letters="ệ"),
    )
}


def language(code: str) -> Language:
    if code == AUTO:
        raise TafError("The language can be found only from speech. For text, name the language.")
    if code not in LANGUAGES:
        raise TafError(f"Unknown language {code!r}. Choose one of: {', '.join(sorted(LANGUAGES))}.")
    return LANGUAGES[code]
