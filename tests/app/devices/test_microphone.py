"""Devices as they really behave, played by a fake PortAudio."""

import sys
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from app.devices import microphone
from taf_engine.errors import TafError
from taf_engine.live.controls import Controls
from taf_engine.live.inputs import capture
from taf_engine.live.inputs.capture import Capture, Mixer


def described(name, index, api, rate=44_100):
    return {
        "name": name,
        "index": index,
        "hostapi": api,
        "default_samplerate": rate,
        "max_input_channels": 2,
    }


class FakePortAudio:
    """Its list of devices stays frozen until it is restarted.

    Each device takes one rate, and gives a constant.
    """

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

    def query_hostapis(self):
        return ({"name": "ALSA"},)

    def query_devices(self):
        rows = enumerate(self.listed)
        return [described(name, index, 0, rate) for index, (name, (rate, _)) in rows]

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
    with closing(Capture(microphone.find_input, name).blocks(notices.append, Controls())) as blocks:
        for round_ in range(1, 11):
            read_until(blocks, gives(0.5))
            device = port_audio.plugged.pop(name)
            read_until(
                blocks,
                lambda block, count=2 * round_ - 1: len(notices) == count and not block.any(),
            )
            name = f"USB mic (hw:{round_ + 1},0)"
            port_audio.plugged = {
                f"Other {round_}": (8000, 0.1),
                **port_audio.plugged,
                name: device,
            }
        read_until(blocks, gives(0.5))
    assert [notice.text.endswith("again.") for notice in notices] == [False, True] * 10


def test_the_device_can_be_switched_while_live(port_audio):
    sound = Capture(microphone.find_input)
    with closing(sound.blocks(pytest.fail, Controls())) as blocks:
        read_until(blocks, gives(0.25))
        sound.switch("usb")
        read_until(blocks, gives(0.5))


def test_a_device_that_never_opens_is_an_error(port_audio):
    port_audio.busy = True
    with pytest.raises(TafError, match="Cannot open the microphone 'Built-in': Device unavailable"):
        read_until(Capture(microphone.find_input).blocks(print, Controls()), gives(1))


@pytest.mark.parametrize(
    ("name", "message"), [("radio", "No microphone matches"), ("b", "More than one")]
)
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
    monkeypatch.setattr(
        microphone, "_soundcard", lambda: SimpleNamespace(all_microphones=lambda **_: [monitor])
    )
    assert microphone.input_names()[-1] == "System audio: Speakers"
    blocks = microphone.find_input("system audio").record()
    assert next(blocks).all()
    monitor.present = False
    with pytest.raises(TafError, match="not available"):
        next(blocks)


YETI = "Microphone (Yeti Stereo Microphone)"
ARRAY = "Microphone Array (Realtek(R) Audio)"
ARRAY_PIN = "Microphone Array (Realtek HD Audio Mic input)"
MAPPERS = ("Microsoft Sound Mapper - Input", "Primary Sound Capture Driver")
YETI_CARD = "Yeti Stereo Microphone: USB Audio (hw:1,0)"
YETI_SOURCE = "Blue Microphones Analog Stereo"
BUILT_IN_CARD = "HDA Intel PCH: ALC255 Analog (hw:0,0)"
BUILT_IN_SOURCE = "Built-in Audio Analog Stereo"
SPARE_CARD = "Scarlett 2i2: USB Audio (hw:2,0)"


def source(name, id_="", loopback=False):
    return SimpleNamespace(name=name, id=id_, isloopback=loopback)


@pytest.fixture
def machine(port_audio, monkeypatch):
    """Sets what each host API and SoundCard list. Returns the API and the name at each index."""

    def set_up(apis, sources, default=0):
        rows = [(api, name) for api, names in apis.items() for name in names]
        devices = []
        for index, (api, name) in enumerate(rows):
            devices.append(described(name, index, list(apis).index(api)))
        port_audio.query_devices = lambda: devices
        port_audio.query_hostapis = lambda: tuple({"name": api} for api in apis)
        port_audio.default.device = (default, -1)
        library = SimpleNamespace(all_microphones=lambda **_: sources)
        monkeypatch.setattr(microphone, "_soundcard", lambda: library)
        return rows

    return set_up


def windows(machine, *names, mappers=MAPPERS):
    apis = {
        "MME": [mappers[0], *(name[:31] for name in names)],
        "Windows DirectSound": [mappers[1], *names],
        "Windows WASAPI": names[::-1],
        "Windows WDM-KS": [ARRAY_PIN, "Stereo Mix (Realtek HD Audio Stereo input)", YETI],
    }
    socket = source("Speakers (Yeti Stereo Microphone)", loopback=True)
    return machine(apis, [socket, *map(source, names)], default=1)


def linux(machine, *cards):
    sources = [
        source(BUILT_IN_SOURCE, "alsa_input.pci-0000_00_1f.3.analog-stereo"),
        source(YETI_SOURCE, "alsa_input.usb-Blue_Yeti_Stereo_Microphone_REV8-00.analog-stereo"),
    ]
    names = [*cards, "sysdefault", "pipewire", "pulse", "default"]
    return machine({"ALSA": names, "OSS": []}, sources, default=len(names) - 1)


@pytest.mark.parametrize("mappers", [MAPPERS, ("Soundmapper - Input", "Primärer Aufnahmetreiber")])
def test_windows_lists_each_microphone_once_under_its_whole_name(machine, mappers):
    windows(machine, ARRAY, YETI, "Line (USB)", mappers=mappers)
    loopback = "System audio: Speakers (Yeti Stereo Microphone)"
    assert microphone.input_names() == [ARRAY, YETI, "Line (USB)", loopback]


@pytest.mark.parametrize(
    ("asked", "name"),
    [("Yeti", YETI), (YETI, YETI), (YETI[:31], YETI), ("realtek", ARRAY), ("", ARRAY)],
)
def test_windows_opens_a_microphone_through_mme(machine, asked, name):
    rows = windows(machine, ARRAY, YETI)
    device = microphone.find_input(asked)
    assert (device.name, rows[device.index]) == (name, ("MME", name[:31]))


@pytest.mark.parametrize("stored", [ARRAY_PIN, *MAPPERS])
def test_a_stored_name_that_is_not_listed_opens_its_own_device(machine, stored):
    rows = windows(machine, ARRAY, YETI)
    assert rows[microphone.find_input(stored).index][1] == stored


def test_microphones_that_mme_cannot_tell_apart_stay_apart(machine):
    names = [f"Microphone (Wireless Receiver, channel {number})" for number in (1, 2)]
    rows = windows(machine, *names)
    assert microphone.input_names()[:-1] == names
    assert rows[microphone.find_input("channel 2").index] == ("Windows DirectSound", names[1])
    assert microphone.find_input("").index == 1
    for name in ("Wireless", names[0][:31]):
        with pytest.raises(TafError, match="More than one"):
            microphone.find_input(name)


def test_a_microphone_is_found_where_soundcard_has_no_com(machine):
    def refuse(**_):
        raise RuntimeError("Error 0x800401f0")

    windows(machine, YETI)
    microphone._soundcard().all_microphones = refuse
    assert microphone.find_input("Yeti").name == YETI


def test_a_mac_lists_two_microphones_of_one_make_as_two(machine):
    names = ["MacBook Pro Microphone", "USB Audio", "USB Audio"]
    machine({"Core Audio": names}, [source(name, 70 + index) for index, name in enumerate(names)])
    assert microphone.input_names() == [*names[:2], "USB Audio #2"]
    assert [microphone.find_input(name).index for name in microphone.input_names()] == [0, 1, 2]
    with pytest.raises(TafError, match="More than one"):
        microphone.find_input("usb")


def test_linux_lists_a_card_only_if_the_sound_server_lacks_it(machine):
    linux(machine, BUILT_IN_CARD, YETI_CARD, SPARE_CARD)
    assert microphone.input_names() == [SPARE_CARD, BUILT_IN_SOURCE, YETI_SOURCE]
    assert microphone.find_input("").name == "default"
    for stored in (BUILT_IN_CARD, YETI_CARD, "pulse"):
        assert microphone.find_input(stored).name == stored
    assert microphone.find_input(YETI_CARD.replace("hw:1", "hw:3")).name == YETI_CARD


def test_a_card_and_its_source_are_not_two_matches(machine):
    name = "Yeti Stereo Microphone Analog Stereo"
    machine({"ALSA": [YETI_CARD, "default"]}, [source(name)])
    assert microphone.find_input("Yeti").name == name


def test_a_stored_card_that_the_sound_server_holds_is_opened_through_it(machine):
    linux(machine, BUILT_IN_CARD)
    assert microphone.find_input(YETI_CARD).name == YETI_SOURCE
    with pytest.raises(TafError, match="No microphone matches"):
        microphone.find_input(SPARE_CARD)


def test_alsas_default_is_listed_where_it_is_the_only_way_in(machine):
    machine({"ALSA": ["pulse", "default"]}, [], default=1)
    assert microphone.input_names() == ["default"]


@pytest.mark.parametrize("rate", [8000, 44_100, 96_000])
@pytest.mark.parametrize(
    ("channels", "voice"), [(count, index) for count in (1, 2, 4, 8) for index in range(count)]
)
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
