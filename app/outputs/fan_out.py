"""The one set of outputs, which the commands and the window both send their events to."""

import threading
from contextlib import ExitStack

from app.outputs.audience.output import Audience
from app.outputs.event_log import EventLog
from app.outputs.export_files import ExportFiles
from app.outputs.journal import Journals
from app.outputs.output import Output, Plan
from taf_engine.events import Emit, Event, Withdrawn
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import Stopwatch


class Outputs:
    """Stamps each event with its time, adds it to the talk, and hands it to every output."""

    def __init__(self, notify: Emit) -> None:
        """What an output has to tell the operator goes to `notify`, from any thread."""
        self.journals = Journals(notify)
        self.audience = Audience()
        # One row for each output. The journal is first, so that it holds all that anyone has seen.
        self._outputs: tuple[Output, ...] = (
            self.journals,
            EventLog(notify),
            ExportFiles(notify),
            self.audience,
        )
        self.talk = Talk()
        self._stopwatch = Stopwatch()
        self._lock = threading.RLock()

    def begin(self, plan: Plan, talk: Talk) -> ExitStack:
        """Open the outputs for a run. Leaving what this returns, on any thread, ends the run."""
        self.talk = talk
        self._stopwatch = Stopwatch()
        with ExitStack() as opened:
            for output in self._outputs:
                opened.enter_context(output.opened(plan, talk))
            return opened.pop_all()

    def change_input(self) -> None:
        """The run goes on with another input, whose own clock starts anew."""
        self._stopwatch.change_input()

    def send(self, event: Event) -> bool:
        """Take a new event from any thread, before a view shows it. False if none may show it."""
        with self._lock:
            t = self._stopwatch(event)
            event = self._stopwatch.placed(event)
            if not self.talk.add(t, event):
                return False
            for output in self._outputs:
                output.take(t, event)
            return True

    def repeat(self, t: float, event: Event) -> None:
        """Take an event of a past run, which the talk holds already."""
        if isinstance(event, Withdrawn) or not self.talk.is_withdrawn(event):
            for output in self._outputs:
                output.take(t, event)

    def close(self) -> None:
        self.audience.stop()
        self.journals.wait()
