"""A talk's abstract, notes or earlier transcripts, as running text for a language model."""

from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.text.languages import Language
from taf_engine.text.words import joined
from taf_engine.transcripts.journal import is_journal, read_journal
from taf_engine.transcripts.read.transcript import is_transcript, read_transcript
from taf_engine.transcripts.talk import Talk


def read_material(path: Path, language: Language) -> str:
    if is_journal(path):
        talk = Talk.of(read_journal(path))
        pieces = [sentence.text(sentence.source) for sentence in talk.sentences.values()]
    elif is_transcript(path):
        passages = read_transcript(path, language).passages()
        pieces = [
            joined((word.text for word in words), spaced=language.spaced) for words in passages
        ]
    else:
        raise TafError(f"Cannot read {path}: notes must be plain text, a transcript or a journal.")
    return joined(pieces, spaced=language.spaced)
