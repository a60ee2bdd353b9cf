"""An editor as an input."""

import queue
import time
from functools import partial

from taf_engine.live.inputs.draft import Draft
from taf_engine.live.run import Run
from taf_engine.text.sentences import has_ending
from taf_engine.text.words import is_unspaced

SETTLE_S = 1.0
"""Nobody types a space after their last full stop, so such a word is finished after this long."""


class KeyboardInput:
    speech = False

    def __init__(self) -> None:
        self._texts: queue.SimpleQueue[tuple[str, int | None]] = queue.SimpleQueue()
        """Each with the number of any sentence that was withdrawn from it."""
        self._latest = ""
        self._draft: Draft | None = None

    def update(self, text: str, withdrawn: int | None = None) -> None:
        """Give the editor's whole text, from any thread."""
        self._latest = text
        self._texts.put((text, withdrawn))

    def withdraw(self, sentence: int) -> str:
        """Take a sentence out of the text, so that no later edit sends it again. Gives the rest."""
        if self._draft:
            self.update(self._draft.without(self._latest, sentence), sentence)
        return self._latest

    def unsent(self) -> str:
        """The part of the text that the engine never got."""
        return self._draft.without(self._latest).lstrip() if self._draft else self._latest

    def play(self, run: Run) -> None:
        draft = self._draft = Draft(run.engine)
        text, typed_at = "", 0.0
        while True:
            run.attend()
            if run.stop.is_set():
                break
            try:
                text = self._take_text(draft)
                typed_at = time.monotonic()
            except queue.Empty:
                if not _has_settled(text, typed_at):
                    if text.strip():
                        run.engine.predict(partial(self._has_moved_on, self._latest, run))
                    continue
                text += " "
            if self._texts.empty():  # or else a newer text is waiting
                draft.update(text, run.stop.is_set)
        # Stopping finishes the last word, but does not wait for all of a long paste, and sends
        # nothing that was typed in a pause.
        deadline = time.monotonic() + SETTLE_S
        while not self._texts.empty():
            text = self._take_text(draft)
        draft.update(text + "\n", lambda: run.paused.is_set() or time.monotonic() > deadline)
        run.engine.finish()

    def _take_text(self, draft: Draft) -> str:
        text, withdrawn = self._texts.get(timeout=0.05)
        if withdrawn is not None:
            draft.withdraw(withdrawn)
        return text

    def _has_moved_on(self, text: str, run: Run) -> bool:
        """Whether more has happened since `text` than the typing of an unfinished word."""
        typed = self._latest[len(text) :]
        finished = is_unspaced(typed) or any(map(str.isspace, typed))
        return finished or run.stop.is_set() or not self._latest.startswith(text)


def _has_settled(text: str, typed_at: float) -> bool:
    ends_in_a_stop = has_ending(text[-8:]) and not text[-1].isspace()
    return ends_in_a_stop and time.monotonic() - typed_at >= SETTLE_S
