"""A transcript as an input, word by word."""

from dataclasses import dataclass, field
from typing import ClassVar

from taf_engine.events import TimedWord
from taf_engine.live.governor import Governor
from taf_engine.live.playhead import Playhead
from taf_engine.live.run import Run
from taf_engine.transcripts.read.transcript import Transcript, Untimed


@dataclass(frozen=True)
class TextInput:
    speech: ClassVar[bool] = False
    text: Transcript | str
    realtime: bool = False
    """Whether words arrive when they were spoken, or each as soon as the last is done."""
    playhead: Playhead = field(default_factory=Playhead)

    @property
    def duration_s(self) -> float:
        return self._transcript.duration_s

    @property
    def _transcript(self) -> Transcript:
        return Untimed(self.text) if isinstance(self.text, str) else self.text

    def play(self, run: Run) -> None:
        governor = Governor(run.engine, run.emit)
        for words in self._transcript.passages():
            waiting: list[TimedWord] = []
            for count, word in enumerate(words, start=1):
                if not self._wait_for(word, run):
                    run.engine.read_timed(waiting, last=True)
                    return
                waiting.append(word)
                last = count == len(words)
                # When behind, all the words that are waiting go in one step.
                if last or not self._is_overdue(words[count]):
                    run.engine.read_timed(waiting, last=last)
                    if self.realtime:
                        governor.note(max(self.playhead.late_s(waiting[0].end), 0))
                    waiting.clear()

    def _is_overdue(self, word: TimedWord) -> bool:
        return self.realtime and self.playhead.late_s(word.end) > 0

    def _wait_for(self, word: TimedWord, run: Run) -> bool:
        def is_due() -> bool:
            steered = run.stop.is_set() or not self.playhead.moving
            return steered or self.playhead.late_s(word.end) >= 0

        def meanwhile() -> None:
            run.attend(self.playhead.hold)
            run.engine.predict(is_due)

        if self.realtime:
            return self.playhead.wait_for(word.end, run.stop, meanwhile)
        run.attend()
        return not run.stop.is_set()
