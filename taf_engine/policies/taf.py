"""The paper's vote (Ouyang et al., "Anticipating Future with Large Language Model", 2025).

Each future is translated greedily, and words are committed while a share tau of the translations
have the whole prefix in common. The rows advance together and stop as soon as the vote is decided,
which gives the same words as translating each future to its end.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Step, Tokens, Word, boundaries
from taf_engine.text.words import is_unspaced


def paper_vote(step: Step) -> Iterator[Word | None]:
    futures = range(len(step.shares))
    return vote(step, Candidates(step, [() for _ in futures], futures, _greedy(step)))


def vote(step: Step, candidates: Candidates) -> Iterator[Word | None]:
    shares = candidates.shares
    voters = list(range(len(shares)))
    quorum = step.options.threshold - 1e-6
    passing = True
    while True:
        words = candidates.next_words(voters)
        groups = (_agreeing(row, words) for row in words)
        backers = max(groups, key=lambda rows: shares[rows].sum(), default=[])
        support = float(shares[backers].sum())
        if passing and support < quorum:
            passing = False
            yield None
        if not words:
            return
        if not all(whole for _, whole in words.values()):
            candidates.advance()
            continue
        voters = backers
        yield Word(candidates.take_word(voters), support, candidates.backing(voters))


def _agreeing(row: int, words: dict[int, tuple[str, bool]]) -> list[int]:
    """The rows whose next word is that of `row`, or may yet grow into it."""
    leader = words[row][0]
    return [
        other
        for other, (text, whole) in words.items()
        if (text == leader if whole else leader.startswith(text))
    ]


def _greedy(step: Step) -> Iterator[list[int]]:
    for position in range(step.room):
        tokens = step.probabilities(first=position == 0).argmax(axis=1).tolist()
        yield tokens
        step.decoding.advance(tokens)


class Candidates:
    """Translations, as far as they have been decoded and not yet voted on."""

    def __init__(
        self,
        step: Step,
        rows: Sequence[Tokens],
        futures: Sequence[int],
        more: Iterable[list[int]] = (),
    ) -> None:
        """`futures` says whose translation each row is.

        Each item of `more` is one more token for every row.
        """
        self._step = step
        self._rows = list(rows)
        self._futures = np.array(futures)
        self._more = iter(more)
        self._growing = True
        self._sizes = np.bincount(self._futures)
        self.shares = (step.shares / self._sizes)[self._futures]

    def advance(self) -> None:
        tokens = next(self._more, None)
        if tokens:
            self._rows = [(*row, token) for row, token in zip(self._rows, tokens, strict=True)]
        self._growing = bool(tokens)

    def next_words(self, rows: Sequence[int]) -> dict[int, tuple[str, bool]]:
        """Each row's next word so far, and whether it is whole. A row with no more is left out."""
        words = {}
        for row in rows:
            length = self._word_length(row)
            text = self._step.text(self._rows[row][:length]).strip()
            if length is None and self._growing:
                words[row] = (text, False)
            elif length is not None and text:
                words[row] = (text, True)
        return words

    def take_word(self, rows: Sequence[int]) -> Tokens:
        """Move the rows past their next word, and return its tokens."""
        tokens = self._rows[rows[0]][: self._word_length(rows[0])]
        for row in rows:
            self._rows[row] = self._rows[row][self._word_length(row) :]
        return tokens

    def backing(self, rows: list[int]) -> tuple[float, ...]:
        """For each future, the part of its translations that are among `rows`."""
        counts = np.bincount(self._futures[rows], minlength=len(self._sizes))
        return tuple((counts / self._sizes).tolist())

    def _word_length(self, row: int) -> int | None:
        translator, tokens = self._step.translator, self._rows[row]
        for index, token in enumerate(tokens):
            if token == translator.end:
                return index
            before, piece = self._step.text(tokens[:index]), translator.pieces[token]
            # The paper's words run from space to space, punctuation and all.
            apart = piece.startswith(" ") or is_unspaced(before[-1:] + piece[:1])
            if apart and before.strip() and boundaries(translator, before)[token]:
                return index
        return None


POLICY = Policy(decide=paper_vote, futures="needed", sweeps=("threshold=0.75,1",))
