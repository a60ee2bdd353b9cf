"""Finding sound inputs, and recording from them.

sounddevice gives the system's default microphone and the hardware. SoundCard adds what PortAudio
cannot see: a sound server's single sources, and the loopback of what the computer plays.
"""

import queue
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from app.devices.names import LOOPBACK, SERVER, SOUND_SERVERS, Entry, choose, distinct
from taf_engine.errors import TafError, first_line
from taf_engine.live.inputs.capture import Device
from taf_engine.protocols import Floats

BLOCKS_PER_S = 20
STALL_S = 3.0
_port_audio_in_use = threading.Lock()
_listing = threading.Lock()


@dataclass(frozen=True)
class _PortAudioInput:
    name: str
    rate: float
    index: int
    channels: int

    def record(self) -> Generator[Floats]:
        audio = _sounddevice()
        blocks: queue.SimpleQueue[Floats] = queue.SimpleQueue()
        # Many devices take only their own rate and channel count, so the capture converts.
        settings = (self.rate, int(self.rate / BLOCKS_PER_S), self.index, self.channels, "float32")
        try:
            with (
                _port_audio_in_use,
                audio.InputStream(*settings, callback=lambda data, *_: blocks.put(data.copy())),
            ):
                while True:
                    yield blocks.get(timeout=STALL_S)
        except queue.Empty:
            raise TafError(f"The microphone {self.name!r} has stopped giving sound.") from None
        except audio.PortAudioError as error:
            raise TafError(
                f"Cannot open the microphone {self.name!r}: {first_line(error)}."
            ) from error


@dataclass(frozen=True)
class _ServerInput:
    name: str
    source: Any
    rate: int = 48_000

    def record(self) -> Generator[Floats]:
        size = self.rate // BLOCKS_PER_S
        try:
            with self.source.recorder(self.rate, blocksize=size) as recorder:
                # When a source goes, PulseAudio moves its stream to another without a word.
                # Then it has no name.
                while self.source.name:
                    yield recorder.record(size)
        except (IndexError, RuntimeError) as error:
            raise TafError(f"The input {self.name!r} is not available.") from error


def input_names() -> list[str]:
    hardware: list[Entry] = []
    with suppress(TafError):  # starting the default microphone will say what is wrong
        hardware, _ = _port_audio_entries()
    return [entry.name for entry in distinct(hardware + _server_entries())]


def find_input(name: str) -> Device:
    """The input with this name, or with this in its name. With no name, the system's default."""
    hardware, default = _port_audio_entries()
    if name:
        return _device(choose(name, hardware + _server_entries()))
    if not hardware:
        advice = "Plug one in, or check the system's sound settings."
        raise TafError(f"No microphone was found. {advice}")
    # A listed entry comes first, since it has the whole name.
    entries = distinct(hardware) + hardware
    defaults = (entry for entry in entries if entry.details["index"] == default)
    return _device(next(defaults, hardware[0]))


def _device(entry: Entry) -> Device:
    details = entry.details
    if entry.api in (SERVER, LOOPBACK):
        return _ServerInput(entry.name, details)
    channels = min(details["max_input_channels"], 2 if entry.name in SOUND_SERVERS else 64)
    return _PortAudioInput(entry.name, details["default_samplerate"], details["index"], channels)


def _port_audio_entries() -> tuple[list[Entry], int]:
    """Every host API's inputs, and the index of the default one."""
    audio = _sounddevice()
    # PortAudio's list stays frozen until it is restarted, which would break an open stream.
    with _listing:
        if _port_audio_in_use.acquire(blocking=False):
            try:
                audio._terminate()
                audio._initialize()
            finally:
                _port_audio_in_use.release()
        devices = audio.query_devices()
        default = audio.default.device[0]
        apis = [api["name"] for api in audio.query_hostapis()]
    inputs = [device for device in devices if device["max_input_channels"]]
    return [Entry(device["name"], apis[device["hostapi"]], device) for device in inputs], default


def _server_entries() -> list[Entry]:
    sources = []
    library = _soundcard()
    if library:
        # On Windows it fails on a thread that has not started COM. PortAudio's inputs still work.
        with suppress(RuntimeError):
            sources = library.all_microphones(include_loopback=sys.platform != "darwin")
    entries = []
    for source in sources:
        with suppress(IndexError, RuntimeError):  # it has just gone
            if source.isloopback:
                name = f"System audio: {source.name.removeprefix('Monitor of ')}"
                entries.append(Entry(name, LOOPBACK, source))
            else:
                entries.append(Entry(source.name, SERVER, source, str(source.id)))
    return entries


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise TafError(
            "A microphone needs the PortAudio library. Install the package libportaudio2."
        ) from error
    return sounddevice


@cache
def _soundcard() -> Any:
    """None where there is no sound server, to which the library connects as it is imported."""
    with suppress(AssertionError, IndexError, OSError, RuntimeError):
        import soundcard

        return soundcard
    return None
