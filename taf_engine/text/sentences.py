"""Finding sentence ends in running text, as early as the text allows."""

import re
from collections.abc import Sequence

import sentencex

from taf_engine.text.languages import Language
from taf_engine.text.words import is_unspaced, spoken_length

# A run-on is cut at a comma or before a conjunction once it is long, and anywhere once it is too
# long for a translator.
LONG_WORDS = 40
MAX_WORDS = 60
MAX_CHARACTERS = 400

_ENDING = re.compile(r"""[.!?…؟。！？]["'”“’»«)\]）」』]*$""")
_ORDINAL = re.compile(r"[0-9]{1,3}\.")
# An initial, "U.S.", an ordinal, an ellipsis, or a quoted or bracketed question: the next word
# decides.
_DOUBTFUL = re.compile(r"""^\W*(\w|\d\d)\.$|[^\W\d]\.[^\W\d]\.$|(\.\.|…)\W*$|[!?]["'”“’»«)\]]+$""")


def has_ending(word: str) -> bool:
    """Whether a word closes with punctuation that can end a sentence."""
    return _ENDING.search(word) is not None


def split(words: Sequence[str], language: Language) -> tuple[list[list[str]], list[str]]:
    """The sentences that have ended, and the words of the one that is still open.

    More words never undo an end, so the result is the same however the text arrives.
    """
    sentences: list[list[str]] = []
    sentence: list[str] = []
    for index, word in enumerate(words):
        sentence.append(word)
        following = words[index + 1] if index + 1 < len(words) else None
        if _runs_on(sentence, following, language) or _ends(sentence, following, language):
            sentences.append(sentence)
            sentence = []
    return sentences, sentence


def _runs_on(sentence: list[str], following: str | None, language: Language) -> bool:
    if len(sentence) >= LONG_WORDS:
        at_comma = sentence[-1].endswith(tuple(",;:，、；："))
        clause_ends = at_comma or following in language.conjunctions.split()
        if spoken_length(sentence) >= (LONG_WORDS if clause_ends else MAX_WORDS):
            return True
    return sum(map(len, sentence)) + len(sentence) >= MAX_CHARACTERS


def _ends(sentence: list[str], following: str | None, language: Language) -> bool:
    word = sentence[-1]
    bare = word.lower().lstrip("(\"'“„")
    if not has_ending(word) or bare in language.abbreviations.split():
        return False
    if _ends_in_ordinal(sentence, language):
        return False
    if is_unspaced(word):
        if not word.endswith(("」", "』")):
            return True
        # In Japanese, the sentence goes on after a quotation if a particle takes it up.
        return following not in (None, "と", "っ")
    doubtful = bool(_DOUBTFUL.search(word)) or bare in language.closing_abbreviations.split()
    # If a name could not continue the sentence, as it could after a title, there is no need to
    # wait.
    if not doubtful and _breaks_before(sentence, "Xavier", language):
        return True
    if following is None or not following.lstrip("(\"'“„«¿¡")[:1].isupper():
        return False
    # The splitter takes the acronym "ST." for a saint.
    is_acronym = len(word) > 2 and word[:-1].isalpha() and word.isupper()
    if is_acronym and not following[:2].isupper():
        return True
    return _breaks_before(sentence, following, language)


def _ends_in_ordinal(sentence: list[str], language: Language) -> bool:
    if len(sentence) < 2 or not _ORDINAL.fullmatch(sentence[-1]):
        return False
    return sentence[-2].lower() in language.before_ordinals.split()


def _breaks_before(sentence: list[str], following: str, language: Language) -> bool:
    rest = f"{following} x"
    *_, last = sentencex.segment(language.code, " ".join([*sentence[-3:], rest]))
    return bool(last.strip() == rest)
