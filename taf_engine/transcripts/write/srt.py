"""SubRip subtitles."""

import re

from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.cues import subtitles
from taf_engine.transcripts.write.markup import JOINER, escaped_lines, timing_line

BRACES = {"{": f"\u2774{JOINER}", "}": f"{JOINER}\u2775"}
"""libass hides what stands in braces, and other players show its escape. These only look alike."""
# The start of a tag, of an ASS escape, of a timing arrow, and of an entity.
_MARKUP = re.compile(r"<|\\|--(?=>)|&(?=#?\w+;)")


def srt(talk: Talk, lang: str) -> str:
    blocks = []
    for number, cue in enumerate(subtitles(talk, lang), start=1):
        times = timing_line(cue).replace(".", ",")
        text = "\n".join(escaped_lines(cue, lang, _escape))
        blocks.append(f"{number}\n{times}\n{text}\n\n")
    return "".join(blocks)


def _escape(line: str) -> str:
    return _MARKUP.sub(rf"\g<0>{JOINER}", line).translate(str.maketrans(BRACES))
