"""What the formats share: times, tags, line breaks, and cues that are only a note."""

import html
import re

from taf_engine.transcripts.timing import Cue

TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"

_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,40})((?:[\s./][^<>\n]{0,400})?)>")
_ATTRIBUTES = re.compile(r"""(?:\.[\w-]+)*(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'|[^\s"']*))*\s*/?""")
_STYLES = {"b", "i", "u", "s", "c", "p", "em", "strong", "span", "div", "ruby", "img"}
_ANNOTATED = {"v", "lang", "font"}
_CLOSED = re.compile(r"</([\w:-]{1,41})\s*>")
_ENTITY = re.compile(r"&#?\w{1,32};")


def seconds(stamp: str) -> float:
    parts = reversed(stamp.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**power for power, part in enumerate(parts)), 3)


def with_breaks(text: str) -> str:
    """With ASS's hard line breaks and spaces written out. Converters leave them in SRT too."""
    return text.replace(r"\N", "\n").replace(r"\h", " ")


def closed_tags(text: str) -> set[str]:
    return {name.lower() for name in _CLOSED.findall(text)}


def without_tags(text: str, closed: set[str]) -> str:
    """Without tags and entities. "x<y and y>z" and "List<String>" were spoken, so they stay.

    `closed` names the tags that are closed in the cue or paragraph that the text is from.
    """
    text = re.sub(r"(?i)<br ?/?>", "\n", text)
    text = _TAG.sub(lambda tag: "" if _is_markup(tag, closed) else tag[0], text)
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def without_notes(cues: list[Cue], source: str) -> list[Cue]:
    """Without a subtitler's hidden notes, in cues of no duration. `source` is the file's text.

    A recogniser, which styles nothing, puts real words there.
    """
    if "<font" in source or "{\\" in source:
        return [cue for cue in cues if cue.end_s != cue.start_s]
    return cues


def _is_markup(tag: re.Match[str], closed: set[str]) -> bool:
    closes, name, rest = tag.groups()
    if closes or name.lower() in closed:
        return True
    after_a_word = tag.string[max(tag.start() - 1, 0) : tag.start()].isalnum()
    if name.lower() in _ANNOTATED:
        return not after_a_word or "=" in rest
    if not _ATTRIBUTES.fullmatch(rest):
        return False
    if "=" in rest or name in _STYLES:
        return True
    before_a_word = tag.string[tag.end() : tag.end() + 1].isalnum()
    return not after_a_word and (before_a_word or name.lower() in _STYLES)
