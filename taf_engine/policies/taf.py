"""The paper's vote (Ouyang et al., "Anticipating Future with Large Language Model", 2025).

Each future is translated greedily, and words are committed while a share tau of the translations
have the whole prefix in common. The rows advance together and stop as soon as the vote is decided,
which gives the same words as translating each future to its end.
"""

from collections.abc import Iterator, Sequence

from taf_engine.policies.step import Step, Word, next_probabilities, text_of


def paper_vote(step: Step) -> Iterator[Word | None]:
    candidates = _Candidates(step)
    voters = list(range(len(step.shares)))
    quorum = step.options.threshold - 1e-6
    passing = True
    while True:
        words = {row: word for row in voters if (word := candidates.next_word(row))}
        backers = max((_agreeing(row, words) for row in words), key=lambda rows: step.shares[rows].sum(), default=[])
        support = float(step.shares[backers].sum())
        if passing and support < quorum:
            passing = False
            yield None
        if not words:
            return
        if not all(whole for _, whole in words.values()):
            candidates.advance()
            continue
        voters = backers
        backing = tuple(float(row in voters) for row in range(len(step.shares)))
        yield Word(candidates.take_word(voters), support, backing)


def _agreeing(row: int, words: dict[int, tuple[str, bool]]) -> list[int]:
    """The rows whose next word is that of `row`, or may yet grow into it."""
    leader = words[row][0]
    return [other for other, (text, whole) in words.items() if (text == leader if whole else leader.startswith(text))]


class _Candidates:
    """Each row's greedy translation, as far as it has been decoded and not yet voted on."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._rows: list[list[int]] = [[] for _ in step.shares]
        self._last: list[int] = []
        self._decoded = 0

    def advance(self) -> None:
        step = self._step
        if self._last:
            step.decoding.advance(self._last)
        self._last = next_probabilities(step.decoding, step.translator, first=not self._last).argmax(axis=1).tolist()
        self._decoded += 1
        for tokens, token in zip(self._rows, self._last, strict=True):
            tokens.append(token)

    def next_word(self, row: int) -> tuple[str, bool] | None:
        """The row's next word so far, and whether it is whole. None if the row has no more."""
        length = self._word_length(row)
        text = text_of(self._rows[row][:length], self._step.translator).strip()
        if length is None:
            return (text, False) if self._decoded < self._step.room else None
        return (text, True) if text else None

    def take_word(self, rows: Sequence[int]) -> tuple[int, ...]:
        """Move the rows past their next word, and return its tokens."""
        tokens = tuple(self._rows[rows[0]][: self._word_length(rows[0])])
        for row in rows:
            del self._rows[row][: self._word_length(row)]
        return tokens

    def _word_length(self, row: int) -> int | None:
        translator, tokens = self._step.translator, self._rows[row]
        for index, token in enumerate(tokens):
            starts_another = translator.pieces[token].startswith(" ") and text_of(tokens[:index], translator).strip()
            if starts_another or token == translator.end:
                return index
        return None
