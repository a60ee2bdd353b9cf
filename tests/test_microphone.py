"""Devices as they really behave, played by a fake PortAudio."""

import sys
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from app import microphone
from taf_engine.errors import TafError
from taf_engine.live import capture
from taf_engine.live.capture import Capture, Mixer


class FakePortAudio:
    """Its list of devices stays frozen until it is restarted. Each device takes one rate, and gives a constant."""

    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.plugged = {"Built-in": (44_100, 0.25), "USB mic (hw:1,0)": (48_000, 0.5)}
        self.busy = False
        self.default = SimpleNamespace(device=(0, 0))
        self._initialize()

    def _terminate(self):
        self.listed = []

    def _initialize(self):
        self.listed = list(self.plugged.items())

    def query_devices(self):
        return [
            {"name": name, "index": index, "default_samplerate": rate, "max_input_channels": 2}
            for index, (name, (rate, _)) in enumerate(self.listed)
        ]

    @contextmanager
    def InputStream(self, rate, size, index, channels, dtype, callback):
        name, (own_rate, value) = self.listed[index]
        if rate != own_rate or self.busy or name not in self.plugged:
            raise self.PortAudioError("Device unavailable")
        closed = threading.Event()

        def deliver():
            while not closed.wait(0.005) and name in self.plugged:
                callback(np.full((size, channels), value, np.float32))

        threading.Thread(target=deliver, daemon=True).start()
        try:
            yield
        finally:
            closed.set()


@pytest.fixture
def port_audio(monkeypatch):
    fake = FakePortAudio()
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    monkeypatch.setattr(microphone, "_soundcard", lambda: None)
    monkeypatch.setattr(microphone, "STALL_S", 0.3)
    monkeypatch.setattr(capture, "RETRY_S", 0.01)
    monkeypatch.setattr(capture, "GAP_S", 0.05)
    return fake


def read_until(blocks, condition):
    deadline = time.monotonic() + 20
    while not condition(next(blocks)):
        assert time.monotonic() < deadline


def gives(value):
    return lambda block: len(block) and np.isclose(block[-1], value, atol=0.01)


def test_an_unplugged_device_is_found_again_under_another_index_and_card(port_audio):
    notices, name = [], "USB mic (hw:1,0)"
    with closing(Capture(microphone.find_input, name).blocks(notices.append, threading.Event())) as blocks:
        for round_ in range(1, 11):
            read_until(blocks, gives(0.5))
            device = port_audio.plugged.pop(name)
            read_until(blocks, lambda block, count=2 * round_ - 1: len(notices) == count and not block.any())
            name = f"USB mic (hw:{round_ + 1},0)"
            port_audio.plugged = {f"Other {round_}": (8000, 0.1), **port_audio.plugged, name: device}
        read_until(blocks, gives(0.5))
    assert [notice.text.endswith("again.") for notice in notices] == [False, True] * 10


def test_the_device_can_be_switched_while_live(port_audio):
    sound = Capture(microphone.find_input)
    with closing(sound.blocks(pytest.fail, threading.Event())) as blocks:
        read_until(blocks, gives(0.25))
        sound.switch("usb")
        read_until(blocks, gives(0.5))


def test_a_device_that_never_opens_is_an_error(port_audio):
    port_audio.busy = True
    with pytest.raises(TafError, match="Cannot open the microphone 'Built-in': Device unavailable"):
        read_until(Capture(microphone.find_input).blocks(print, threading.Event()), gives(1))


@pytest.mark.parametrize(("name", "message"), [("radio", "No microphone matches"), ("b", "More than one")])
def test_a_name_must_match_one_device(port_audio, name, message):
    with pytest.raises(TafError, match=f"{message}.*Choose from: Built-in, USB mic"):
        microphone.find_input(name)


def test_system_audio_is_an_input_and_never_turns_into_another_source(port_audio, monkeypatch):
    class Monitor:
        isloopback, present = True, True

        @property
        def name(self):
            return ["Monitor of Speakers"][not self.present]

        @contextmanager
        def recorder(self, rate, blocksize):
            yield SimpleNamespace(record=lambda size: np.ones((size, 2), np.float32))

    monitor = Monitor()
    monkeypatch.setattr(microphone, "_soundcard", lambda: SimpleNamespace(all_microphones=lambda **_: [monitor]))
    assert microphone.input_names()[-1] == "System audio: Speakers"
    blocks = microphone.find_input("system audio").record()
    assert next(blocks).all()
    monitor.present = False
    with pytest.raises(TafError, match="not available"):
        next(blocks)


@pytest.mark.parametrize("rate", [8000, 44_100, 96_000])
@pytest.mark.parametrize(("channels", "voice"), [(count, index) for count in (1, 2, 4, 8) for index in range(count)])
def test_a_voice_on_any_one_channel_keeps_its_pitch_and_level(rate, channels, voice):
    audio = np.random.default_rng(0).normal(0, 1e-4, (rate, channels)).astype(np.float32)
    audio[:, voice] += 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    mixer = Mixer(rate, pytest.fail)
    mono = np.concatenate([mixer(block) for block in np.array_split(audio, 20)])
    assert np.abs(mono).max() == pytest.approx(0.5, abs=0.05)
    assert np.abs(np.fft.rfft(mono, 16_000)).argmax() == 440


@pytest.mark.parametrize(("noise", "expected"), [(0, 1), (1e-5, 0)])
def test_zeros_give_a_notice_and_room_tone_gives_none(noise, expected):
    notices = []
    mixer = Mixer(16_000, notices.append)
    for block in np.random.default_rng(0).normal(0, noise, (20, 16_000, 1)).astype(np.float32):
        mixer(block)
    assert len(notices) == expected
