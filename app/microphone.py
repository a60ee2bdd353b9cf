"""A microphone, through sounddevice."""

import threading
from collections.abc import Iterator
from typing import Any

from taf_engine.errors import TafError, first_line
from taf_engine.events import Emit
from taf_engine.live.capture import Capture
from taf_engine.protocols import Floats

_SOUND_SERVERS = ("default", "pulse", "pipewire", "sysdefault")
"""ALSA's ways to a sound server, which claim dozens of channels that they do not have."""


def microphone_names() -> list[str]:
    return list(dict.fromkeys(device["name"] for device in _inputs()))


class Microphone:
    def __init__(self, name: str = "") -> None:
        """`name` is the device's name or a part of it. Without one, the system's default is used."""
        self._device = _find(name)
        self._capture: Capture | None = None

    @property
    def level(self) -> float:
        return self._capture.level if self._capture else 0.0

    def blocks(self, emit: Emit, stop: threading.Event) -> Iterator[Floats]:
        audio, device = _sounddevice(), self._device
        # Many devices take only their own rate and channel count, so the capture converts.
        rate = device["default_samplerate"]
        channels = min(device["max_input_channels"], 2 if device["name"] in _SOUND_SERVERS else 64)
        self._capture = capture = Capture(rate)
        try:
            with audio.InputStream(
                rate, int(rate / 20), device["index"], channels, "float32", callback=lambda data, *_: capture.put(data)
            ):
                yield from capture.blocks(emit, stop)
        except audio.PortAudioError as error:
            raise TafError(f"Cannot open the microphone {device['name']!r}: {first_line(error)}.") from error


def _find(name: str) -> dict[str, Any]:
    devices = _inputs()
    if not devices:
        raise TafError("No microphone was found. Plug one in, or check the system's sound settings.")
    if not name:
        default = _sounddevice().default.device[0]
        return next((device for device in devices if device["index"] == default), devices[0])
    matches = [device for device in devices if name == device["name"]] or [
        device for device in devices if name.casefold() in device["name"].casefold()
    ]
    if len({device["name"] for device in matches}) != 1:
        problem = "More than one microphone matches" if matches else "No microphone matches"
        raise TafError(f"{problem} {name!r}. Choose from: {', '.join(microphone_names())}.")
    return matches[0]


def _inputs() -> list[dict[str, Any]]:
    return [device for device in _sounddevice().query_devices() if device["max_input_channels"]]


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise TafError("A microphone needs the PortAudio library. Install the package libportaudio2.") from error
    return sounddevice
