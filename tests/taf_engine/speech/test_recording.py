"""Recordings as they really come: damaged, joined, with many channels or several tracks."""

import av
import numpy as np
import pytest
from av.stream import Disposition

from taf_engine.errors import TafError
from taf_engine.live.controls import Controls
from taf_engine.live.inputs.recording import Recording
from taf_engine.speech.downmix import Downmix
from tests.support.sound_files import RATE, frame, strength, tone, write, write_tracks

VOICE, MUSIC = 440, 1000
SILENCE = np.zeros(RATE)


def read(path, **choice):
    notices = []
    sound = np.concatenate(list(Recording(path, **choice).blocks(notices.append, Controls())))
    return sound, [notice.text for notice in notices]


def test_a_gap_in_a_sound_track_stays_a_gap_and_is_named(tmp_path):
    frames = [frame([tone(VOICE)], "mono", start_s) for start_s in (0, 3)]
    sound, (notice,) = read(write(tmp_path / "gap.mka", frames))
    assert [bool(second.any()) for second in sound.reshape(4, -1)] == [True, False, False, True]
    assert "damaged at 0:00:01.0" in notice


def test_many_small_losses_do_not_move_later_sound(tmp_path):
    frames = [frame([tone(VOICE, 0.2)], "mono", 0.25 * number) for number in range(80)]
    sound, _ = read(write(tmp_path / "lossy.mka", frames))
    assert len(sound) / RATE == pytest.approx(20, abs=0.16)


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.mov", "alac"), ("a.mka", "aac")])
def test_a_bad_packet_is_skipped_and_named_and_the_times_hold(tmp_path, name, codec):
    sound = np.concatenate([tone(VOICE, 4), tone(MUSIC, 2)])
    sound += np.random.default_rng(0).normal(0, 0.01, len(sound))  # no two packets are alike
    path = write(tmp_path / name, [frame([sound], "mono")], codec)
    with av.open(str(path)) as container:
        packets = [each for each in container.demux() if each.size]
        spoiled = next(bytes(each) for each in packets if each.pts * each.time_base >= 2)
    content = path.read_bytes()
    path.write_bytes(content.replace(spoiled, b"\x60" * len(spoiled), 1))
    heard, (notice,) = read(path)
    assert "damaged at 0:00:02." in notice
    assert strength(heard[round(4.2 * RATE) : round(5.8 * RATE)], MUSIC) > 0.25


def test_files_that_were_joined_are_heard_to_the_end(tmp_path):
    parts = [
        write(tmp_path / f"{hz}.mp3", [frame([tone(hz, 2)], "mono")], "mp3") for hz in (3, MUSIC)
    ]
    joined = tmp_path / "joined.mp3"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    sound, _ = read(joined)
    assert strength(sound[-RATE:], MUSIC) > 0.2


def test_a_file_that_breaks_off_is_heard_up_to_there(tmp_path):
    path = write(tmp_path / "cut.flac", [frame([tone(VOICE, 10)], "mono")], "flac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    sound, notices = read(path)
    assert 4 < len(sound) / RATE < 6
    assert "may be cut short" in notices[-1]


@pytest.mark.parametrize(
    ("layout", "channels"),
    [
        ("stereo", [tone(VOICE), tone(VOICE)]),
        ("stereo", [tone(VOICE), -tone(VOICE)]),
        ("stereo", [SILENCE, tone(VOICE)]),
        ("quad", [SILENCE, tone(VOICE), -tone(VOICE), -0.5 * tone(VOICE)]),
        ("5.1", [tone(VOICE), tone(VOICE), *[SILENCE] * 4]),
        ("7.1", [*[SILENCE] * 3, tone(VOICE), *[SILENCE] * 4]),
    ],
)
def test_the_voice_keeps_its_level_on_whichever_channels_it_is(tmp_path, layout, channels):
    sound, _ = read(write(tmp_path / "a.wav", [frame(channels, layout)]))
    assert strength(sound, VOICE) == pytest.approx(0.3, abs=0.02)


def test_dialogue_in_the_centre_stands_out_from_the_music_around_it(tmp_path):
    music = tone(MUSIC)
    channels = [music, music, tone(VOICE), SILENCE, music, music]
    sound, _ = read(write(tmp_path / "a.wav", [frame(channels, "5.1")]))
    assert strength(sound, VOICE) > 2 * strength(sound, MUSIC)


def test_a_quiet_guest_is_not_made_quieter_by_a_loud_host():
    downmix = Downmix(RATE, channels=2)
    downmix(np.stack([tone(MUSIC, level=0.5), SILENCE], axis=1))
    guest = downmix(np.stack([SILENCE, tone(VOICE, level=0.02)], axis=1))
    assert strength(guest, VOICE) == pytest.approx(0.02, rel=0.1)


@pytest.fixture
def film(tmp_path):
    tracks = [
        ("fre", Disposition.comment, 300),
        ("ger", Disposition(0), 400),
        ("eng", Disposition.default, 500),
        ("fra", Disposition(0), 600),
    ]
    return write_tracks(tmp_path / "film.mkv", tracks)


@pytest.mark.parametrize(
    ("choice", "hertz", "named"),
    [
        ({"source": "de"}, 400, "2 (ger)"),
        ({"source": "fr"}, 600, "4 (fra)"),
        ({"source": "es"}, 500, "3 (eng)"),
        ({"source": "auto"}, 500, "3 (eng)"),
        ({"source": "en", "track": 1}, 300, "1 (fre)"),
    ],
)
def test_the_track_is_the_one_named_or_in_the_language_or_the_default(film, choice, hertz, named):
    sound, (notice,) = read(film, **choice)
    assert strength(sound, hertz) > 0.25
    assert notice.endswith(f"Track {named} is captioned.")


@pytest.mark.parametrize("track", [0, 5])
def test_a_track_that_is_not_there_is_refused_with_those_that_are(film, track):
    with pytest.raises(TafError, match=r"only 1 \(fre\), 2 \(ger\), 3 \(eng\), 4 \(fra\)"):
        Recording(film, track=track)


def test_a_commentary_does_not_displace_a_main_track_with_no_language(tmp_path):
    tracks = [("und", Disposition.default, VOICE), ("eng", Disposition.comment, MUSIC)]
    sound, _ = read(write_tracks(tmp_path / "film.mkv", tracks), source="en")
    assert strength(sound, VOICE) > 0.25


def test_a_voice_in_the_middle_is_kept_after_loud_sound_in_opposite_phase():
    downmix = Downmix(RATE, channels=2)
    downmix(np.stack([tone(MUSIC, level=0.9), -tone(MUSIC, level=0.9)], axis=1))
    assert strength(downmix(np.stack([tone(VOICE)] * 2, axis=1)), VOICE) > 0.25
