"""Finding sound inputs, and recording from them.

sounddevice gives the system's default microphone and the hardware. SoundCard adds what PortAudio
cannot see: a sound server's single sources, and the loopback of what the computer plays.
"""

import queue
import re
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from taf_engine.errors import TafError, first_line
from taf_engine.live.capture import Device
from taf_engine.protocols import Floats

BLOCKS_PER_S = 20
STALL_S = 3.0
_SOUND_SERVERS = ("default", "pulse", "pipewire", "sysdefault")
"""ALSA's ways to a sound server, which claim dozens of channels that they do not have."""
_port_audio_in_use, _listing = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class _PortAudioInput:
    name: str
    rate: float
    index: int
    channels: int
    default: bool

    def record(self) -> Generator[Floats]:
        audio = _sounddevice()
        blocks: queue.SimpleQueue[Floats] = queue.SimpleQueue()
        # Many devices take only their own rate and channel count, so the capture converts.
        settings = (self.rate, int(self.rate / BLOCKS_PER_S), self.index, self.channels, "float32")
        try:
            with _port_audio_in_use, audio.InputStream(*settings, callback=lambda data, *_: blocks.put(data.copy())):
                while True:
                    yield blocks.get(timeout=STALL_S)
        except queue.Empty:
            raise TafError(f"The microphone {self.name!r} has stopped giving sound.") from None
        except audio.PortAudioError as error:
            raise TafError(f"Cannot open the microphone {self.name!r}: {first_line(error)}.") from error


@dataclass(frozen=True)
class _ServerInput:
    name: str
    source: Any
    rate: int = 48_000

    def record(self) -> Generator[Floats]:
        size = self.rate // BLOCKS_PER_S
        try:
            with self.source.recorder(self.rate, blocksize=size) as recorder:
                # When a source goes, PulseAudio moves its stream to another without a word. Then it has no name.
                while self.source.name:
                    yield recorder.record(size)
        except (IndexError, RuntimeError) as error:
            raise TafError(f"The input {self.name!r} is not available.") from error


def input_names() -> list[str]:
    devices: list[Device] = []
    with suppress(TafError):  # starting the default microphone will say what is wrong
        devices += _port_audio_inputs()
    return list(dict.fromkeys(device.name for device in (*devices, *_server_inputs())))


def find_input(name: str) -> Device:
    """The input with this name, or with this in its name. With no name, the system's default microphone."""
    hardware = _port_audio_inputs()
    if not name:
        if not hardware:
            raise TafError("No microphone was found. Plug one in, or check the system's sound settings.")
        return max(hardware, key=lambda device: device.default)
    devices: list[Device] = [*hardware, *_server_inputs()]
    # ALSA puts the card's number in its name, and may give it another when it is plugged in again.
    part = re.sub(r" \(hw:\d+,\d+\)$", "", name).casefold()
    matches = [device for device in devices if name == device.name]
    matches = matches or [device for device in devices if part in device.name.casefold()]
    if len({device.name for device in matches}) != 1:
        problem = "More than one microphone matches" if matches else "No microphone matches"
        names = ", ".join(dict.fromkeys(device.name for device in devices))
        raise TafError(f"{problem} {name!r}. " + (f"Choose from: {names}." if names else "None was found."))
    return matches[0]


def _port_audio_inputs() -> list[_PortAudioInput]:
    audio = _sounddevice()
    # PortAudio's list stays frozen until it is restarted, which would break an open stream.
    with _listing:
        if _port_audio_in_use.acquire(blocking=False):
            try:
                audio._terminate()
                audio._initialize()
            finally:
                _port_audio_in_use.release()
        devices, default = audio.query_devices(), audio.default.device[0]
    return [
        _PortAudioInput(
            device["name"],
            device["default_samplerate"],
            device["index"],
            min(device["max_input_channels"], 2 if device["name"] in _SOUND_SERVERS else 64),
            default=device["index"] == default,
        )
        for device in devices
        if device["max_input_channels"]
    ]


def _server_inputs() -> list[_ServerInput]:
    inputs = []
    if library := _soundcard():
        for source in library.all_microphones(include_loopback=sys.platform != "darwin"):
            with suppress(IndexError):  # it has just gone
                name = f"System audio: {source.name.removeprefix('Monitor of ')}" if source.isloopback else source.name
                inputs.append(_ServerInput(name, source))
    return inputs


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise TafError("A microphone needs the PortAudio library. Install the package libportaudio2.") from error
    return sounddevice


@cache
def _soundcard() -> Any:
    """None where there is no sound server, to which the library connects as it is imported."""
    with suppress(AssertionError, IndexError, OSError, RuntimeError):
        import soundcard

        return soundcard
    return None
