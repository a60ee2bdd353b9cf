"""Advanced SubStation Alpha subtitles."""

from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timing import clock
from taf_engine.transcripts.write.cues import subtitles
from taf_engine.transcripts.write.markup import JOINER, escaped_lines

_HEADER = """\
[Script Info]
ScriptType: v4.00+
PlayResX: 1920
PlayResY: 1080
WrapStyle: 0
ScaledBorderAndShadow: yes

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, \
Bold, Italic, Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, \
Shadow, Alignment, MarginL, MarginR, MarginV, Encoding
Style: Default,Arial,64,&H00FFFFFF,&H00FFFFFF,&H00000000,&H80000000,\
0,0,0,0,100,100,0,0,1,3,1,2,60,60,60,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""


def ass(talk: Talk, lang: str) -> str:
    lines = [_HEADER]
    for cue in subtitles(talk, lang):
        start = clock(cue.start_s, decimals=2, hour_digits=1)
        end = clock(cue.end_s, decimals=2, hour_digits=1)
        text = r"\N".join(escaped_lines(cue, lang, _escape))
        lines.append(f"Dialogue: 0,{start},{end},Default,,0,0,0,,{text}\n")
    return "".join(lines)


def _escape(line: str) -> str:
    return line.replace("\\", f"\\{JOINER}").replace("{", f"\\{{{JOINER}")
