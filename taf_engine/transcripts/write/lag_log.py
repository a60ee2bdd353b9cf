"""A whole talk as one line of SimulEval's log, which is what OmniSTEval scores."""

import json

from taf_engine.text.words import gap, units
from taf_engine.transcripts.talk import Talk


def lag_log(talk: Talk, lang: str, recording: str) -> str:
    """Each word's time is that of its first piece's commit, in milliseconds."""
    prediction = ""
    times: list[int] = []
    for sentence in talk.sentences.values():
        text, before = "", len(times)
        for t, piece in sentence.pieces(lang):
            text += piece
            times += [round(1000 * t)] * (before + len(units(text, lang)) - len(times))
        prediction += gap(prediction, text) + text
    # A live run has one clock, so there is no lag without the computing.
    line = {
        "source": recording,
        "prediction": " ".join(prediction.split()),
        "delays": times,
        "elapsed": times,
    }
    return json.dumps(line, ensure_ascii=False) + "\n"
