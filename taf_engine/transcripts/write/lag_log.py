"""A whole talk as one line of SimulEval's log, which is what OmniSTEval scores."""

import json
from pathlib import Path

from taf_engine.text.words import gap, units
from taf_engine.transcripts.talk import Talk


def lag_log(talk: Talk, lang: str, path: Path) -> str:
    """Each word's time is that of its first piece's commit, in milliseconds."""
    prediction = ""
    times: list[int] = []
    for sentence in talk.sentences.values():
        text = ""
        earlier_units = len(times)
        for t, piece in sentence.pieces(lang):
            text += piece
            new_units = earlier_units + len(units(text, lang)) - len(times)
            times += [round(1000 * t)] * new_units
        prediction += gap(prediction, text) + text
    # A live run has one clock, so there is no lag without the computing.
    line = {
        "source": _recording(path, lang),
        "prediction": " ".join(prediction.split()),
        "delays": times,
        "elapsed": times,
    }
    return json.dumps(line, ensure_ascii=False) + "\n"


def _recording(log: Path, lang: str) -> str:
    """The name by which a scorer finds the references.

    It is talk.wav for talk.wav.log, and for talk.wav.de.log.
    """
    return log.stem.removesuffix(f".{lang}")
