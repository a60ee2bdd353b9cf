"""A journal whose withdrawn sentence is still in it, and in the guesses around it."""

import re

SECRET = re.compile("[Mm]erger|Fusion")
_LINES = """\
{"type": "journal", "t": 0, "version": 1, "started": "2026-03-04T09:30:00+00:00"}
{"type": "ready", "t": 0, "models": [], "device": "cpu", "source": "en", "targets": ["de"]}
{"type": "tail", "t": 0.01, "text": "The merger"}
{"type": "heard", "t": 0.01, "sentence": 0, "text": "The merger."}
{"type": "spoken", "t": 0.01, "sentence": 0, "words": [{"text": "merger.", "start": 0, "end": 1}]}
{"type": "sentence_end", "t": 0.01, "sentence": 0}
{"type": "committed", "t": 0.02, "sentence": 0, "lang": "de", "text": "Die Fusion.", "support": 1}
{"type": "translated", "t": 0.02, "sentence": 0, "lang": "de", "text": "Die Fusion."}
{"type": "heard", "t": 0.03, "sentence": 1, "text": "Welcome", "later_field": 1}
{"type": "pending", "t": 0.03, "sentence": 1, "lang": "de",\
 "words": [{"text": " Fusion", "support": 0.2}]}
{"type": "vote", "t": 0.03, "sentence": 1, "lang": "de", "words": ["Willkommen"], "committed": 1,\
 "futures": [{"text": " to the Merger,", "count": 1, "backing": [1]}]}
{"type": "committed", "t": 0.03, "sentence": 1, "lang": "de", "text": "Willkommen", "support": 1}
{"type": "sentence_end", "t": 0.04, "sentence": 1}
{"type": "translated", "t": 0.04, "sentence": 1, "lang": "de", "text": "Willkommen"}
{"type": "withdrawn", "t": 0.05, "sentence": 0}
"""


def old_journal(folder, ending='{"type": "end"}\n'):
    folder.mkdir(exist_ok=True)
    path = folder / "2026-03-04_09-30-00_ab12.jsonl"
    path.write_text(_LINES + ending)
    return path
