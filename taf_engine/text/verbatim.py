"""Finding what is the same in every language: addresses, symbols, formulas and units."""

from collections.abc import Iterator

import regex

from taf_engine.text.words import UNSPACED_LETTERS

type Match = regex.Match[str]

_ALNUM = rf"[\w--[{UNSPACED_LETTERS}]]"
_LABEL = rf"{_ALNUM}++(?:-{_ALNUM}++)*+"

# An address may hold punctuation, but the marks at its end are the sentence's.
_IN_PATH = r"[^\s()<>\"“”„«»\u3000-\u303f\uff00-\uffef" + UNSPACED_LETTERS + "]"
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}*+\))*(?<![.,;:!?'’…\]])"
# A one-letter label is mostly an abbreviation's, as in "p.ex.".
_DOMAIN = (
    rf"(?:{_LABEL}\.)+"
    r"(?:(?<=\p{L}[\w-]+\.|[\w-]\p{L}\.)(?:[a-z]{2,}|[A-Z]{2,})|(?i:com?|org|net|ai|io|me))"
)
_ADDRESS = regex.compile(
    rf"(?<!{_ALNUM})(?:"
    rf"[A-Za-z]++://{_PATH}"
    rf"|{_LABEL}(?:[.+'%]{_LABEL})*+@{_LABEL}(?:\.{_LABEL})*+"
    rf"|(?:{_DOMAIN}|\d++(?:\.\d++){{3}}(?<!\.\d{{3}}\.\d{{3}}\.\d{{3}}))(?!{_ALNUM})"
    rf"(?::\d++)?(?:(?=/|[?#]\w){_PATH})?"
    rf"|[#@](?=\d*+[\p{{L}}_]){_LABEL}(?:[.@]{_LABEL})*+"
    rf"|(?:[~.]{{0,2}}/(?={_LABEL}[/.]\w)|~/|[A-Za-z]:\\){_PATH}"
    rf"|(?={_ALNUM}+_{_ALNUM}){_ALNUM}++"
    ")",
    regex.V1,
)

_USUAL_ENDINGS = (
    "com org net edu gov int info app dev art bank blog business cloud design digital email health "
    "link live media museum network news online page pro science shop site social space store tech "
    "test travel world doc html log pdf"
)

# Translators know where a language puts $, € and £. A lone accent is mostly an apostrophe.
_SIGN = r"[[\p{S}\p{Greek}\p{No}µ§¶†‡‰′″{}\\]--[$€£´`]]"
_PICTURE = r"[[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Block=Arrows}]--[©®™]]"
# "1,000" is left for the translator to rewrite, since a German would read it as 1.
_NOT_GROUPED = r"(?![1-9]\d{0,2}(?:[.,]\d{3})+(?!\d))"
_PART = (
    rf"{_NOT_GROUPED}(?:(?<![\w.%°])\.(?=\d))?[{_ALNUM}--{_SIGN}]++(?:[.,/][{_ALNUM}--{_SIGN}]++)*+"
)
_OPENS = rf"(?<!{_ALNUM}|\d[.,])"
_SIGNED = rf"(?:{_OPENS}-?{_PART}/?)?(?:[{_SIGN}--{_PICTURE}]++(?:[-/](?=\d)|/)?(?:{_PART})?%?)++"
_PLAIN = rf"{_OPENS}(?:-?{_NOT_GROUPED}\.?\d++(?:[.,]\d++)*+%?|(?![aAI] \p{{L}})\p{{Latin}})"
_OPERAND = rf"(?:{_SIGNED}|{_PLAIN}(?!{_ALNUM}|['’]))"
_OPERATOR = r"\p{Sm}++"
_FORMULA = regex.compile(
    rf"(?:(?P<left>{_OPERAND}) )?(?P<rest>{_OPERATOR} {_OPERAND}(?: {_OPERATOR} {_OPERAND})*+)"
    rf"|{_SIGNED}|(?:(?={_PICTURE})\X)++",
    regex.V1,
)

_UNIT = regex.compile(
    r"(?<=\d[ -]?)(?!pm|PM|Ms\b)(?:"
    r"[kKMGTPdcmnp]?(?:Wh|Ah|Hz|Pa|[bB]ps|i?B|bit|mol|eV|Gy|Sv)"
    r"|[kMGTdcmnp](?:[mgslLMWVAJNFb]|Da|cal|bar|VA)"
    r"|[mk]ph|rpm|pp[mb]|fps|dpi|psi|dBm|mmHg|Nm|lbs?|oz|ft|px"
    r"|(?<= )[mgsLWVKJN]"
    rf")(?:/[A-Za-z]{{1,3}})*(?!{_ALNUM}|['’])",
    regex.V1,
)

_OTHER_SCRIPT = r"[[\p{L}\p{M}]--[\p{Latin}\p{Inherited}\p{Common}]][[\p{L}\p{M}]--\p{Latin}]*+"
_OTHER_SCRIPTS = regex.compile(rf"{_OTHER_SCRIPT}(?: {_OTHER_SCRIPT})*+", regex.V1)

_ORNAMENTS = r"(?:(?=[\p{S}--\p{Sc}])\X)++"
_EDGES = regex.compile(
    rf"((?:[>♪♫]{{2,}} |[♪♫] |{_ORNAMENTS} (?!\d))*+)(.*?)((?:(?<!\d) {_ORNAMENTS})*+)",
    regex.V1 | regex.DOTALL,
)


def addresses(text: str) -> Iterator[Match]:
    """Those of the web and of mail, tags, handles, and the names of files and of variables."""
    return _ADDRESS.finditer(text)


def unusual_ending(address: str) -> str:
    """The second of two words around a full stop, unless domains or files often end in it."""
    match = regex.fullmatch(r"\p{L}+\.(\p{L}{3,})", address)
    return match[1] if match and match[1].lower() not in _USUAL_ENDINGS.split() else ""


def formulas(text: str) -> Iterator[Match]:
    """Each symbol with what belongs to it: "µm", "Ca2+", "±3%", "p < 0.05".

    Where spaces set an operator apart, the groups `left` and `rest` divide the match before it.
    """
    return _FORMULA.finditer(text)


def is_a_quantity(formula: str) -> bool:
    """Whether it is a number with signs, and with no variable, unit or currency."""
    return any(map(str.isnumeric, formula)) and not regex.search(r"[\p{L}\p{Sc}]", formula)


def units(text: str) -> Iterator[Match]:
    """The symbol of a unit after a number, where it has only letters."""
    return _UNIT.finditer(text)


def other_scripts(text: str) -> Iterator[Match]:
    """Each run of words that are not in Latin letters."""
    return _OTHER_SCRIPTS.finditer(text)


def edges(text: str) -> tuple[str, str, str]:
    """The signs that stand before a sentence, such as ">> " or "♪ ", itself, and those after it."""
    match = _EDGES.fullmatch(text)
    assert match
    return match[1], match[2], match[3]
