"""The window under load: delivery to viewers, the lateness of a timer, and words on the overlay.

    xvfb-run python benchmarks/stage.py RECORDING [--viewers 500] [--history 5000]

The window plays the recording with the overlay on, after `--history` made-up sentences. The viewers
are on loopback, in a second process. Your own settings are neither read nor changed.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads, as the command does

import asyncio
import json
import multiprocessing
import re
import tempfile
import time
from bisect import bisect_left
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import aiohttp
import numpy as np
from common import add_options, command_line, given_options
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QSpinBox, QWidget

from app.window.controller import Controller
from app.window.main_window import Window
from taf_engine.events import Committed, Event, Heard, Ready, SentenceEnd, Translated
from taf_engine.options import Options

TICK_MS = 5
LOOK_MS = 40
READING_S = 2.0
SETTLE_MS = 3000

type Arrivals = dict[int, list[tuple[int, float]]]
"""For each sentence, its length in each message that a viewer got, and when that came."""


def watch(feed: str, viewers: int, first_sentence: int) -> list[Arrivals]:
    """Read the feed as so many viewers, until the server closes."""

    async def view(session: aiohttp.ClientSession) -> Arrivals:
        arrivals: Arrivals = defaultdict(list)
        async with session.get(feed, raise_for_status=True) as response:
            async for line in response.content:
                now = time.monotonic()
                if line.startswith(b"data:"):
                    for sentence, text, _ in json.loads(line[5:])["sentences"]:
                        if sentence >= first_sentence:
                            arrivals[sentence].append((len(text), now))
        return arrivals

    async def view_all() -> list[Arrivals]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            read_bufsize=2**20,  # the first message holds the whole history
        ) as session:
            return await asyncio.gather(*(view(session) for _ in range(viewers)))

    return asyncio.run(view_all())


class Commits:
    """When the engine made each commit, which is before it waits for the window's thread."""

    def __init__(self, lang: str) -> None:
        self.ready = False
        self._lang = lang
        self._texts: dict[int, str] = defaultdict(str)
        self._made_at: dict[int, float] = {}
        self._commits: list[tuple[int, int, float]] = []

    def stamping(self) -> AbstractContextManager[object]:
        """An event carries no time, so note when each is made."""
        make = Committed.__init__

        def stamp(event: Committed, *values: Any, **named: Any) -> None:
            make(event, *values, **named)
            self._made_at[id(event)] = time.monotonic()

        return patch.object(Committed, "__init__", stamp)

    def take(self, event: Event) -> None:
        if isinstance(event, Ready):
            self.ready = True
        elif isinstance(event, Committed) and event.lang == self._lang:
            self._texts[event.sentence] += event.text
            length = len(self._texts[event.sentence].lstrip())
            self._commits.append((event.sentence, length, self._made_at.pop(id(event))))

    def delays_ms(self, arrivals: Arrivals) -> list[float]:
        delays = []
        for sentence, length, made_at in self._commits:
            messages = arrivals[sentence]
            index = bisect_left(messages, (length, 0.0))
            if index == len(messages):
                raise SystemExit("A viewer missed a commit.")
            delays.append(1000 * (messages[index][1] - made_at))
        return delays


class Lateness:
    """How late a timer in the window's thread is, while the models load and afterwards."""

    def __init__(self, commits: Commits) -> None:
        self.loading_ms: list[float] = []
        self.live_ms: list[float] = []
        self._commits = commits
        self._last = time.monotonic()

    def tick(self) -> None:
        now = time.monotonic()
        times = self.live_ms if self._commits.ready else self.loading_ms
        times.append(1000 * (now - self._last) - TICK_MS)
        self._last = now


@dataclass
class ShownWord:
    x: float
    first_seen: float
    last_seen: float
    moved: bool = False


@dataclass
class ShownLine:
    text: str = ""
    words: list[ShownWord] = field(default_factory=list)


class OverlayWatch:
    """Follows each word through the rows that the overlay paints."""

    def __init__(self, overlay: Any) -> None:
        self.words: list[ShownWord] = []
        self._overlay = overlay
        self._lines: list[ShownLine] = []

    def look(self) -> None:
        before, self._lines = self._lines, []
        for row in self._overlay.rows:
            text = row.layout.text()
            grown = (line for line in before if text.startswith(line.text))
            line = next(grown, ShownLine())
            line.text = text
            self._follow(line, row)
            self._lines.append(line)

    def _follow(self, line: ShownLine, row: Any) -> None:
        now = time.monotonic()
        for index, match in enumerate(re.finditer(r"\S+", line.text)):
            x = row.origin.x() + row.layout.lineAt(0).cursorToX(match.start())[0]
            if index == len(line.words):
                line.words.append(ShownWord(x, now, now))
                self.words.append(line.words[-1])
            word = line.words[index]
            word.last_seen = now
            word.moved |= abs(x - word.x) >= 1


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def add_history(controller: Controller, sentences: int, options: Options) -> None:
    lang = options.target.partition(",")[0]
    controller.publish(Ready((), "cpu", options.source, (lang,)))
    for number in range(sentences):
        text = f"This is sentence {number} of a very long talk today."
        controller.publish(Heard(number, text))
        controller.publish(SentenceEnd(number))
        controller.publish(Committed(number, lang, text, 1.0))
        controller.publish(Translated(number, lang, text))


def press(window: QWidget, text: str) -> None:
    next(action for action in window.findChildren(QAction) if action.text() == text).trigger()


def serve(window: QWidget) -> str:
    """Serve the audience page to this computer on a free port. Returns the feed's address."""
    box = next(box for box in window.findChildren(QCheckBox) if box.text().startswith("Serve"))
    dialog = box.window()
    dialog.findChildren(QSpinBox)[0].setValue(0)
    box.setChecked(True)
    texts = (line.text() for line in dialog.findChildren(QLineEdit))
    return next(text for text in texts if text.startswith("http")).replace("/?", "/feed?")


def show_overlay(window: QWidget) -> QWidget:
    press(window, "Overlay")
    windows = QApplication.topLevelWidgets()
    return next(each for each in windows if each.windowTitle() == "TAF Captions overlay")


def play(window: Window, controller: Controller, recording: Path, *jobs: tuple[Any, int]) -> None:
    """Play to the end, and meanwhile call each job at its interval in milliseconds."""
    loop = QEventLoop()
    for job, interval_ms in jobs:
        timer = QTimer(loop, interval=interval_ms, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(job)
        timer.start()
    failures: list[str] = []
    controller.ended.connect(failures.append)
    # The last words need their time on the overlay too.
    controller.ended.connect(lambda: QTimer.singleShot(3 * SETTLE_MS, loop.quit))
    window.play_file(recording)
    loop.exec()
    if any(failures):
        raise SystemExit(failures[0])


def measure(recording: Path, viewers: int, history: int, given: dict[str, Any]) -> None:
    options = Options(**given)
    controller = Controller()
    window = Window(given, controller)
    window.show()
    feed = serve(window)
    press(window, "Blank")  # which keeps the history off the overlay
    add_history(controller, history, options)
    press(window, "Blank")
    overlay = OverlayWatch(show_overlay(window))
    commits = Commits(options.target.partition(",")[0])
    controller.happened.connect(commits.take)

    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        commits.stamping(),
    ):
        try:
            process.submit(int).result()  # so that it has started before the viewers are due
            watching = process.submit(watch, feed, viewers, history)
            wait(SETTLE_MS + 10 * viewers)
            lateness = Lateness(commits)
            play(window, controller, recording, (lateness.tick, TICK_MS), (overlay.look, LOOK_MS))
        finally:
            window.close()
        delays_ms = [delay for viewer in watching.result() for delay in commits.delays_ms(viewer)]
    report(delays_ms, lateness, overlay.words)


def report(delays_ms: list[float], lateness: Lateness, words: list[ShownWord]) -> None:
    if not delays_ms:
        raise SystemExit("Nothing was committed, or there were no viewers.")
    median, p95 = np.percentile(delays_ms, [50, 95])
    print(f"From a commit to a viewer: median {median:.0f} ms, 95th percentile {p95:.0f} ms")
    p99 = np.percentile(lateness.live_ms, 99)
    print(f"Lateness of a {TICK_MS} ms timer: 99th percentile {p99:.0f} ms")
    print(f"While the models loaded: at most {max(lateness.loading_ms):.0f} ms")
    stayed = sum(word.last_seen - word.first_seen >= READING_S for word in words)
    print(f"Words that stayed for {READING_S:g} s or more: {stayed} of {len(words)}")
    print(f"Words that moved within their line: {sum(word.moved for word in words)}")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--viewers", type=int, default=500)
    parser.add_argument("--history", type=int, default=5000, metavar="SENTENCES")
    add_options(parser)
    arguments = parser.parse_args()
    QApplication(["TAF Captions"]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TAF_CONFIG"] = os.environ["TAF_JOURNALS"] = scratch
        measure(arguments.recording, arguments.viewers, arguments.history, given_options(arguments))


if __name__ == "__main__":
    main()
