"""The recognisers and the voice gate, on the synthetic voice of the sample."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import transformers

from taf_engine.events import Committed, Heard, Notice, SentenceEnd, Translated
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.recording import Recording
from taf_engine.live.session import Session
from taf_engine.models.loader import Loader
from taf_engine.models.recognisers import whisper
from taf_engine.options import Options
from taf_engine.protocols import SAMPLE_RATE
from taf_engine.speech import recording
from taf_engine.text import loops
from tests.support.real_models import reachable
from tests.support.scripted import heard_words, of
from tests.support.scripted_speech import ScriptedSound, silence

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
SAID = (
    "good evening and thank you for coming tonight i want to talk about a very strange job "
    "an interpreter listens in one language and speaks in another at the same time thank you"
)
VOICE = np.concatenate(list(recording.decode(recording.SAMPLE, 1)))
TIME = np.arange(8 * SAMPLE_RATE) / SAMPLE_RATE


def is_the_sample(heard):
    """Every word is there, and at most one is misheard."""
    pairs = list(zip(heard.split(), SAID.split(), strict=True))
    return sum(word != said for word, said in pairs) <= 1


def pieces(events):
    for event in events:
        if isinstance(event, Heard):
            yield event.text
        elif isinstance(event, SentenceEnd):
            yield " "


def hum():
    return sum(
        0.1 / harmonic * np.sin(2 * np.pi * 50 * harmonic * TIME) for harmonic in range(1, 8)
    )


def applause():
    random = np.random.default_rng(0)
    clap = random.normal(size=400) * np.exp(-np.arange(400) / 60)
    return 0.1 * np.convolve(random.random(len(TIME)) < 0.005, clap, "same")


def music():
    pitch = np.repeat(
        220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], 32) / 12), len(TIME) // 32
    )
    tones = (np.sin(2 * np.pi * pitch * ratio * TIME) / ratio for ratio in (1, 1.5, 2, 3, 4))
    return 0.1 * np.exp(-6 * (TIME % 0.25)) * sum(tones)


def beat():
    since = TIME % 0.5
    drum = np.sin(2 * np.pi * (50 + 90 * np.exp(-30 * since)) * since) * np.exp(-9 * since)
    return music() + 0.2 * drum


@pytest.fixture(scope="module", params=["whisper", "parakeet"])
def listening(request, real, loader):
    """Options for plain captions with each recogniser."""
    name = real["asr"] if request.param == "whisper" else reachable(PARAKEET)
    options = Options(asr=name, device="cpu", target="en")
    loader.load(options, speech=True)  # a first download has a notice
    return options


@pytest.fixture
def hear(listening, loader):
    def run(audio, **options):
        events = []
        sound = ScriptedSound(np.array_split(audio.astype(np.float32), len(audio) // SAMPLE_RATE))
        Session(
            replace(listening, **options), AudioInput(sound), events.append, loader=loader
        ).run()
        assert not of(Notice, events)
        return " ".join(map(loops.plain, "".join(pieces(events)).split()))

    return run


def test_a_recording_gives_german_in_mid_sentence(real, loader):
    events = []
    options = Options(**real, source="auto")
    Session(options, AudioInput(Recording(recording.SAMPLE)), events.append, loader=loader).run()
    assert is_the_sample(" ".join(map(loops.plain, heard_words(events))))
    assert of(Notice, events) == [Notice("The speech is in English.")]
    assert "Dank" in of(Translated, events)[-1].text
    (third,) = {event.sentence for event in of(Heard, events) if "interpreter" in event.text}
    assert any(
        event.sentence == third
        for event in of(Committed, events[: events.index(SentenceEnd(third))])
    )


@pytest.mark.parametrize("sound", [lambda: silence(8), hum, applause, music, beat])
def test_other_sounds_give_no_words_cold_or_after_speech(hear, sound):
    assert hear(sound()) == ""
    opening = VOICE[: int(2.2 * SAMPLE_RATE)]
    assert hear(np.concatenate([opening, sound()])) == "good evening and thank you for coming"


def test_a_spoken_thank_you_still_appears(hear):
    assert (
        hear(np.concatenate([silence(2), VOICE[-int(1.2 * SAMPLE_RATE) :], silence(2)]))
        == "thank you"
    )


@pytest.mark.parametrize(
    "spoil", [lambda voice: voice / 10, lambda voice: voice + np.resize(music(), len(voice)) / 3]
)
def test_quiet_speech_and_speech_over_music_pass_the_gate(hear, spoil):
    assert is_the_sample(hear(spoil(VOICE)))


def test_a_phrase_that_is_said_four_times_is_heard_four_times(hear):
    opening = VOICE[: int(2.2 * SAMPLE_RATE)]
    assert hear(np.tile(opening, 4)).count("for coming") == 4


def test_notes_spell_what_was_said_and_add_nothing_that_was_not(hear, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Sara Lindqvist of Uppsala University, on ToNite and Evenings in Stockholm")
    assert is_the_sample(hear(VOICE, notes=str(notes)).replace("tonite", "tonight"))


def test_a_coined_term_replaces_the_word_that_sounds_like_it(listening, loader):
    recogniser = loader.load(listening, speech=True).recogniser
    try:
        recogniser.expect(["ThankYou", "StrangeMob"])
        heard = " ".join(word.text for word in recogniser.hear(VOICE))
    finally:
        recogniser.expect([])
    assert ("ThankYou" in heard, "StrangeMob" in heard) == (True, False)


def test_music_that_gets_past_the_gate_gives_no_label(listening, loader):
    recogniser = loader.load(listening, speech=True).recogniser
    assert recogniser.hear(beat().astype(np.float32)) == []


def test_a_window_of_a_few_milliseconds_does_not_crash(real):
    script = f"""
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.speech import recording
whisper = Loader().load(Options(**{real}, target="en"), speech=True).recogniser
voice = next(recording.decode(recording.SAMPLE, 1))[4000:]
for ms in (0, 1, 5, 10, 15, 20, 40, 70, 100, 200):
    assert all(word.end_s <= 0.21 for word in whisper.hear(voice[: 16 * ms], ["Good"]))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_words_end_where_the_voice_does(real, loader):
    recogniser = loader.load(Options(**real, target="en"), speech=True).recogniser
    opening = VOICE[: int(2.2 * SAMPLE_RATE)]
    voice_end_s = np.flatnonzero(np.abs(opening) > 0.02)[-1] / SAMPLE_RATE
    heard = recogniser.hear(np.concatenate([opening, silence(2)]), ["Good", "evening,"])
    assert [loops.plain(word.text) for word in heard] == ["and", "thank", "you", "for", "coming"]
    assert heard[-1].end_s == pytest.approx(voice_end_s, abs=0.3)


def test_in_float32_whisper_gives_the_words_of_generate(real, monkeypatch):
    monkeypatch.setattr(whisper, "BEAMS", 1)
    monkeypatch.setattr(whisper, "SHORT_WINDOW_S", 30)
    ours = Loader().load(Options(**real, target="en", precision="float32"), speech=True).recogniser
    processor = transformers.WhisperProcessor.from_pretrained(real["asr"])
    features = processor(VOICE, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
    model = transformers.WhisperForConditionalGeneration.from_pretrained(real["asr"])
    expected = processor.decode(
        model.generate(features, language="en")[0], skip_special_tokens=True
    ).split()
    assert [word.text for word in ours.hear(VOICE)] == expected
    assert [word.text for word in ours.hear(VOICE, expected[:9])] == expected[9:]
