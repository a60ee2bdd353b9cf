"""`taf doctor`: will this machine caption a talk, and what to change if not."""

import math
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from statistics import median

import numpy as np

from app.cli.status import StatusView
from app.devices.microphone import BLOCKS_PER_S, find_input, input_names
from app.window.launch import check_display
from taf_engine.errors import TafError
from taf_engine.events import Event, Heard, Lag, Notice
from taf_engine.live.governor import BEHIND_S
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.recording import Recording
from taf_engine.live.session import PREVIEW_WORDS, Session
from taf_engine.models.loader import Loader
from taf_engine.models.runtimes.device import choose_device
from taf_engine.models.runtimes.onnx_runner import thread_count
from taf_engine.options import Options
from taf_engine.speech.recording import SAMPLE
from taf_engine.text.languages import AUTO

QUIET_DB = -70


def doctor(options: Options, name: str) -> int:
    if options.source == AUTO:
        options = replace(options, source="en")
    loader = Loader()
    passed = [
        _check("Display", _display),
        _check("Inputs", lambda: "; ".join(input_names()) or "none"),
        _check("Microphone", lambda: _microphone(name)),
        _check("GPU", lambda: _gpu(options)),
        _check("Models", lambda: _models(options, loader)),
    ]
    if passed[-1]:  # with no models there is nothing to time
        passed.append(_check("Speed", lambda: _speed(options, loader)))
    return 0 if all(passed) else 1


def verdict(lags: Sequence[Lag], options: Options) -> str:
    """What the lags of a run say about the machine. It is an error if it does not keep up."""
    typical = median(lag.seconds for lag in lags)
    if typical > BEHIND_S:
        raise TafError(
            f"This machine does not keep up: speech waits {typical:.1f} s for the models. "
            "Close other programs, plug the laptop in, "
            "or use --policy alignatt with --asr openai/whisper-base or whisper-tiny."
        )
    if any(lag.shed for lag in lags):
        raise TafError(
            f"This machine keeps up only with fewer than {options.futures} futures. "
            "Close other programs, plug the laptop in, or use --policy alignatt."
        )
    return f"this machine keeps up: speech waits {typical:.1f} s for the models"


def _check(title: str, test: Callable[[], str]) -> bool:
    try:
        print(f"ok       {title}: {test()}", flush=True)
    except TafError as error:
        print(f"PROBLEM  {title}: {error}", flush=True)
        return False
    return True


def _display() -> str:
    check_display()
    # Qt aborts the process if it cannot reach the display.
    script = (
        "from PySide6.QtGui import QGuiApplication; application = QGuiApplication([]); "
        "print(application.platformName(), len(application.screens()))"
    )
    child = subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, errors="replace"
    )
    if child.returncode:
        reason, _, _ = child.stderr.partition("\n")
        raise TafError(f"Qt cannot start: {reason}")
    platform, screens = child.stdout.split()[-2:]
    return f"{platform}, screens: {screens}"


def _microphone(name: str) -> str:
    device = find_input(name)
    with closing(device.record()) as blocks:
        peak = max(float(np.abs(block).max()) for block in islice(blocks, 2 * BLOCKS_PER_S))
    if not peak:
        raise TafError(
            f"{device.name} gives pure silence. Check that it is not muted, and may be used."
        )
    decibels = 20 * math.log10(peak)
    report = f"{device.name}, {device.rate:.0f} Hz, peak {decibels:.0f} dB"
    if decibels < QUIET_DB:
        report += ", which is very quiet: speak while this runs, or raise the gain"
    return report


def _gpu(options: Options) -> str:
    notices: list[Event] = []
    device = choose_device(options.device, notices.append)
    if notices and isinstance(notices[0], Notice):
        raise TafError(f"{notices[0].text}. Install the build of torch that suits the driver.")
    if device == "cpu":
        return f"none in use; the models share {thread_count()} CPU threads"
    return device


def _models(options: Options, loader: Loader) -> str:
    with StatusView() as status:
        models = loader.load(options, status, speech=True)
    return f"{', '.join(models.names)}. Listening with {models.listening}"


def _speed(options: Options, loader: Loader) -> str:
    """Caption a few seconds of speech at their own pace."""
    events: list[Event] = []
    source = AudioInput(Recording(SAMPLE, realtime=True))
    Session(options, source, events.append, PREVIEW_WORDS, loader).run()
    if not any(isinstance(event, Heard) for event in events):
        notices = [event.text for event in events if isinstance(event, Notice)]
        raise TafError(" ".join(["The sample speech gave no words.", *notices[-1:]]))
    return verdict([event for event in events if isinstance(event, Lag)], options)
