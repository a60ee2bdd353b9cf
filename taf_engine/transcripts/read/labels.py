"""What a transcript holds besides speech: speakers' names, sounds and dialogue dashes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from taf_engine.transcripts.timing import Cue

_LABEL = re.compile(r"([^\s:：!?。、，][^:：!?。、，]{0,59}?) ?(?::(?:\s+|$)|：)")
_TURN = re.compile(r"^\s*(?:>>+|[-‐–—](?![\d>-]))\s*")
_INDEX = r"(?<=[A-Za-z0-9_])(?:\[[^\s\[\]]{0,40}\])+"
_BRACKETED = re.compile(rf"(?P<index>{_INDEX})|\[[^\[\]]{{0,200}}\]:?|[♪♫]")
_FORMULA = re.compile(r"\[(?:[^\w\]]|\d|(?<![A-Za-z])[A-Za-z](?![A-Za-z]))+\]:?")
_SYMBOL = re.compile(r"[%‰°=+×÷±≤≥&$€£¥]")
_ASIDE = re.compile(r"[(（] ?([^\s()（）]{1,30}(?: [^\s()（）]{1,30}){0,2}) ?[)）]:?")
_CONTROLS = re.compile("[\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")
_ANNOUNCEMENTS = (
    "achtung advertencia answer attention beispiel caution conclusion danger error example fact "
    "hint hinweis important nota note notice problem question remember remarque reminder result "
    "rule solution step summary tip tipp update warning warnung wichtig"
)
"""Words that are said before a colon, and name nobody."""


def spoken(cues: Sequence[Cue]) -> list[Cue]:
    """The cues with only their speech, and without those that have none."""
    bodies = [list(_speech(cue.text)) for cue in cues]
    names = _names([lines for lines in bodies if lines])
    result = []
    for cue, lines in zip(cues, bodies, strict=True):
        parts = [_split(line, names) for line in lines]
        text = "\n".join(rest for _, rest in parts if rest)
        if text:
            result.append(replace(cue, text=text, speaker=cue.speaker or parts[0][0]))
    return result


def without_speakers(text: str) -> str:
    """Plain text with a new paragraph in place of each name.

    Prose has colons too, so a name must recur.
    """
    lines = text.splitlines()
    labels = Counter(label for label in map(_label, lines) if label and is_like_a_name(label))
    if max(labels.values(), default=0) < 2 or len(labels) < 2:
        return text
    is_dialogue = labels.total() > text.count("\n") / 4
    names = {label for label, count in labels.items() if count > 1 or is_dialogue}
    parts = (_split(line, names) for line in lines)
    return "\n".join(f"\n{rest}" if name else rest for name, rest in parts)


def _speech(text: str) -> Iterator[str]:
    has_begun = False
    for line in _BRACKETED.sub(_unless_a_sound, _CONTROLS.sub("", text)).split("\n"):
        line = _without_aside(_TURN.sub("", line).strip())
        # A line break may leave a unit or a question mark on its own.
        closes = has_begun and line.startswith(("?", "!", "."))
        if any(map(str.isalnum, line)) or _SYMBOL.search(line) or closes:
            has_begun = True
            yield line


def _unless_a_sound(bracketed: re.Match[str]) -> str:
    """An index, figures and single letters were spoken: "row[j]", "[0, 1]", "[a, b]"."""
    text = bracketed[0]
    is_formula = _FORMULA.fullmatch(text) and any(map(str.isalnum, text))
    return text if bracketed["index"] or is_formula else " "


def _without_aside(line: str) -> str:
    """Without "(laughs)" or "(ANN)". In "(NATO) is", a sentence reads on."""
    aside = _ASIDE.match(line)
    if not aside:
        return line
    rest = line[aside.end() :].strip()
    reads_on = rest[:1].islower() or rest.startswith((",", ".", ";"))
    return rest if not rest or (aside[1].isupper() and not reads_on) else line


def _names(bodies: Sequence[Sequence[str]]) -> set[str]:
    """The labels that are names, given the lines of each cue.

    In "The rule: be brief", the words before the colon were spoken.
    """
    labelled = [(_label(line), line) for lines in bodies for line in lines]
    counts = Counter(label for label, _ in labelled)
    openers = Counter(filter(None, (_label(lines[0]) for lines in bodies)))
    # Zoom labels every cue, with whatever a person chose to be called.
    always = openers.total() >= max(4, 0.9 * len(bodies))
    mostly = openers.total() >= max(2, 0.5 * len(bodies))

    def is_name(label: str, line: str) -> bool:
        if re.fullmatch(r"(?i)speaker[ _]\w{1,3}", label):
            return True
        if always and label in openers:
            return True
        like_a_name = is_like_a_name(label)
        one_word = " " not in label
        # A turn opens with a capital. In "NATO: that is the answer", a sentence reads on.
        _, rest = _split(line, {label})
        if one_word and counts[label] == 1 and rest[:1].islower():
            return False
        if mostly and label in openers and (counts[label] > 1 or like_a_name or one_word):
            return True
        if not like_a_name:
            return False
        if counts[label] > 2 or (len(bodies) == 1 and not one_word):
            return True
        # Capitals mark a name, unless the speech is in capitals too.
        return label.isupper() and (line == f"{label}:" or not line.isupper())

    return {label for label, line in labelled if label and is_name(label, line)}


def is_like_a_name(label: str) -> bool:
    words = label.partition(" (")[0].split()
    cased = label.lower() != label.upper()
    if not cased:
        return len(label) <= 8 and label[0].isalpha()
    return len(words) <= 4 and words[0][0].isupper() and not words[-1][0].islower()


def _label(line: str) -> str:
    match = _LABEL.match(line)
    if not match or match[1].split()[0].casefold() in _ANNOUNCEMENTS.split():
        return ""
    return match[1]


def _split(line: str, names: set[str]) -> tuple[str, str]:
    match = _LABEL.match(line)
    if match and match[1] in names:
        return match[1], line[match.end() :]
    return "", line
