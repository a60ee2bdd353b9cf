"""Branch prediction (Yin et al., "Language Model is a Branch Predictor", 2024).

While it waits for a word, the engine takes the step for the likeliest one on a copy of the open
sentence. If that word comes, the copy takes over. Otherwise it is dropped, so a guess can never
change what is committed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from taf_engine.errors import unsupervised
from taf_engine.events import Committed, Event, Pending, PendingWord
from taf_engine.options import Options
from taf_engine.text import sentences
from taf_engine.text.languages import language
from taf_engine.translation.open_sentence import OpenSentence


class _Interrupted(Exception):
    pass


@dataclass(frozen=True)
class Guess:
    word: str
    probability: float
    ends: bool
    """Whether the word would end the sentence."""
    sentence: OpenSentence
    events: Sequence[Event]
    """What the step would tell the views."""

    def foresaw(self, words: Sequence[str], ends: bool) -> bool:
        return list(words) == [self.word] and ends == self.ends

    def written(self, lang: str) -> list[Committed]:
        commits = (event for event in self.events if isinstance(event, Committed))
        return [commit for commit in commits if commit.lang == lang]

    def as_pending(self, lang: str) -> Pending:
        """What the step would commit and show, with support scaled by the chance of the guess."""
        pieces: list[Committed | PendingWord] = [*self.written(lang)]
        for event in self.events:
            if isinstance(event, Pending) and event.lang == lang:
                pieces += event.words
        words = [
            PendingWord(each.text, round(each.support * self.probability, 3)) for each in pieces
        ]
        return Pending(self.sentence.number, lang, tuple(words))


def speculate(
    sentence: OpenSentence, options: Options, preview: int, interrupted: Callable[[], bool]
) -> Guess | None:
    """None if no word is likely enough, or a real one comes first."""

    def check() -> None:
        if interrupted():
            raise _Interrupted

    if not (sentence.imagination and options.translates and options.guess_threshold < 1):
        return None
    events: list[Event] = []
    try:
        word, probability = sentence.imagination.likeliest(sentence.words, options, check)
        ended, rest = sentences.split([*sentence.words, word], language(options.source))
        unlikely = not word or probability < options.guess_threshold
        opens_the_next = ended and rest
        if unlikely or opens_the_next:
            return None
        twin = sentence.fork(events.append, check)
        if ended:
            twin.finish([word], unsupervised)
        else:
            twin.extend([word], (), options, preview, unsupervised)
    except _Interrupted:
        return None
    return Guess(word, probability, bool(ended), twin, events)
