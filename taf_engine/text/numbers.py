"""Reading the numbers in a text, whatever its language's way of writing them."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

from text_to_num import alpha2digit

type Number = tuple[str, ...]
"""The runs of digits in a number: ("3", "5") for both 3.5 and 3,5, and ("10000",) for 10,000."""

_THOUSANDS = re.compile(r"(?<![0-9])[1-9][0-9]{0,2}(?:[.,' \xa0\u202f][0-9]{3}(?![0-9]))+")
_NUMBER = re.compile(r"[0-9]+(?:[.,:][0-9]+)*")
_AFTERNOON = re.compile(r"\b([0-9]{1,2})(?:[.:]([0-9]{2}))? ?p\.?m\b", re.IGNORECASE)
_BARE_DECIMALS = re.compile(r"(?<![\w.])\.([0-9]+)")
_DECADE = re.compile(r"\b[0-9]{2}([0-9]0)'?s\b")
_SPOKEN_YEAR = re.compile(r"\b(1[0-9]|20) ([0-9]{2})\b")
_NUMERALS = re.compile(
    "[〇零一二两兩三四五六七八九十百千万萬亿億]+(?:[点點][〇零一二三四五六七八九]+)?"
)
_UNFINISHED = re.compile(r"[0-9]+(?:[.,:' ][0-9]+)*[.,:' ]?$")


def in_digits(text: str) -> list[Number]:
    text = _western(text)
    joined = _THOUSANDS.sub(lambda match: re.sub("[^0-9]", "", match[0]), text)
    return [tuple(re.split("[.,:]", number)) for number in _NUMBER.findall(joined)]


def in_words(text: str, language: str) -> list[Number]:
    """The numbers that are spelled out, word by word."""
    numbers = []
    for word in re.findall(r"[^\W\d]+", text):
        numbers += in_digits(_with_digits(word, language))
    return numbers


def said_in(text: str, language: str) -> set[Number]:
    """Every number that a faithful translation of `text` may hold."""
    converted = _with_digits(text, language)
    said = {*in_digits(text), *in_digits(converted), *in_words(text, language)}
    said |= {number for numeral in _NUMERALS.findall(text) for number in _read_numeral(numeral)}
    # "two and a half million" and "in 2019 300 people" hold numbers that run together above.
    said |= {number for word in text.split() for number in in_digits(word)}
    # The "20" of "20 million".
    for whole, *_ in list(said):
        for zeros in (6, 9, 12):
            if whole[1:].endswith("0" * zeros):
                said.add((whole[:-zeros],))
    said |= {(number[0],) for number in said if number[1:] == ("00",)}
    said |= {("0", decimals) for decimals in _BARE_DECIMALS.findall(text)}
    said |= {(decade,) for decade in _DECADE.findall(text)}
    for century, year in _SPOKEN_YEAR.findall(converted):
        if year not in text:
            said.add((century + year,))
    for hour, minutes in _AFTERNOON.findall(converted):
        late_hour = str(int(hour) + 12)
        said.add((late_hour, minutes) if minutes else (late_hour,))
    return said


def rescaled(said: set[Number]) -> set[Number]:
    """The numbers, also with the point moved.

    Chinese and Japanese count in ten thousands, so 20 million becomes 2000万.
    """
    values = {Decimal(".".join(number)) for number in said if len(number) <= 2}
    moved = (value.scaleb(power).normalize() for value in values for power in range(-12, 13))
    return said | {tuple(f"{value:f}".split(".")) for value in moved}


def all_said(text: str, said: set[Number], growing: bool = False) -> bool:
    """Whether `text` holds no other digits.

    While it is `growing`, its last number may be unfinished.
    """
    text = _western(text)
    unfinished = _UNFINISHED.search(text) if growing else None
    if unfinished:
        # The number that is still growing may start after any space: "2019 30" may be on its way
        # to "2019 300".
        first = unfinished.start()
        spaces = re.finditer(" (?=[0-9])", unfinished[0])
        starts = [first, *(first + space.end() for space in spaces)]
        if any(_opens_one(text[start:], said) and all_said(text[:start], said) for start in starts):
            return True
    return all(_is_said(number, said) for number in in_digits(text))


def may_be_a_time(number: Number) -> bool:
    """Whether it could be an hour of the day, with or without its minutes."""
    hour, *minutes = number
    return len(hour) <= 2 and int(hour) <= 24 and [len(run) for run in minutes] in ([], [2])


def _western(text: str) -> str:
    """With the digits of every script as 0 to 9, and Arabic's marks as a point and a comma."""
    text = re.sub(r"[^\D0-9]", lambda match: str(int(match[0])), text)
    return text.replace("٫", ".").replace("٬", ",")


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


def _read_numeral(numeral: str) -> set[Number]:
    """A Chinese or Japanese numeral, read both digit by digit, as years are, and by its units."""
    whole, *fraction = ([_value(sign) for sign in part] for part in re.split("[点點]", numeral))
    total = digit = 0
    for value in whole:
        if value < 10:
            digit = value
        elif value < 10_000:
            total += (digit or 1) * value
            digit = 0
        else:
            # A myriad multiplies all that is smaller before it.
            smaller = total % value
            total += ((smaller + digit) or 1) * value - smaller
            digit = 0
    decimals = tuple("".join(map(str, part)) for part in fraction)
    readings = {(str(total + digit), *decimals)}
    if max(whole) < 10:
        readings.add(("".join(map(str, whole)),))
        readings.update((str(value),) for value in whole)
    return readings


def _value(sign: str) -> int:
    return 2 if sign in "两兩" else int(unicodedata.numeric(sign))


def _with_digits(text: str, language: str) -> str:
    with suppress(ValueError):  # text2num reads only some languages
        return str(alpha2digit(text, language, threshold=0))
    return text
