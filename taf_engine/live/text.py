"""A text as an input, word by word."""

import time
from dataclasses import dataclass
from typing import ClassVar

from taf_engine.live.governor import Governor
from taf_engine.live.run import Run
from taf_engine.sentences import has_ending
from taf_engine.transcripts.plain import passages

WORD_S = 0.4
"""150 words a minute."""
BREATH_S = 0.6


@dataclass(frozen=True)
class TextInput:
    speech: ClassVar[bool] = False
    text: str
    realtime: bool = False
    """Whether words arrive as fast as they would be spoken, or each as soon as the last is done."""

    def play(self, run: Run) -> None:
        governor = Governor(run.engine, run.emit)
        due = waiting_since = time.monotonic()
        for words in passages(self.text):
            waiting: list[str] = []
            for count, word in enumerate(words, start=1):
                paused: list[float] = []
                run.attend(paused.append)
                due += WORD_S + sum(paused)
                if run.stop.wait(max(due - time.monotonic(), 0) if self.realtime else 0):
                    run.engine.read(" ".join(waiting), last=True)
                    return
                waiting_since = waiting_since if waiting else due
                waiting.append(word)
                due += BREATH_S * has_ending(word)
                # When behind, all the words that are waiting go in one step.
                if count == len(words) or not (self.realtime and time.monotonic() >= due + WORD_S):
                    run.engine.read(" ".join(waiting), last=count == len(words))
                    waiting.clear()
                    if self.realtime:
                        governor.note(time.monotonic() - waiting_since)
