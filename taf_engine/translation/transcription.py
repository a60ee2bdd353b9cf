"""Plain captions, for a language that needs no translation."""

from collections.abc import Callable
from copy import copy
from typing import Self

from taf_engine.errors import Supervise
from taf_engine.events import Committed, Emit, Translated


class Transcription:
    """A sentence in its own language."""

    def __init__(self, sentence: int, lang: str, emit: Emit) -> None:
        self._sentence = sentence
        self._lang = lang
        self._emit = emit
        self._shown = 0

    def fork(self, emit: Emit, check: Callable[[], None]) -> Self:
        twin = copy(self)
        twin._emit = emit
        return twin

    def follow(self, heard: str) -> None:
        if heard[self._shown :]:
            self._emit(Committed(self._sentence, self._lang, heard[self._shown :], 1.0))
            self._shown = len(heard)

    def finish(self, heard: str, supervise: Supervise) -> None:
        self._emit(Translated(self._sentence, self._lang, heard))
