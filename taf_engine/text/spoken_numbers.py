"""Writing spoken numbers as a captioner does: "$4.2 billion", "2017", "12%", but "three talks"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from text_to_num import alpha2digit

from taf_engine.text.languages import Language

_PARTS = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)
_DIGITS = re.compile(r"\d+([.,]\d+)*")
_CENTURIES = range(11, 21)
_BEFORE_A_YEAR = ("in", "since", "until", "by", "from", "year", "of", "around")


def may_go_on(words: Sequence[str], language: Language) -> int:
    """How many of the last words may be the opening of a number, and so must wait for the next."""
    count = 0
    for index in reversed(range(len(words))):
        _, word, closing = _parts(words[index])
        if closing or not _belongs_to_a_number(word, language):
            break
        if is_a_number(word, language):
            count = len(words) - index
    return count


def written(words: Sequence[str], language: Language, after: str = "") -> list[tuple[str, int]]:
    """The text in pieces, each with the number of spoken words that it stands for.

    The words come `after` that one.
    """
    pieces = []
    start = 0
    while start < len(words):
        end = _number_end(words, start, language)
        if end == start:
            pieces.append((words[start], 1))
            start += 1
            continue
        before = words[start - 1] if start else after
        end = start + _first_of_two(words[start:end], before, language)
        unit = _unit(words[start : end + 1], end - start, language)
        end += bool(unit)
        pieces.append((_amount(words[start:end], unit, before, language), end - start))
        start = end
    return pieces


def _number_end(words: Sequence[str], start: int, language: Language) -> int:
    """Where the number that opens at `start` ends. It may close with a word like "billion"."""
    end = start
    for index in range(start, len(words)):
        opening, word, closing = _parts(words[index])
        is_first = index == start
        if (opening and not is_first) or not _belongs_to_a_number(word, language):
            break
        is_scale = word.lower() in language.large_numbers
        if is_a_number(word, language) and not (is_scale and is_first):
            end = index + 1
        if closing or end == start:
            break
        if is_scale and not (words[start].isalpha() and _opens_large(words[index + 1 :], language)):
            break
    return end


def _opens_large(words: Sequence[str], language: Language) -> bool:
    """After "two million", "three hundred" belongs to it, and "twenty years ago" does not."""
    for _, word, closing in map(_parts, words):
        if not is_a_number(word, language) or any(map(str.isdigit, word)):
            break
        if len(alpha2digit(word.lower(), language.code, threshold=0)) > 2:
            return True
        if closing:
            break
    return False


def _first_of_two(words: Sequence[str], before: str, language: Language) -> int:
    """How many words stand before the "and" of "2015 and 2020". All, if they are one number."""
    conjunctions = language.conjunctions.split()
    ands = [index for index, word in enumerate(words) if word.lower() in conjunctions]
    for count in (len(words), *reversed(ands)):
        if _amount(words[:count], "", before, language) != " ".join(words[:count]):
            return count
    return len(words)


def _unit(words: Sequence[str], count: int, language: Language) -> str:
    """The form for the word after a number's `count` words, such as "${}", or nothing."""
    if len(words) <= count or _parts(words[count - 1])[2]:
        return ""
    return dict(language.units).get(_parts(words[count])[1].lower(), "")


def _amount(words: Sequence[str], unit: str, before: str, language: Language) -> str:
    opening, closing = _parts(words[0])[0], _parts(words[-1])[2]
    spoken = [_parts(word)[1] for word in words[: len(words) - bool(unit)]]
    scales = [word for word in spoken if word.lower() in language.large_numbers]
    scale = [spoken.pop()] if scales == spoken[-1:] else []
    number = _in_digits(spoken, before, language)
    is_small = number.isdecimal() and int(number) < 10
    if not number or (is_small and not (unit or scale)):
        return " ".join(words)
    amount = " ".join([number, *scale])
    return opening + (unit.format(amount) if unit else amount) + closing


def _in_digits(spoken: Sequence[str], before: str, language: Language) -> str:
    """Nothing, if the words are no single number."""
    text = " ".join(spoken)
    if _DIGITS.fullmatch(text):
        return text
    # "Hundreds of", "several thousand" and "a hundred and five" are no figures to a captioner.
    is_round = alpha2digit(spoken[0], language.code, threshold=0) in ("100", "1000")
    if is_round and (len(spoken) == 1 or before.lower() == "a"):
        return ""
    number = str(alpha2digit(text, language.code, threshold=0))
    year = _as_year(number, before) if language.years_in_pairs else ""
    if year:
        return year
    if not _DIGITS.fullmatch(number):
        return ""
    if number.isdecimal() and len(number) > 4:
        return f"{int(number):,}".replace(",", language.thousands_mark)
    return number


def _as_year(number: str, before: str) -> str:
    """English says a year as two numbers: "twenty seventeen", "nineteen oh five"."""
    match = re.fullmatch(r"(\d\d) (?:(?:oh |0 ?)(\d)|([1-9]\d))", number)
    if not match or int(match[1]) not in _CENTURIES:
        return ""
    if int(match[1]) < 19 and before.lower() not in _BEFORE_A_YEAR:
        return ""
    return match[1] + (match[3] or f"0{match[2]}")


def _belongs_to_a_number(word: str, language: Language) -> bool:
    return word.lower() in language.number_joiners or is_a_number(word, language)


def is_a_number(word: str, language: Language) -> bool:
    if not language.number_joiners or word.lower() in language.vague_numbers:
        return False
    return _is_cardinal(word.lower(), language.code)


@lru_cache(maxsize=4096)
def _is_cardinal(word: str, code: str) -> bool:
    return _DIGITS.fullmatch(alpha2digit(word, code, threshold=0)) is not None


def _parts(word: str) -> tuple[str, str, str]:
    """The marks before a word, the word, and the marks after it."""
    match = _PARTS.fullmatch(word)
    assert match
    return match[1], match[2], match[3]
