"""Imagining how a sentence may go on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from taf_engine import loops, sentences
from taf_engine.guards import ORDINARY_REPEATS
from taf_engine.languages import language
from taf_engine.options import Options
from taf_engine.protocols import LanguageModel


@dataclass(frozen=True)
class Future:
    text: str
    """Words that nobody has said, with the space before them."""
    count: int = 1
    """How many samples came out like this."""


class Imagination:
    """A language model, and the earlier sentences that are its context."""

    def __init__(self, model: LanguageModel, context_tokens: int) -> None:
        self.model = model
        self._limit = context_tokens
        self._earlier: dict[int, tuple[str, int]] = {}

    def remember(self, sentence: int, text: str) -> None:
        self._earlier[sentence] = (text, self.model.count(" " + text))
        if self._context_tokens() > self._limit:
            # Each trim costs the model its cache, so trim in large steps.
            while len(self._earlier) > 1 and self._context_tokens() > self._limit * 2 / 3:
                del self._earlier[next(iter(self._earlier))]

    def forget(self, sentence: int | None = None) -> None:
        """Take one sentence out of the context, or all of them."""
        self._earlier = {number: entry for number, entry in self._earlier.items() if sentence not in (None, number)}

    def imagine(self, sentence: int, heard: Sequence[str], tail: Sequence[str], options: Options) -> list[Future]:
        """Futures of the `heard` words, with duplicates merged.

        The anchored vote starts them with the recogniser's unstable `tail`. In the paper's vote
        those words would win unanimously, so it ignores them.
        """
        anchored = options.policy == "anchored"
        # A recogniser closes with a full stop wherever the audio happens to end.
        ahead = " ".join(tail).rstrip(".!?…,-").split() if anchored else []

        def cut(sample: str) -> list[str]:
            words = [*ahead, *sample.partition("\n")[0].split()]
            ended = sentences.split(words, language(options.source))[0] if anchored else []
            return ended[0] if ended else words

        def enough(sample: str) -> bool:
            return "\n" in sample or len(cut(sample + " x")) <= len(ahead) + len(sample.split())

        context = " ".join(text for text, _ in self._earlier.values())
        samples = self.model.sample(context, " ".join([*heard, *ahead]), options, sentence, enough)
        kept = (loops.before_loop(cut(sample), ORDINARY_REPEATS, heard) for sample in samples)
        counts = Counter("".join(" " + word for word in words) for words in kept)
        return [Future(*entry) for entry in counts.items()]

    def _context_tokens(self) -> int:
        return sum(tokens for _, tokens in self._earlier.values())
