"""What the subtitle formats share: a cue's times, and its lines made safe for a player."""

from collections.abc import Callable

from taf_engine.text.languages import language
from taf_engine.transcripts.timing import clock
from taf_engine.transcripts.write.cues import Subtitle

JOINER = "\u2060"
"""It has no width, and breaks up what a player would take for markup.

SRT has no other way to escape.
"""


def timing_line(cue: Subtitle) -> str:
    return f"{clock(cue.start_s)} --> {clock(cue.end_s)}"


def escaped_lines(cue: Subtitle, lang: str, escape: Callable[[str], str]) -> list[str]:
    lines = [escape(line) for line in cue.lines]
    if language(lang).right_to_left:
        # Most players lay a line out from the left, which would put a full stop at the wrong end.
        return [f"\u202b{line}\u202c" for line in lines]
    return lines
