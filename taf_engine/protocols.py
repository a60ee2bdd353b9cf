"""What the engine asks of its models."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from taf_engine.errors import Supervise
from taf_engine.options import Options
from taf_engine.text.glossary import Glossary

type Floats = NDArray[np.float32]

SAMPLE_RATE = 16_000
UNWRITABLE = "\ufffd"
"""The piece of a translator's unknown token."""
HALF_CHARACTER = "\u4e00"
"""Stands in a piece for the first bytes of a Chinese or Japanese character."""
CONTINUATION = "\u200d"
"""The piece of a token that starts inside a character, and the first bytes of any other one."""


class Decoding(Protocol):
    """Several sources being translated in lockstep, one row each."""

    @property
    def probabilities(self) -> Floats:
        """[rows, vocabulary] for the next token."""

    @property
    def attention(self) -> Floats:
        """[rows, source tokens] for the next token, without any tag, prompt or end token."""

    def advance(self, tokens: Sequence[int]) -> None:
        """Append one token to each row."""

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these rows, in this order, before the next `advance`. A row may recur."""


class Translator(Hashable, Protocol):
    @property
    def pieces(self) -> Sequence[str]:
        """The text of each token, empty for a control token.

        One that starts a word starts with a space, but for a chat model's very first word. Pieces
        show where words end; only `text` is exact.
        """

    @property
    def anchored(self) -> bool:
        """Whether the attention reliably peaks on the source word that is being translated."""

    @property
    def end(self) -> int: ...

    @property
    def max_tokens(self) -> int:
        """The longest source or translation that the model can hold."""

    def count(self, source: str) -> int:
        """The number of tokens in a source, which are the first columns of the attention."""

    def text(self, tokens: Sequence[int]) -> str:
        """What the tokens spell, with any leading space, and with no half character at the end."""

    def knows(self, letter: str) -> bool: ...

    def start(self, sources: Sequence[str], prefix: Sequence[int]) -> Decoding:
        """Begin to translate each source, with `prefix` forced."""


class LanguageModel(Protocol):
    def count(self, text: str) -> int:
        """The number of tokens in a text."""

    def sample(
        self,
        context: str,
        text: str,
        options: Options,
        sentence: int,
        enough: Callable[[str], bool],
    ) -> list[str]:
        """`options.futures` ways in which `text`, which ends in a whole word, may go on.

        The result depends on the arguments alone, and is empty while a server is down. A sample
        stops early once it is `enough`.
        """

    def likeliest(
        self, context: str, text: str, options: Options, check: Callable[[], None]
    ) -> tuple[str, float]:
        """The likeliest word after `text`, or nothing, and its probability.

        `check` is called before each pass.
        """

    def fork(self) -> Self:
        """A copy with a cache of its own. A cache's state can change a result's last digits."""


@dataclass(frozen=True)
class SpokenWord:
    text: str
    end_s: float
    """Where in the window the word ends."""
    probability: float = 1.0
    start_s: float | None = None
    """None if the recogniser does not tell."""

    def moved(self, by_s: float) -> SpokenWord:
        start_s = None if self.start_s is None else self.start_s + by_s
        return replace(self, start_s=start_s, end_s=self.end_s + by_s)


class SpeechWindow(Protocol):
    """The latest speech, which is recognised again as it grows.

    The words that it returns are stable. Their times count back from its newest sound. A word that
    is only punctuation is a *late mark*: it closes the word before it.
    """

    wordless_s: float
    """How much sound has been given up with no words for it."""

    @property
    def tail(self) -> list[str]:
        """The guess at the words after the stable ones."""

    @property
    def full(self) -> bool:
        """Whether it must be recognised before it takes more sound."""

    def add(self, audio: Floats) -> None: ...

    def recognise(self) -> list[SpokenWord]:
        """Run one pass."""

    def conclude(self, silence_s: float) -> list[SpokenWord]:
        """Run one pass, since the speech stopped `silence_s` ago. It may yet go on."""

    def clear(self) -> list[SpokenWord]:
        """The speech is over. Give up the sound, and any words that were still held back."""


class Recogniser(Protocol):
    language: str

    def window(self, supervise: Supervise) -> SpeechWindow:
        """An empty one, for a stream of speech."""

    def rehearse(self, audio: Floats) -> None:
        """Make every kind of call to the model, to warm it up or to convert it."""

    def expect(self, terms: Sequence[str]) -> None:
        """Spell these as given from now on, wherever they are said."""

    def identify(self, audio: Floats) -> tuple[str, float]:
        """The code of the likeliest language, and its probability."""


@dataclass(frozen=True)
class Models:
    """The models of a run. One that the options or the input do not call for is None."""

    translators: Mapping[str, Translator] = field(default_factory=dict)
    """By target language."""
    language_model: LanguageModel | None = None
    recogniser: Recogniser | None = None
    names: tuple[str, ...] = ()
    device: str = "cpu"
    glossary: Glossary = field(default_factory=Glossary)
    notes: str = ""
    listening: str = ""
    """Which recogniser it is, and why."""
