"""Plain text: one sentence on each line."""

from taf_engine.transcripts.talk import Talk


def text(talk: Talk, lang: str) -> str:
    lines = (sentence.text(lang) for sentence in talk.sentences.values())
    return "".join(f"{line}\n" for line in lines if line)
