"""Keeping up, and carrying on."""

import itertools
import threading

import numpy as np
import pytest

from app.cli.commands.doctor import verdict
from taf_engine.engine import Engine
from taf_engine.errors import TafError
from taf_engine.events import Committed, Lag, Notice, Ready, Spoken, Translated
from taf_engine.live.controls import Controls
from taf_engine.live.governor import Governor
from taf_engine.live.inputs import audio
from taf_engine.live.inputs.capture import Capture
from taf_engine.live.inputs.text import TextInput
from taf_engine.live.playhead import Playhead
from taf_engine.live.session import Session
from taf_engine.live.supervision import Supervisor
from taf_engine.options import Options
from taf_engine.protocols import SAMPLE_RATE
from taf_engine.speech.gate import Gate
from taf_engine.speech.recording import SAMPLE
from taf_engine.speech.utterance import FULL_S
from tests.support.scripted import Record, ScriptedLoader, heard_words, of, scripted_models
from tests.support.scripted_speech import (
    ScriptedRecogniser,
    ScriptedSound,
    detect,
    silence,
    speech,
    words,
)
from tests.support.sound_files import frame, write


@pytest.fixture(autouse=True)
def scripted_gate(monkeypatch):
    monkeypatch.setattr(audio, "Gate", lambda: Gate(detect))


def play(sound, recogniser=None, controls=None, **options):
    events, loader = (
        [],
        ScriptedLoader(scripted_models(recogniser=recogniser or ScriptedRecogniser())),
    )
    Session(
        Options(**options),
        audio.AudioInput(sound),
        events.append,
        0,
        loader,
        controls or Controls(),
    ).run()
    return events


def governed(lags, **options):
    """The futures that each step used, when steps come a second apart with these lags."""
    record, seconds = Record(**options), itertools.count()
    governor = Governor(record.engine, record.append, lambda: next(seconds))
    used = []
    for index, lag in enumerate(lags):
        governor.note(lag)
        record.models.translators["de"].sources.clear()
        used.append(len(record.say(f"w{index}").models.translators["de"].sources))
    return used, list(dict.fromkeys(event.shed for event in of(Lag, record))), record


def test_work_is_shed_in_order_and_taken_up_again():
    used, shed, record = governed([0.5] * 3 + [3] * 6 + [0.5] * 12)
    assert [rows for rows, _ in itertools.groupby(used)] == [5, 3, 1, 3, 5]
    assert shed == ["", "fewer futures", "no futures"]
    assert record.committed.lower().split() == words(range(21))


def test_a_transcript_in_real_time_is_guessed_at_while_it_waits():
    models, events = scripted_models(), []
    models.language_model.guesses = {"we": ("like", 0.5)}
    source = TextInput("we hate tea.", realtime=True)
    source.playhead.late_s = lambda _: -1  # however busy this machine is
    Session(Options(), source, events.append, 1, ScriptedLoader(models)).run()
    assert ("", "we like") in models.language_model.calls
    assert [event.text for event in of(Translated, events)] == ["WE HATE TEA."]


def test_a_model_may_give_the_same_notice_again_after_it_has_loaded():
    class Flaky(ScriptedLoader):
        def load(self, options, emit, speech):
            self.models.language_model.futures = lambda _: emit(Notice("Down.")) or []
            return self.models

    events = []
    Session(Options(), TextInput("we like tea."), events.append, loader=Flaky()).run()
    assert of(Notice, events) == [Notice("Down.")] * 2


def test_one_slow_step_sheds_nothing():
    assert set(governed([0.5, 0.5, 9, 0.5, 0.5, 9, 0.5])[0]) == {5}


def test_a_policy_with_no_futures_has_nothing_to_shed():
    assert governed([9] * 6, policy="alignatt")[1] == [""]


def test_a_recogniser_at_half_speed_stays_bounded_and_says_what_it_skipped():
    def backlog():  # whatever one block takes to hear, twice as much has piled up behind it
        start, seconds = 0, 1
        while start < 7200:
            yield speech(range(start, start + seconds), word_s=1)
            start, seconds = start + seconds, 2 * min(seconds, audio.MAX_BACKLOG_S)

    recogniser = ScriptedRecogniser()
    events = play(ScriptedSound(backlog(), live=True), recogniser, policy="sentence")
    skipped = sum(int(event.text.split()[-4]) for event in of(Notice, events))
    heard = [int(word[1:]) for word in heard_words(events)]
    assert len(heard) + skipped == heard[-1] + 1 >= 7200
    assert recogniser.longest_window_s < FULL_S + 1


def test_stop_loses_no_word_that_had_been_said():
    stop = threading.Event()

    def pieces():
        yield from (speech([number]) for number in range(7))
        stop.set()
        yield speech([7])

    events = play(ScriptedSound(pieces()), controls=Controls(stop))
    assert [event.text.lower().split() for event in of(Translated, events)] == [words(range(7))]


def test_auto_finds_the_language_once_and_keeps_it():
    recogniser = ScriptedRecogniser(language="fr")
    events = play(
        ScriptedSound(speech([number]) for number in range(50)), recogniser, source="auto"
    )
    assert [event.source for event in of(Ready, events)] == ["auto", "fr"]
    assert of(Notice, events) == [Notice("The speech is in French.")]
    assert (heard_words(events), recogniser.identifications) == (words(range(50)), 1)


def test_auto_is_refused_for_text():
    with pytest.raises(TafError, match="only from speech"):
        Session(Options(source="auto"), TextInput("Hello."), print).run()


def failing_on(word):
    def translate(source):
        if word in source.split():
            raise RuntimeError("no memory left")
        return source.upper()

    return translate


def test_a_failed_translation_costs_only_its_own_words():
    events = []
    engine = Engine(
        Options(),
        scripted_models(failing_on("bad")),
        events.append,
        supervise=Supervisor(events.append),
    )
    for word in ("a", "bad", "day.", "All", "well."):
        engine.read(word)
    assert [event.text for event in of(Translated, events)] == ["A [a bad day.]", "ALL WELL."]
    assert of(Committed, events)[1].support == 0
    assert [event.text.split()[0] for event in of(Notice, events)] == [
        "Anticipation",
        "Translation",
    ]


def test_without_supervision_a_failure_is_never_scored():
    with pytest.raises(RuntimeError):
        Record(scripted_models(failing_on("bad"))).say("a bad day.")


def test_the_doctor_says_what_to_change():
    assert "keeps up: speech waits 0.8 s" in verdict(
        [Lag(0.7, ""), Lag(0.8, ""), Lag(2, "")], Options()
    )
    with pytest.raises(TafError, match="only with fewer than 4 futures"):
        verdict([Lag(2, "fewer futures"), Lag(1, "no futures")], Options())
    with pytest.raises(TafError, match=r"does not keep up.*whisper-tiny"):
        verdict([Lag(4, "no futures")], Options())


class Room:
    """A device that hands over a whole scene before the recogniser takes any of it."""

    name, rate = "Room", SAMPLE_RATE

    def __init__(self, scene, controls):
        self.scene, self.controls = scene, controls

    def record(self):
        for step in self.scene:
            if callable(step):
                step()
            else:
                yield from np.array_split(step[:, None], len(step) // 800)
        self.controls.stop.set()
        while True:
            yield silence(0)[:, None]


def test_a_pause_keeps_all_before_the_press_and_nothing_after_it_and_the_times_hold():
    controls = Controls()
    before = [speech(range(5)), controls.paused.set, silence(0.05)]
    during = [speech(range(5, 15)), controls.paused.clear, silence(0.05)]
    room = Room([*before, *during, speech(range(15, 20)), silence(1)], controls)
    events = play(Capture(lambda _: room), controls=controls)
    sentences = [event.text.lower().split() for event in of(Translated, events)]
    assert sentences == [words(range(5)), words(range(15, 20))]
    last_word = of(Spoken, events)[-1].words[-1]
    assert last_word.end == pytest.approx(20 * 0.3 + 0.1, abs=0.1)


def test_finding_the_language_moves_no_word_across_a_long_silence():
    sound = np.concatenate([speech(range(3)), silence(40), speech(range(3, 15)), silence(1)])
    events = play(ScriptedSound(np.array_split(sound, 47)), source="auto")
    ends = [word.end for event in of(Spoken, events) for word in event.words]
    assert (ends[0], ends[3]) == pytest.approx((0.3, 41.2), abs=0.1)


def test_a_recording_that_stops_short_of_its_length_gives_a_notice():
    whole, cut, events = audio.Recording(SAMPLE), audio.Recording(SAMPLE), []
    cut.duration_s *= 2
    for sound, notices in ((whole, 0), (cut, 1)):
        list(sound.blocks(events.append, Controls()))
        assert sum("may be cut short" in event.text for event in events) == notices


def test_a_recording_follows_the_playhead_through_a_pause_and_a_jump():
    playhead = Playhead()
    playhead.steer(playing=False)
    playhead.seek(2.52)
    blocks = audio.Recording(SAMPLE, realtime=True, playhead=playhead).blocks(
        print, controls := Controls()
    )
    assert [len(next(blocks)) for _ in range(3)] == [16_000, 16_000, 8000]
    controls.stop.set()
    assert list(blocks) == []


def test_a_recording_that_gives_no_words_says_so(tmp_path):
    path = write(tmp_path / "quiet.wav", [frame([silence(2)], "mono")])
    assert of(Notice, play(audio.Recording(path))) == [Notice(f"No words were heard in {path}.")]
