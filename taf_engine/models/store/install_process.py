"""Running an install in a child process, passing on its progress, and stopping it."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from taf_engine.events import Emit, Progress

_MODULE = "taf_engine.models.conversion.install"
_POLL_S = 0.2


def run(arguments: Sequence[str], emit: Emit) -> tuple[int, dict[str, Any]]:
    """The child's exit status, and its last report. It is killed if `emit` raises.

    The child adds each report, as a line of JSON, to a file that is named after its `arguments`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        reports = Path(scratch, "status")
        reports.touch()
        latest: dict[str, Any] = {}
        with _start([*arguments, str(reports)]) as child, reports.open(encoding="utf-8") as lines:
            try:
                while child.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_POLL_S)
                    for line in lines.readlines():
                        if "reason" not in latest:  # a download's threads may report after it
                            latest = json.loads(line)
                    if "text" in latest:
                        emit(Progress(latest["text"], latest.get("fraction")))
            finally:
                _kill_with_children(child)
                child.wait()
    return child.returncode, latest


def _start(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    # -P keeps the working folder's files from being imported.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", _MODULE, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _kill_with_children(child: subprocess.Popen[bytes]) -> None:
    """Returns once they have let go of their files."""
    if child.returncode is not None:
        return
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(child.pid)
        parent.suspend()  # so that it starts no more
        for process in parent.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
                while process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)
    child.kill()
