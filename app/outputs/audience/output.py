"""The audience page as an output. It owns the server, which may come and go during a run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from app.outputs.audience.board import Board
from app.outputs.output import Plan
from taf_engine.events import Event, Heard
from taf_engine.transcripts.talk import Talk, sentence_of

if TYPE_CHECKING:
    from app.outputs.audience.server import AudienceServer


class Audience:
    def __init__(self) -> None:
        self.board = Board()
        self.server: AudienceServer | None = None
        """None while the page is off."""
        self._lock = threading.RLock()
        self._next_sentence = 0
        self._offset = 0

    def serve(self, port: int, shared: bool, renew: bool = False) -> AudienceServer:
        """Serve the page, in place of any earlier server. `renew` ends the old address."""
        # These take a while to import, and most runs serve no page.
        from app.outputs.audience.access import stored_token
        from app.outputs.audience.server import AudienceServer

        with self._lock:  # so that no event falls between the two servers
            self.stop()
            self.server = AudienceServer(self.board, port, stored_token(renew), shared)
            return self.server

    def stop(self) -> None:
        with self._lock:
            server, self.server = self.server, None
            if server:
                server.close()

    @contextmanager
    def opened(self, plan: Plan, talk: Talk) -> Iterator[None]:
        """Each file of a batch counts its sentences from 0, and the page needs them to count on."""
        self._offset = self._next_sentence - talk.first_sentence
        yield

    def take(self, t: float, event: Event) -> None:
        event = self._renumbered(event)
        with self._lock:
            if self.server:
                self.server(event)
            else:
                self.board.take(event, serving=False)

    def _renumbered(self, event: Event) -> Event:
        sentence = sentence_of(event)
        if sentence is None:
            return event
        sentence += self._offset
        self._next_sentence = max(self._next_sentence, sentence + 1)
        return replace(cast(Heard, event), sentence=sentence) if self._offset else event
