"""What a transcript holds besides speech: speakers' names, sounds and dialogue dashes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from taf_engine.transcripts.timing import Cue

_LABEL = re.compile(r"([^\s:：!?。、，][^:：!?。、，]{0,59}?) ?(?::(?:\s+|$)|：)")
_TURN = re.compile(r"^\s*(?:>>+|[-‐–—](?![\d>-]))\s*")
_SOUND = re.compile(r"\[[^\[\]]{0,200}\]:?|[♪♫]")
_ASIDE = re.compile(r"[(（] ?([^\s()（）]{1,30}(?: [^\s()（）]{1,30}){0,2}) ?[)）]:?")
_CONTROLS = re.compile("[\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")


def spoken(cues: Sequence[Cue]) -> list[Cue]:
    """The cues with only their speech, and without those that have none."""
    bodies = [list(_speech(cue.text)) for cue in cues]
    names = _names([lines for lines in bodies if lines])
    result = []
    for cue, lines in zip(cues, bodies, strict=True):
        parts = [_split(line, names) for line in lines]
        if text := "\n".join(rest for _, rest in parts if rest):
            result.append(replace(cue, text=text, speaker=cue.speaker or parts[0][0]))
    return result


def without_speakers(text: str) -> str:
    """Plain text with a new paragraph in place of each name. Prose has colons too, so a name must recur."""
    labels = Counter(
        label for line in text.splitlines() if (label := _label(line)) and _is_like_a_name(label)
    )
    if max(labels.values(), default=0) < 2 or len(labels) < 2:
        return text
    names = {
        label
        for label, count in labels.items()
        if count > 1 or labels.total() > text.count("\n") / 4
    }
    parts = (_split(line, names) for line in text.splitlines())
    return "\n".join("\n" * bool(name) + rest for name, rest in parts)


def _speech(text: str) -> Iterator[str]:
    for line in _SOUND.sub(" ", _CONTROLS.sub("", text)).split("\n"):
        line = _TURN.sub("", line).strip()
        if (aside := _ASIDE.match(line)) and (aside[0] == line or aside[1].isupper()):
            line = line[aside.end() :].strip()
        if any(map(str.isalnum, line)):
            yield line


def _names(bodies: Sequence[Sequence[str]]) -> set[str]:
    """The labels that are names. In "The rule: be brief", the words before the colon were spoken."""
    opening = sum(bool(_label(lines[0])) for lines in bodies)
    labelled = [(label, line) for lines in bodies for line in lines if (label := _label(line))]
    counts = Counter(label for label, _ in labelled)
    # Zoom labels every cue, with whatever a person chose to be called.
    always, mostly = opening >= max(4, 0.9 * len(bodies)), opening >= max(2, 0.5 * len(bodies))
    first = {_label(lines[0]) for lines in bodies}
    return {
        label
        for label, line in labelled
        if (
            label in first
            and (
                always
                or (mostly and (counts[label] > 1 or _is_like_a_name(label) or " " not in label))
            )
        )
        or (_is_like_a_name(label) and (counts[label] > 2 or (len(bodies) == 1 and " " in label)))
        or (
            label.isupper()
            and _is_like_a_name(label)
            and (line == f"{label}:" or not line.isupper())
        )
        or re.fullmatch(r"(?i)speaker[ _]\w{1,3}", label)
    }


def _is_like_a_name(label: str) -> bool:
    words = label.partition(" (")[0].split()
    cased = label.lower() != label.upper()
    if not cased:
        return len(label) <= 8 and label[0].isalpha()
    return len(words) <= 4 and words[0][0].isupper() and not words[-1][0].islower()


def _label(line: str) -> str:
    return match[1] if (match := _LABEL.match(line)) else ""


def _split(line: str, names: set[str]) -> tuple[str, str]:
    match = _LABEL.match(line)
    return (match[1], line[match.end() :]) if match and match[1] in names else ("", line)
