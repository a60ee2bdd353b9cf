"""Reading the numbers in a text, whatever its language's way of writing them."""

import re
from contextlib import suppress

from text_to_num import alpha2digit

Number = tuple[str, ...]
"""The runs of digits in a number: ("3", "5") for both 3.5 and 3,5, and ("10000",) for 10,000."""

_THOUSANDS = re.compile(r"(?<![0-9])[1-9][0-9]{0,2}(?:[.,' \xa0\u202f][0-9]{3}(?![0-9]))+")
_NUMBER = re.compile(r"[0-9]+(?:[.,:][0-9]+)*")
_AFTERNOON = re.compile(r"\b([0-9]{1,2})(?:[.:]([0-9]{2}))? ?p\.?m\b", re.IGNORECASE)
_DECADE = re.compile(r"\b[0-9]{2}([0-9]0)'?s\b")
_SPOKEN_YEAR = re.compile(r"\b(1[0-9]|20) ([0-9]{2})\b")
_UNFINISHED = re.compile(r"[0-9]+(?:[.,:' ][0-9]+)*[.,:' ]?$")


def in_digits(text: str) -> list[Number]:
    joined = _THOUSANDS.sub(lambda match: re.sub("[^0-9]", "", match[0]), text)
    return [tuple(re.split("[.,:]", number)) for number in _NUMBER.findall(joined)]


def in_words(text: str, language: str) -> list[Number]:
    """The numbers that are spelled out, word by word."""
    return [number for word in re.findall(r"[^\W\d]+", text) for number in in_digits(_with_digits(word, language))]


def said_in(text: str, language: str) -> set[Number]:
    """Every number that a faithful translation of `text` may hold."""
    converted = _with_digits(text, language)
    said = {*in_digits(text), *in_digits(converted), *in_words(text, language)}
    # "two and a half million" and "in 2019 300 people" hold numbers that run together above.
    said |= {number for word in text.split() for number in in_digits(word)}
    said |= {(number[0][:-zeros],) for number in said for zeros in (6, 9, 12) if number[0].endswith("0" * zeros)}
    said |= {(number[0],) for number in said if number[1:] == ("00",)}
    said |= {(decade,) for decade in _DECADE.findall(text)}
    said |= {(century + year,) for century, year in _SPOKEN_YEAR.findall(converted) if year not in text}
    for hour, minutes in _AFTERNOON.findall(converted):
        said |= {(str(int(hour) + 12), minutes)} if minutes else {(str(int(hour) + 12),)}
    return said


def all_said(text: str, said: set[Number], growing: bool = False) -> bool:
    """Whether `text` holds no other digits. While it is `growing`, its last number may be unfinished."""
    if growing and (match := _UNFINISHED.search(text)):
        # The number that is still growing may start after any space: "2019 30" on its way to "2019 300".
        starts = [match.start(), *(match.start() + space.end() for space in re.finditer(" (?=[0-9])", match[0]))]
        if any(_opens_one(text[start:], said) and all_said(text[:start], said) for start in starts):
            return True
    return all(_is_said(number, said) for number in in_digits(text))


def _is_said(number: Number, said: set[Number]) -> bool:
    if number in said or (number[1:] == ("00",) and number[:1] in said):
        return True
    # A date may join numbers that were said apart.
    return len(number) == 3 and all((run,) in said or (run.lstrip("0"),) in said for run in number)


def _opens_one(digits: str, said: set[Number]) -> bool:
    """Whether more characters could turn `digits` into a number that was said."""
    pattern = re.sub("[^0-9]", "_", digits)
    for whole, *fraction in said:
        grouped = re.sub(r"(?<=[0-9])(?=(?:[0-9]{3})+$)", "_", whole)
        if any("_".join([start, *fraction]).startswith(pattern) for start in (whole, grouped)):
            return True
    return False


def _with_digits(text: str, language: str) -> str:
    with suppress(ValueError):  # text2num reads only some languages
        return str(alpha2digit(text, language, threshold=0))
    return text
