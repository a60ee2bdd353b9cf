"""One writer for each extension. A writer gives the whole text of a file, from a talk and one of its languages."""

import html
import re
from collections.abc import Callable, Iterator

from taf_engine.text.languages import LANGUAGES, language
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.cues import Subtitle, one_line, subtitles, timed

JOINER = "\u2060"
"""It has no width, and breaks up what a player would take for markup. SRT has no other way to escape."""

_ASS_HEADER = """\
[Script Info]
ScriptType: v4.00+
PlayResX: 1920
PlayResY: 1080
WrapStyle: 0
ScaledBorderAndShadow: yes

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, \
MarginV, Encoding
Style: Default,Arial,64,&H00FFFFFF,&H00FFFFFF,&H00000000,&H80000000,0,0,0,0,100,100,0,0,1,3,1,2,60,60,60,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""
_PAGE = """\
<!DOCTYPE html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Transcript</title>
<style>
body { font: 17px/1.45 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; width: 100%; }
td { padding: .4em .7em; border-top: 1px solid #ddd; vertical-align: top; overflow-wrap: anywhere; }
td:first-child { color: #666; white-space: nowrap; font-variant-numeric: tabular-nums; }
td[lang] { width: 47%; }
</style>
<table>
"""


def text(talk: Talk, lang: str) -> str:
    return "".join(
        f"{line}\n" for sentence in talk.sentences.values() if (line := sentence.text(lang))
    )


def srt(talk: Talk, lang: str) -> str:
    def escape(line: str) -> str:
        return re.sub(
            r"<(?=[^\d\s]| *[a-zA-Z] *>)|\{(?=\\|\w:)|\\|--(?=>)|&(?=#?\w+;)",
            rf"\g<0>{JOINER}",
            line,
        )

    return "".join(
        f"{number}\n{_times(cue).replace('.', ',')}\n"
        + "\n".join(_lines(cue, lang, escape))
        + "\n\n"
        for number, cue in enumerate(subtitles(talk, lang), start=1)
    )


def vtt(talk: Talk, lang: str) -> str:
    def escape(line: str) -> str:
        # The brace and the backslash mean nothing here, but many players pass WebVTT on as ASS.
        return re.sub(
            r"\{(?=\\|\w:)|\\(?=[Nnh])", rf"\g<0>{JOINER}", html.escape(line, quote=False)
        )

    cues = (
        "\n".join([_times(cue), *_lines(cue, lang, escape)]) + "\n\n"
        for cue in subtitles(talk, lang)
    )
    return "WEBVTT\n\n" + "".join(cues)


def ass(talk: Talk, lang: str) -> str:
    def escape(line: str) -> str:
        return line.replace("\\", f"\\{JOINER}").replace("{", f"\\{{{JOINER}")

    return _ASS_HEADER + "".join(
        f"Dialogue: 0,{clock(cue.start_s, 2, 1)},{clock(cue.end_s, 2, 1)},Default,,0,0,0,,"
        + "\\N".join(_lines(cue, lang, escape))
        + "\n"
        for cue in subtitles(talk, lang)
    )


def page(talk: Talk, lang: str) -> str:
    """The source and its translation side by side."""

    def cell(content: str, code: str) -> str:
        direction = "rtl" if code in LANGUAGES and LANGUAGES[code].right_to_left else "ltr"
        return f'<td lang="{html.escape(code)}" dir="{direction}">{html.escape(one_line(content))}</td>'

    rows = (
        f"<tr><td>{clock(words[0].start, 0, 1)}</td>"
        + "".join(
            cell(sentence.text(code), code) for code in dict.fromkeys((sentence.source, lang))
        )
        + "</tr>\n"
        for sentence, words in timed(talk)
    )
    return _PAGE + "".join(rows) + "</table>\n"


WRITERS: dict[str, Callable[[Talk, str], str]] = {
    ".txt": text,
    ".srt": srt,
    ".vtt": vtt,
    ".ass": ass,
    ".html": page,
}


def clock(seconds: float, decimals: int = 3, hour_digits: int = 2) -> str:
    whole, part = divmod(round(seconds * 10**decimals), 10**decimals)
    fraction = f".{part:0{decimals}}" if decimals else ""
    return f"{whole // 3600:0{hour_digits}}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


def _times(cue: Subtitle) -> str:
    return f"{clock(cue.start_s)} --> {clock(cue.end_s)}"


def _lines(cue: Subtitle, lang: str, escape: Callable[[str], str]) -> Iterator[str]:
    # Most players lay a line out from the left, which would put a full stop at the wrong end.
    form = "\u202b{}\u202c" if language(lang).right_to_left else "{}"
    return (form.format(escape(line)) for line in cue.lines)
