"""Moving about in a file or a journal.

The captions and the futures panel get their events through this.
"""

from PySide6.QtCore import QObject, QTimer, Signal

from app.window.widgets.player import PlayerBar
from taf_engine.events import Event, Withdrawn
from taf_engine.live.playhead import Playhead
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timeline import Timeline

LONG_JUMP = 400
"""Past this many events, a recap is quicker than showing each."""


class Player(QObject):
    """A file's input follows the playhead. Its events are kept, so only new ground needs models."""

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
        self._talk = Talk()
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._tick)
        bar.play.triggered.connect(self._play_or_pause)
        bar.stepped.connect(self.step)
        bar.sought.connect(self.seek)
        bar.speed.currentIndexChanged.connect(self._take_speed)

    def follow(self, playhead: Playhead, talk: Talk) -> None:
        """Play a file whose events are still to come. What is withdrawn from `talk` stays away."""
        self._talk = talk
        self._open(playhead, Timeline(), is_journal=False)

    def replay(self, timeline: Timeline) -> None:
        """Play a journal as it was shown."""
        self._talk = Talk()
        self._open(Playhead(), timeline, is_journal=True)

    def finish(self) -> None:
        """No more events will come. If the newest were in view, so are the last."""
        if self._playhead and self._growing:
            self._tick()
            self._growing = False
            self.duration_s = self._timeline.end_s
            self._tick()

    def close(self) -> None:
        if self.is_journal:  # whose sentences have numbers of their own
            self.cleared.emit()
        self._playhead = None
        self._timeline = Timeline()
        self.is_journal = False
        self._timer.stop()
        self._bar.hide()

    def take(self, event: Event, at_s: float) -> None:
        if self.is_journal:
            return
        if isinstance(event, Withdrawn):
            self._timeline.withdraw(event.sentence)
            self.shown.emit(event)
        elif self._playhead:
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
        self._playhead = playhead
        self._timeline = timeline
        self.is_journal = is_journal
        self._growing = not is_journal
        self.duration_s = timeline.end_s
        self._count = 0
        self._steps = None
        self._take_speed()
        self._timer.start()
        self._tick()
        self._bar.show()

    def _take_speed(self) -> None:
        if self._playhead:
            self._playhead.steer(speed=self._bar.speed.currentData())

    def _play_or_pause(self) -> None:
        playhead = self._playhead
        if not playhead:
            return
        at_the_end = not self._growing and self._count == len(self._timeline.events)
        if at_the_end and not playhead.playing:
            playhead.seek(0)
        self._steps = None
        playhead.steer(playing=not playhead.playing)
        self._tick()

    def _tick(self) -> None:
        playhead = self._playhead
        if not playhead:
            return
        if not self._growing:
            playhead.steer(seeking=False)
            if playhead.now() >= self.duration_s:
                playhead.steer(playing=False)
                playhead.seek(self.duration_s)
        if self._steps is None:
            self._show(self._timeline.count_at(playhead.now()))
        else:
            self._show(self._stepped(playhead))
        catching_up = self._growing and playhead.seeking
        far_behind = catching_up and playhead.now() - playhead.reached_s > 2
        computed_s = playhead.reached_s if far_behind else None
        self._bar.show_place(playhead.now(), self.duration_s, playhead.playing, computed_s)

    def _stepped(self, playhead: Playhead) -> int:
        """Move the playhead to the wanted step, or let the input go on until it has given that."""
        assert self._steps is not None
        timeline = self._timeline
        if not self._growing:
            self._steps = min(self._steps, len(timeline.steps))
        count = timeline.count_after(self._steps)
        awaited_s = playhead.awaited_s
        if self._steps <= len(timeline.steps):
            playhead.seek(timeline.times[count - 1] if count else 0)
        elif awaited_s is not None:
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
            if not self._talk.is_withdrawn(event):
                self.shown.emit(event)
