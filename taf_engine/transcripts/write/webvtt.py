"""WebVTT subtitles."""

import html
import re

from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.cues import subtitles
from taf_engine.transcripts.write.markup import JOINER, escaped_lines, timing_line

# The brace and the backslash mean nothing here, but many players pass WebVTT on as ASS.
_ASS_MARKUP = re.compile(r"\{(?=\\|\w:)|\\(?=[Nnh])")


def vtt(talk: Talk, lang: str) -> str:
    blocks = ["WEBVTT\n\n"]
    for cue in subtitles(talk, lang):
        text = "\n".join(escaped_lines(cue, lang, _escape))
        blocks.append(f"{timing_line(cue)}\n{text}\n\n")
    return "".join(blocks)


def _escape(line: str) -> str:
    return _ASS_MARKUP.sub(rf"\g<0>{JOINER}", html.escape(line, quote=False))
