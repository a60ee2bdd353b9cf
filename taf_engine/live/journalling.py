"""Keeping a live run's events on the disk. No failure of the disk stops the captions."""

import json
import os
import secrets
import threading
from contextlib import suppress
from datetime import datetime
from io import FileIO
from pathlib import Path

from taf_engine.events import Emit, Event, Heard, Notice, Withdrawn
from taf_engine.transcripts import journal
from taf_engine.transcripts.saving import PRIVATE
from taf_engine.transcripts.write.event_lines import json_line

SYNC_S = 1.0
"""The most that a power cut can cost. A crash of the program costs nothing."""
MAX_WAITING_BYTES = 50_000_000
"""What a full disk does not take waits in memory, up to this much, until there is room."""
PATIENCE_S = 0.2
"""A late withdrawal waits this long for its purge, which then goes on beside the captions."""


class Journal:
    """Any thread may use it."""

    def __init__(self, folder: Path, notify: Emit) -> None:
        started = datetime.now().astimezone()
        self.path = folder / f"{started:%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(2)}{journal.SUFFIX}"
        header = {
            "type": "journal",
            "t": 0,
            "version": journal.VERSION,
            "started": started.isoformat("T", "seconds"),
        }
        self._waiting = bytearray(json.dumps(header).encode() + b"\n")
        self._notify = notify
        self._file: FileIO | None = None
        self._running = journal.lock_of(self.path)
        self._mutex = threading.RLock()
        self._heard = self._failing = False
        self._withdrawals = bytearray()
        self._amending = threading.Lock()
        self._amenders: list[threading.Thread] = []
        self._t = 0.0
        self._closed = threading.Event()
        # Waiting for the disk can take a tenth of a second, which captions do not have.
        self._syncer = threading.Thread(target=self._sync, name="taf-journal", daemon=True)
        self._syncer.start()

    def write(self, t: float, event: Event) -> None:
        """Call this before any view shows the event.

        Once the run is over, only a withdrawal is still added.
        """
        withdrawal = isinstance(event, Withdrawn)
        with self._mutex:
            if self._closed.is_set():
                if withdrawal:
                    self._withdraw_late(event)
                return
            self._t = max(t, self._t)
            self._heard |= isinstance(event, Heard)
            line = self._line(event)
            if withdrawal:
                self._withdrawals += line
            if withdrawal or len(self._waiting) < MAX_WAITING_BYTES:
                self._waiting += line
            if line:
                self._flush()

    def close(self) -> None:
        """A run that heard nothing leaves no journal, and none leaves withdrawn text."""
        with self._amending:
            self._close()

    def wait(self) -> None:
        """Until every late withdrawal has reached the disk."""
        for amender in self._amenders:
            amender.join()

    def _close(self) -> None:
        with self._mutex:
            if self._closed.is_set():
                return
            self._closed.set()
            self._waiting += journal.END
            if self._heard:
                self._flush()
                if self._failing:
                    self._notify(Notice(f"The journal {self.path} lacks the end of this run."))
                    self._squeeze_in_withdrawals()
        self._syncer.join()
        with suppress(OSError):
            if self._file:
                self._file.close()
            self._running.release()
            Path(self._running.lock_file).unlink(missing_ok=True)
            if not self._heard:
                self.path.unlink(missing_ok=True)
        if self._withdrawals:
            journal.purge(self.path, self._notify)

    def _squeeze_in_withdrawals(self) -> None:
        """On a full disk they take the place of the last lines, or their text would show again."""
        if self._file and self._withdrawals:
            lines = b"\n" + self._withdrawals
            with suppress(OSError):
                size = self._file.seek(0, os.SEEK_END)
                self._file.seek(self._file.truncate(max(size - len(lines), 0)))
                self._file.write(lines)

    def _line(self, event: Event) -> bytes:
        return json_line(self._t, event).encode(errors="replace")

    def _withdraw_late(self, withdrawal: Event) -> None:
        amender = threading.Thread(target=self._amend, args=(withdrawal,), name="taf-journal")
        self._amenders.append(amender)
        amender.start()
        amender.join(PATIENCE_S)

    def _amend(self, withdrawal: Event) -> None:
        with self._amending:
            try:
                journal.append(self.path, self._line(withdrawal))
            except OSError as error:
                problem = f"The sentence stays in the journal {self.path}: {error.strerror}."
                self._notify(Notice(problem))
            else:
                journal.purge(self.path, self._notify)

    def _flush(self) -> None:
        was_failing = self._failing
        try:
            self._file = self._file or self._create()
            while self._waiting:
                del self._waiting[: self._file.write(self._waiting)]
        except OSError as error:
            self._failing = True
            if not was_failing:
                problem = f"Cannot write the journal {self.path}: {error.strerror}."
                self._notify(Notice(f"{problem} Captions go on."))
        else:
            self._failing = False
            if was_failing:
                self._notify(Notice("The journal is being written again."))

    def _create(self) -> FileIO:
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # The lock is first, or another window would take this run for one that was cut off.
        if not self._running.is_locked:
            self._running.acquire()
        return FileIO(
            self.path, "x", opener=lambda name, flags: os.open(name, flags | os.O_APPEND, PRIVATE)
        )

    def _sync(self) -> None:
        closed = False
        while not closed:
            closed = self._closed.wait(SYNC_S)
            with self._mutex:  # which `close` holds until the last line is out
                file = self._file
            with suppress(OSError):
                if file:
                    os.fsync(file.fileno())
