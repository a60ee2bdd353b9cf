"""Moving about in a file or a journal. The captions and the futures panel get their events through this."""

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.widgets.player import PlayerBar
from taf_engine.events import Event, Withdrawn
from taf_engine.live.playhead import Playhead
from taf_engine.transcripts.timeline import Timeline

LONG_JUMP = 400
"""Past this many events, a recap is quicker than showing each."""


class Player(QObject):
    """A file's input follows the playhead, and its events are kept. So only new ground needs the models."""

    shown = Signal(object)
    cleared = Signal()

    def __init__(self, bar: PlayerBar) -> None:
        super().__init__()
        self.duration_s = 0.0
        self.is_journal = False
        self._bar = bar
        self._playhead: Playhead | None = None
        self._timeline = Timeline()
        self._growing = False
        self._count = 0
        self._steps: int | None = None
        """While stepping, how many steps are to be shown."""
        self._withdrawn: set[int] = set()
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._tick)
        bar.play.triggered.connect(self._play_or_pause)
        bar.stepped.connect(self.step)
        bar.sought.connect(self.seek)
        bar.speed.currentIndexChanged.connect(self._take_speed)

    def follow(self, playhead: Playhead) -> None:
        """Play a file whose events are still to come."""
        self._open(playhead, Timeline(), is_journal=False)

    def replay(self, timeline: Timeline) -> None:
        self._open(Playhead(), timeline, is_journal=True)

    def finish(self) -> None:
        """No more events will come. If the newest were in view, so are the last."""
        if self._playhead and self._growing:
            self._tick()
            self._growing, self.duration_s = False, self._timeline.end_s
            self._tick()

    def close(self) -> None:
        if self.is_journal:  # whose sentences have numbers of their own
            self.cleared.emit()
        self._playhead, self._timeline, self.is_journal = None, Timeline(), False
        self._timer.stop()
        self._bar.hide()

    def take(self, event: Event, at_s: float) -> None:
        if self.is_journal:
            return
        if isinstance(event, Withdrawn):
            self._withdrawn.add(event.sentence)
        if self._playhead and not isinstance(event, Withdrawn):
            self._timeline.add(at_s, event)
        else:
            self.shown.emit(event)

    def seek(self, to_s: float) -> None:
        if self._playhead:
            self._steps = None
            self._playhead.seek(to_s)
            self._tick()

    def step(self, by: int) -> None:
        if self._playhead:
            self._playhead.steer(playing=False)
            steps = self._timeline.steps_in(self._count) if self._steps is None else self._steps
            self._steps = max(steps + by, 0)
            self._tick()

    def _open(self, playhead: Playhead, timeline: Timeline, is_journal: bool) -> None:
        if is_journal or self.is_journal:
            self.cleared.emit()
        self._playhead, self._timeline, self.is_journal = playhead, timeline, is_journal
        self._growing, self.duration_s = not is_journal, timeline.end_s
        self._count, self._steps, self._withdrawn = 0, None, set()
        self._take_speed()
        self._timer.start()
        self._tick()
        self._bar.show()

    def _take_speed(self) -> None:
        if self._playhead:
            self._playhead.steer(speed=self._bar.speed.currentData())

    def _play_or_pause(self) -> None:
        if playhead := self._playhead:
            if not (playhead.playing or self._growing) and self._count == len(
                self._timeline.events
            ):
                playhead.seek(0)
            self._steps = None
            playhead.steer(playing=not playhead.playing)
            self._tick()

    def _tick(self) -> None:
        if not (playhead := self._playhead):
            return
        if not self._growing:
            playhead.steer(seeking=False)
            if playhead.now() >= self.duration_s:
                playhead.steer(playing=False)
                playhead.seek(self.duration_s)
        self._show(
            self._timeline.count_at(playhead.now())
            if self._steps is None
            else self._stepped(playhead)
        )
        behind = self._growing and playhead.seeking and playhead.now() - playhead.reached_s > 2
        self._bar.show_place(
            playhead.now(),
            self.duration_s,
            playhead.playing,
            playhead.reached_s if behind else None,
        )

    def _stepped(self, playhead: Playhead) -> int:
        """Move the playhead to the wanted step, or let the input go on until it has given that."""
        assert self._steps is not None
        timeline = self._timeline
        if not self._growing:
            self._steps = min(self._steps, len(timeline.steps))
        count = timeline.count_after(self._steps)
        if self._steps <= len(timeline.steps):
            playhead.seek(timeline.times[count - 1] if count else 0)
        elif (awaited_s := playhead.awaited_s) is not None:
            playhead.seek(awaited_s)
        return count

    def _show(self, count: int) -> None:
        if self._count <= count <= self._count + LONG_JUMP:
            events = self._timeline.events[self._count : count]
        else:
            self.cleared.emit()
            events = self._timeline.recap(count)
        self._count = count
        for event in events:
            if getattr(event, "sentence", None) not in self._withdrawn:
                self.shown.emit(event)
