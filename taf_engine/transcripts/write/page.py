"""A web page with the source and its translation side by side."""

import html

from taf_engine.text.languages import LANGUAGES
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timing import clock
from taf_engine.transcripts.write.cues import one_line, timed

_HEADER = """\
<!DOCTYPE html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Transcript</title>
<style>
body { font: 17px/1.45 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; width: 100%; }
td { padding: .4em .7em; border-top: 1px solid #ddd; vertical-align: top; \
overflow-wrap: anywhere; }
td:first-child { color: #666; white-space: nowrap; font-variant-numeric: tabular-nums; }
td[lang] { width: 47%; }
</style>
<table>
"""


def page(talk: Talk, lang: str) -> str:
    rows = []
    for sentence, words in timed(talk):
        start = clock(words[0].start, decimals=0, hour_digits=1)
        codes = [lang] if lang == sentence.source else [sentence.source, lang]
        cells = "".join(_cell(sentence.text(code), code) for code in codes)
        rows.append(f"<tr><td>{start}</td>{cells}</tr>\n")
    return _HEADER + "".join(rows) + "</table>\n"


def _cell(text: str, code: str) -> str:
    direction = "rtl" if code in LANGUAGES and LANGUAGES[code].right_to_left else "ltr"
    return f'<td lang="{html.escape(code)}" dir="{direction}">{html.escape(one_line(text))}</td>'
