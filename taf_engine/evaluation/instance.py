"""One sentence's record, and its line in SimulEval's log."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class Guessed:
    """A step that was taken ahead of its word."""

    read: int
    """The source units that had been read."""
    word: str
    hit: bool
    shown: str
    """The translation that was committed, and after it what the guess would commit."""


@dataclass(frozen=True)
class Instance:
    source: str
    reference: str
    prediction: str
    source_length: int
    delays: tuple[int, ...]
    """For each predicted unit, the source units read when its first piece was committed."""
    elapsed: tuple[float, ...]
    """The same, in the source units that a speaker would have said by the time it was computed."""
    step_ms: tuple[float, ...]
    """For each source word, all the computing that it caused."""
    guesses: tuple[Guessed, ...] | None = None
    hit_ms: tuple[float, ...] = ()
    """For each word that was guessed, the time from its arrival to its commits."""

    def to_log(self, index: int) -> dict[str, Any]:
        return {"index": index, "prediction_length": len(self.delays), **asdict(self)}

    @classmethod
    def from_log(cls, line: dict[str, Any]) -> Self:
        values = {field.name: line[field.name] for field in fields(cls)}
        if values["guesses"] is not None:
            values["guesses"] = [Guessed(**guess) for guess in values["guesses"]]
        values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
        return cls(**values)
