"""Cutting a stream of audio into utterances, and deciding when to recognise them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from taf_engine.errors import Supervise, unsupervised
from taf_engine.events import TimedWord
from taf_engine.protocols import SAMPLE_RATE, Floats, Recogniser, SpokenWord
from taf_engine.speech.gate import CLOSES, FRAME_S, OPENS, Gate
from taf_engine.speech.wording import Wording
from taf_engine.text.languages import LANGUAGES
from taf_engine.text.words import closing_marks, joined, words_of

LEAD_S = 1.2
"""Audio kept from before the gate opened. After music, it opens a whole word late."""
SHORTEST_S = 0.2
"""Less voice than this is a click or a cough."""
STEP_S = 0.3
"""New audio that is worth another pass."""
BREAK_S = 0.6
"""Silence after which the words so far are settled."""
PAUSE_S = 1.6
"""Silence that ends a sentence, whatever its punctuation."""
WORD_S, LETTER_S = 0.15, 0.06
"""A recogniser may tell only where a word ends. Its length then stands in for its start."""


@dataclass(frozen=True)
class Speech:
    words: tuple[TimedWord, ...] = ()
    """New words that will not change, with their times in the audio."""
    tail: tuple[str, ...] = ()
    """The guess at what follows them, which may."""
    paused: bool = False
    wordless_s: float = 0.0
    """Sound that the gate took for speech, and that was given up with no words."""
    mark: TimedWord | None = None
    """Punctuation for the last word before these, which has only now been confirmed."""
    from_s: float = 0.0
    """Where the audio that was new to this pass starts, in the block that was fed."""


class Listener:
    def __init__(
        self, recogniser: Recogniser, gate: Gate, supervise: Supervise = unsupervised
    ) -> None:
        self._gate = gate
        self._window = recogniser.window(supervise)
        self._wording = Wording(LANGUAGES[recogniser.language])
        self._lead: deque[Floats] = deque(maxlen=round(LEAD_S / FRAME_S))
        self._voice_s = self._silence_s = self._unheard_s = 0.0
        self._paused = True
        self._now_s = self._window_end_s = self._spoken_s = 0.0

    @property
    def idle(self) -> bool:
        """Whether the speaker has paused, and all before has been passed on."""
        return self._paused

    def feed(self, audio: Floats, start_s: float | None = None) -> Iterator[Speech]:
        """Take any amount of 16 kHz audio. What has piled up costs as few passes as it can.

        `start_s` is its place in the input, if it does not simply follow the last audio.
        """
        if start_s is not None:
            self._now_s = start_s - len(self._gate.leftover) / SAMPLE_RATE
        frames = self._gate(audio)
        for index, (frame, probability) in enumerate(frames):
            from_s = index * FRAME_S - self._unheard_s
            yield from (replace(speech, from_s=from_s) for speech in self._take(frame, probability))
        if self._unheard_s >= STEP_S and self._voice_s >= SHORTEST_S:
            from_s = len(frames) * FRAME_S - self._unheard_s
            yield replace(self._recognise(), from_s=from_s)

    def flush(self) -> Speech:
        """The audio has ended: everything that is left becomes stable."""
        return self._result([*self._conclude(), *self._window.clear()], paused=True)

    def _take(self, frame: Floats, probability: float) -> Iterator[Speech]:
        self._now_s += FRAME_S
        voiced = probability >= (CLOSES if self._voice_s else OPENS)
        self._silence_s = 0 if voiced else self._silence_s + FRAME_S
        if probability >= OPENS:
            self._voice_s += FRAME_S
        self._lead.append(frame)
        if not self._voice_s:
            if self._silence_s >= PAUSE_S and not self._paused:
                self._paused = True
                yield self._result(self._window.clear(), paused=True)
            return
        self._paused = False
        self._unheard_s += FRAME_S
        self._window_end_s = self._now_s
        while self._lead:
            self._window.add(self._lead.popleft())
        if self._silence_s >= BREAK_S:
            yield self._result(self._conclude())
        elif self._window.full:
            yield self._recognise()

    def _recognise(self) -> Speech:
        return self._result(self._window.recognise())

    def _conclude(self) -> list[SpokenWord]:
        was_speech = self._voice_s >= SHORTEST_S
        self._voice_s = 0
        return self._window.conclude(self._silence_s) if was_speech else self._window.clear()

    def _result(self, words: list[SpokenWord], paused: bool = False) -> Speech:
        wordless_s = self._window.wordless_s
        self._window.wordless_s = self._unheard_s = 0
        timed = [self._timed(word) for word in words if words_of(word.text)]
        written = self._wording.take(timed, last=paused)
        tail = [word.text for word in self._wording.waiting]
        tail += (word for word in self._window.tail if not self._wording.is_filler(word))
        is_late = bool(written) and written[0].text == closing_marks(written[0].text)
        mark = written.pop(0) if is_late else None
        return Speech(tuple(written), tuple(words_of(joined(tail))), paused, wordless_s, mark)

    def _timed(self, word: SpokenWord) -> TimedWord:
        """On the input's clock, and never before the word before it."""
        end_s = max(self._window_end_s + word.end_s, self._spoken_s)
        if word.start_s is None:
            start_s = end_s - WORD_S - LETTER_S * len(word.text)
        else:
            start_s = self._window_end_s + word.start_s
        start_s = max(start_s, self._spoken_s)
        self._spoken_s = end_s
        return TimedWord(joined(words_of(word.text)), round(start_s, 3), round(end_s, 3))
