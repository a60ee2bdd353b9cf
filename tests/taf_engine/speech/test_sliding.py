"""The sliding window, with a recogniser that hears each window afresh and has Parakeet's habits."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.errors import unsupervised
from taf_engine.events import Heard, Notice, Spoken
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.session import Session
from taf_engine.options import Options
from taf_engine.protocols import SAMPLE_RATE, SpokenWord
from taf_engine.speech.gate import Gate
from taf_engine.speech.sliding import FULL_S, LONGEST_S, SlidingWindow
from taf_engine.text.languages import LANGUAGES
from taf_engine.transcripts.talk import Talk
from tests.support.scripted import ScriptedLoader, of, scripted_models
from tests.support.scripted_speech import (
    ScriptedSound,
    SlidingRecogniser,
    detect,
    silence,
    speech,
    words,
)


def events_of(audio, spoil=lambda heard: heard, step_s=0.4):
    size = int(step_s * SAMPLE_RATE)
    sound = ScriptedSound([audio[start : start + size] for start in range(0, len(audio), size)])
    recogniser = SlidingRecogniser(spoil)
    events = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("taf_engine.live.inputs.audio.Gate", lambda: Gate(detect))
        loader = ScriptedLoader(scripted_models(recogniser=recogniser))
        Session(Options(target="en"), AudioInput(sound), events.append, loader=loader).run()
    assert recogniser.longest_window_s < FULL_S + 0.1
    return events


def sentences(*arguments, **settings):
    talk = Talk.of((0, event) for event in events_of(*arguments, **settings))
    return [sentence.text("en").lower() for sentence in talk.sentences.values()]


def shifting(seed):
    chance = random.Random(seed)

    def shift(heard):
        return [word.moved(chance.choice([-0.16, -0.08, 0, 0.08, 0.16])) for word in heard]

    return shift


def full_stop_at_the_end(heard):
    return [*heard[:-1], *(replace(word, text=f"{word.text}.") for word in heard[-1:])]


@pytest.mark.parametrize("drift_s", [-0.4, 0.4])
def test_a_short_word_comes_once_though_its_time_drifts_by_more_than_its_length(drift_s):
    said = ["we", "talk", "about", "a", "very", "odd", "job"]
    timed = [SpokenWord(text, 1.1 + 0.1 * n, 1, 1 + 0.1 * n) for n, text in enumerate(said)]
    passes = iter([timed[:5], [word.moved(drift_s) for word in timed]])
    window = SlidingWindow(lambda *_: next(passes), LANGUAGES["en"], unsupervised)
    window.add(silence(2.5))
    heard = [*window.recognise(), *window.conclude(0)]
    assert [word.text for word in heard] == said


def test_a_compound_adds_only_what_was_not_yet_stable():
    apart = [SpokenWord("in", 0.3, 1, 0), SpokenWord("real", 0.6, 1, 0.3), SpokenWord("tie", 0.9)]
    whole = [apart[0], SpokenWord("real-time", 0.9, 1, 0.3), SpokenWord("use", 1.2, 1, 0.9)]
    passes = iter([apart, whole])
    window = SlidingWindow(lambda *_: next(passes), LANGUAGES["en"], unsupervised)
    window.add(silence(2))
    stable = [*window.recognise(), *window.conclude(0)]
    assert [word.text for word in stable] == ["in", "real", "time", "use"]


def test_a_short_phrase_is_heard_again_without_the_silence_around_it():
    def hear(audio, _):
        return [SpokenWord("Yes", 0.45, 1, 0.15)] if audio.astype(bool).mean() > 0.4 else []

    window = SlidingWindow(hear, LANGUAGES["en"], unsupervised)
    window.add(np.concatenate([silence(1), speech([1]), silence(0.6)]))
    (word,) = window.conclude(0.6)
    assert (word.text, word.end_s) == ("Yes", pytest.approx(-0.6))


def test_a_number_comes_once_and_whole_though_passes_write_it_in_words_and_in_digits():
    def heard(*ends):
        return [SpokenWord(text, end_s, 1, end_s - 0.3) for text, end_s in ends]

    in_words = [("about", 0.3), ("six", 0.6), ("hundred", 0.9), ("ten", 1.2), ("of", 1.5)]
    in_digits = [("about", 0.3), ("610", 1.2), ("of", 1.5), ("them", 1.8)]
    passes = iter([heard(*in_words[:3]), heard(*in_digits), heard(*in_words, ("them", 1.8))])
    window = SlidingWindow(lambda *_: next(passes), LANGUAGES["en"], unsupervised)
    window.add(silence(2))
    stable = window.recognise()
    window.add(silence(0.9))
    stable += [*window.recognise(), *window.conclude(0)]
    assert [word.text for word in stable] == ["about", "610", "of", "them"]


@given(
    st.lists(
        st.tuples(st.integers(1, 50), st.sampled_from([0, 0.5, 0.8, 2])), min_size=1, max_size=3
    ),
    st.sampled_from([0.3, 0.8, 3, 40]),
    st.integers(0, 99),
)
def test_each_word_comes_once_and_in_order_though_its_time_shifts(phrases, step_s, seed):
    numbers = itertools.count()
    parts = []
    for count, gap_s in phrases:
        parts += [speech([*itertools.islice(numbers, count)]), silence(gap_s)]
    heard = " ".join(sentences(np.concatenate(parts), shifting(seed), step_s))
    assert heard.split() == words(range(next(numbers)))


def test_a_phrase_that_is_said_again_and_again_is_heard_every_time():
    def question(heard):
        return [replace(word, text=("what", "is", "it")[int(word.text[1:]) % 3]) for word in heard]

    assert " ".join(sentences(speech(range(45)), question)).split() == ["what", "is", "it"] * 15


def test_a_stable_word_that_is_respelled_or_split_does_not_come_again():
    def second_thoughts(heard):
        if len(heard) < 9:
            return heard
        first, second, *rest = heard
        return [replace(first, text="other", end_s=0.1), first, replace(second, text="x"), *rest]

    assert sentences(speech(range(14)), second_thoughts) == [" ".join(words(range(14)))]


def test_a_full_stop_that_only_the_windows_end_gave_ends_no_sentence():
    audio = np.concatenate([speech(range(3)), silence(1), speech(range(3, 6)), silence(2)])
    assert sentences(audio, full_stop_at_the_end) == ["w0 w1 w2 w3 w4 w5."]


def test_a_full_stop_that_the_next_words_confirm_comes_late_and_ends_the_sentence():
    def stop_after_w2(heard):
        return [replace(word, text=word.text.replace("w2", "word.")) for word in heard]

    audio = np.concatenate([speech(range(3)), silence(1), speech(range(3, 6))])
    assert sentences(audio, stop_after_w2) == ["w0 w1 word.", "w3 w4 w5"]
    events = events_of(audio, stop_after_w2)
    assert Heard(0, ".") in events
    spoken = [word for event in of(Spoken, events) for word in event.words]
    assert "".join(word.text for word in spoken) == "w0w1word.W3w4w5"
    assert all(first.end <= second.start for first, second in itertools.pairwise(spoken))


def test_a_second_voice_that_the_first_drowns_is_heard_without_it():
    def only_the_first_voice(heard):
        first = [word for word in heard if int(word.text[1:]) < 10]
        return first or heard

    assert sentences(speech(range(30)), only_the_first_voice) == [" ".join(words(range(30)))]


def test_the_window_stays_short_while_words_come():
    recogniser_windows = []

    def note(heard):
        recogniser_windows.append(heard[-1].end_s)
        return heard

    sentences(speech(range(200)), note)
    assert max(recogniser_windows) < LONGEST_S + 0.1


def test_sound_that_gives_no_words_is_given_up_and_reported():
    notices = of(Notice, events_of(speech(range(100)), lambda _: []))
    assert [notice.text for notice in notices] == [
        "No words could be made out in 13 s of sound."
    ] * 2


def test_failed_passes_lose_no_words():
    count = itertools.count(1)

    def flaky(heard):
        if next(count) in (2, 3, 7):
            raise RuntimeError("out of memory")
        return heard

    assert sentences(speech(range(30)), flaky) == [" ".join(words(range(30)))]
