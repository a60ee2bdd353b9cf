"""An audience server on a free port of the loopback interface."""

from app.outputs.audience.board import Board
from app.outputs.audience.server import AudienceServer
from taf_engine.events import Committed, Heard, Ready, SentenceEnd, Translated

TOKEN = "a-token-for-tests"


class Room:
    def __init__(self):
        self.server = None
        self.port = 0
        self.start(fresh=True)

    def start(self, fresh=False, shared=False):
        """`fresh` is a new process, which knows nothing of earlier sentences."""
        self.stop()
        if fresh:
            self.board, self.sentence = Board(), 0
        self.server = AudienceServer(self.board, self.port, TOKEN, shared)
        self.port = self.server.port
        self.server(Ready((), "cpu", "en", ("de", "ar")))

    def stop(self):
        if self.server:
            self.server.close()
        self.server = None

    def say(self, *texts):
        send = self.server or self.board.take
        for text in texts:
            number, self.sentence = self.sentence, self.sentence + 1
            send(Heard(number, f"source {number}"))
            send(SentenceEnd(number))
            for lang, translation in (("de", text), ("ar", "مرحبا")):
                send(Committed(number, lang, translation[:2], 1))
                send(Committed(number, lang, translation[2:], 1))
                send(Translated(number, lang, translation))
