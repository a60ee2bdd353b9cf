"""What the engine tells its views. `docs/events.md` describes the JSON form."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

from taf_engine.options import Options


@dataclass(frozen=True)
class Event:
    type: ClassVar[str]

    def to_json(self, t: float) -> dict[str, Any]:
        return {"type": self.type, "t": round(t, 3), **asdict(self)}


type Emit = Callable[[Event], None]


@dataclass(frozen=True)
class Heard(Event):
    """Source words that will not change. A piece includes the space before it."""

    type = "heard"
    sentence: int
    text: str


@dataclass(frozen=True, slots=True)
class TimedWord:
    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Spoken(Event):
    """When the words that were just heard were said, in seconds on the input's own clock."""

    type = "spoken"
    sentence: int
    words: tuple[TimedWord, ...]


@dataclass(frozen=True)
class Tail(Event):
    """What the recogniser thinks comes after the heard words. It replaces the last tail."""

    type = "tail"
    text: str


@dataclass(frozen=True)
class Committed(Event):
    """Translation that will not change. A piece includes the space before it."""

    type = "committed"
    sentence: int
    lang: str
    text: str
    support: float


@dataclass(frozen=True)
class PendingWord:
    text: str
    support: float


@dataclass(frozen=True)
class Pending(Event):
    """The likeliest words after the committed ones. They replace the last such list."""

    type = "pending"
    sentence: int
    lang: str
    words: tuple[PendingWord, ...]


@dataclass(frozen=True)
class Voter:
    text: str
    count: int
    backing: tuple[float, ...]


@dataclass(frozen=True)
class Vote(Event):
    """How far each future backed each of `words`, of which the first `committed` passed."""

    type = "vote"
    sentence: int
    lang: str
    words: tuple[str, ...]
    committed: int
    futures: tuple[Voter, ...]


@dataclass(frozen=True)
class SentenceEnd(Event):
    """The source sentence has ended. The rest of its translation follows."""

    type = "sentence_end"
    sentence: int


@dataclass(frozen=True)
class Translated(Event):
    """A sentence's translation is complete. `text` is the join of its committed pieces."""

    type = "translated"
    sentence: int
    lang: str
    text: str


@dataclass(frozen=True)
class Withdrawn(Event):
    """A person took the sentence back. The engine never does so by itself."""

    type = "withdrawn"
    sentence: int


@dataclass(frozen=True)
class Announcement(Event):
    """The operator's typed words to the audience. They stand until the next, which may be empty."""

    type = "announcement"
    text: str


@dataclass(frozen=True)
class Blank(Event):
    """The operator has blanked the screens, or let them show again."""

    type = "blank"
    on: bool


@dataclass(frozen=True)
class Lag(Event):
    """The longest that live input has lately waited for its result, and the work that is shed."""

    type = "lag"
    seconds: float
    shed: str


@dataclass(frozen=True)
class Notice(Event):
    type = "notice"
    text: str


class SilenceNotice(Notice):
    """It holds only until the next words are heard."""


@dataclass(frozen=True)
class Progress(Event):
    """How far a model has come in being installed or loaded, from 0 to 1 if that is known."""

    type = "progress"
    text: str
    fraction: float | None = None


@dataclass(frozen=True)
class Ready(Event):
    """The models have loaded, and the input begins. It comes again after each change of options."""

    type = "ready"
    models: tuple[str, ...]
    device: str
    source: str
    targets: tuple[str, ...]
    reverted: bool = False
    """Whether a change was asked for, and failed."""
    options: Options | None = field(default=None, compare=False)
    """All that are now in force. They are not in the JSON, so an event from a journal has none."""
    listening: str = ""
    """For speech: which recogniser is listening, and why."""

    def to_json(self, t: float) -> dict[str, Any]:
        entry = super().to_json(t)
        del entry["options"]
        return entry
