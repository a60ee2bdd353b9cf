"""Known ways in which streaming recognition goes wrong, provoked with a scripted recogniser."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.errors import TafError
from taf_engine.events import Committed, Notice
from taf_engine.live.supervision import Supervisor
from taf_engine.protocols import SAMPLE_RATE, SpokenWord
from taf_engine.speech.gate import Gate
from taf_engine.speech.identify import identify
from taf_engine.speech.listener import Listener
from taf_engine.speech.utterance import FULL_S, OVERDUE_S
from tests.support.scripted import Record, heard_words, of
from tests.support.scripted_speech import ScriptedRecogniser, detect, silence, speech, words


def blocks(audio, seconds=0.25):
    size = int(seconds * SAMPLE_RATE)
    return (audio[start : start + size] for start in range(0, len(audio), size))


def listen(pieces, recogniser=None, **settings):
    listener = Listener(recogniser or ScriptedRecogniser(), Gate(detect), **settings)
    for piece in pieces:
        yield from listener.feed(piece)
    yield listener.flush()


def stable(results):
    return [word.text for result in results for word in result.words]


def caption(pieces):
    record = Record()
    for result in listen(pieces):
        record.engine.read_timed(result.words, result.tail, last=result.paused)
    return record


@given(
    st.lists(
        st.tuples(st.integers(1, 60), st.sampled_from([0, 0.1, 0.5, 0.7, 2, 5])),
        min_size=1,
        max_size=4,
    ),
    st.lists(st.sampled_from([0.01, 0.1, 0.5, 3, 40]), min_size=1, max_size=4),
)
def test_numbered_words_come_out_once_and_in_order(phrases, block_sizes):
    numbers = itertools.count()
    parts = [
        part
        for count, gap in phrases
        for part in (speech([*itertools.islice(numbers, count)]), silence(gap))
    ]
    audio = np.concatenate(parts)
    sizes = (int(seconds * SAMPLE_RATE) for seconds in itertools.cycle(block_sizes))
    cuts = list(itertools.takewhile(lambda cut: cut < len(audio), itertools.accumulate(sizes)))
    assert stable(listen(np.split(audio, cuts))) == words(range(next(numbers)))


def test_a_word_is_in_the_tail_before_it_is_stable():
    first, *_ = listen(blocks(speech(range(8)), 0.35))
    assert (first.words, first.tail[0]) == ((), "w0")


def disagreeing():
    fresh = itertools.count()
    return lambda heard: [replace(word, text=f"x{next(fresh)}") for word in heard]


@pytest.mark.parametrize(
    "spoil", [disagreeing(), lambda _: []], ids=["never agrees", "returns nothing"]
)
def test_two_hours_with_a_hopeless_recogniser_keep_every_buffer_bounded(spoil):
    recogniser = ScriptedRecogniser(spoil)
    two_hours = (speech(range(start, start + 4), word_s=0.5) for start in range(0, 14_400, 4))
    assert max(len(result.tail) for result in listen(two_hours, recogniser)) < 30
    assert recogniser.longest_window_s < FULL_S + 1
    assert recogniser.most_words < 120


def test_sound_that_gives_no_words_is_reported():
    results = listen(blocks(speech(range(100))), ScriptedRecogniser(lambda _: []))
    assert sum(result.wordless_s for result in results) == pytest.approx(26, abs=1)


def test_a_recogniser_that_its_context_has_silenced_hears_again():
    class Silenced(ScriptedRecogniser):
        def hear(self, audio, forced):
            return [] if "w5" in forced else super().hear(audio, forced)

    assert stable(listen(blocks(speech(range(40))), Silenced())) == words(range(40))


def test_a_backlog_costs_few_passes():
    recogniser = ScriptedRecogniser()
    assert stable(listen([speech(range(200))], recogniser)) == words(range(200))
    assert recogniser.passes <= 7


@pytest.mark.parametrize(("gap_s", "sentences"), [(0.5, 1), (1, 1), (2, 2), (30, 2), (1800, 2)])
def test_after_any_pause_each_sentence_gets_one_translation(gap_s, sentences):
    pieces = [
        *blocks(speech(range(5))),
        *blocks(silence(gap_s), min(gap_s, 5)),
        *blocks(speech(range(5, 9))),
    ]
    translations = caption(pieces).translations
    assert (len(translations), " ".join(translations).lower().split()) == (
        sentences,
        words(range(9)),
    )


def test_a_pause_finishes_the_translation_while_the_audio_goes_on():
    *_, pause, _ = listen(blocks(np.concatenate([speech(range(5)), silence(2)])))
    assert pause.paused


def test_silence_and_clicks_cost_no_pass():
    recogniser = ScriptedRecogniser()
    audio = np.concatenate([silence(3), speech([0], word_s=0.05), silence(3)])
    assert (stable(listen(blocks(audio), recogniser)), recogniser.passes) == ([], 0)


def test_a_doubtful_word_that_rests_on_no_sound_is_dropped():
    audio = np.concatenate([speech([0]), silence(1)])
    assert (
        stable(listen([audio], ScriptedRecogniser(lambda _: [SpokenWord("Bye.", 99, 0.3)]))) == []
    )


def test_a_farewell_made_up_in_the_closing_silence_is_dropped():
    def farewell(heard):
        return [
            *heard,
            SpokenWord("Thanks", 99),
            SpokenWord("for", 99),
            SpokenWord("watching.", 99),
        ]

    audio = np.concatenate([speech(range(3)), silence(1)])
    assert stable(listen([audio], ScriptedRecogniser(farewell))) == words(range(3))


@pytest.mark.parametrize("length", range(1, 9))
def test_a_recognisers_loop_is_cut_and_the_words_after_it_survive(length):
    phrase = list("abcdefgh"[:length])

    def loop(heard):
        return [*(SpokenWord(text, 0.1) for text in phrase * 12), *heard]

    heard = stable(listen([np.concatenate([speech([0, 1]), silence(1)])], ScriptedRecogniser(loop)))
    assert heard == [*phrase * (3 if length < 3 else 2), "w0", "w1"]


def test_no_no_no_survives():
    def refuse(heard):
        return [replace(word, text="no,") for word in heard]

    assert stable(listen(blocks(speech(range(3))), ScriptedRecogniser(refuse))) == ["no,"] * 3


def test_a_sound_check_that_repeats_itself_is_heard_every_time():
    def check(heard):
        return [
            replace(word, text=("testing", "one", "two")[int(word.text[1:]) % 3]) for word in heard
        ]

    audio = np.concatenate(
        [
            part
            for start in range(0, 36, 12)
            for part in (speech(range(start, start + 12)), silence(2))
        ]
    )
    assert (
        stable(listen(blocks(audio), ScriptedRecogniser(check))) == ["testing", "one", "two"] * 12
    )


def test_a_run_on_gives_a_steady_flow_of_captions():
    record = caption(blocks(speech(range(600))))  # three minutes at 200 words a minute
    assert heard_words(record) == " ".join(record.translations).lower().split() == words(range(600))
    assert max(len(translation.split()) for translation in record.translations) <= 60
    assert max(len(event.text.split()) for event in of(Committed, record)) <= OVERDUE_S / 0.3


def test_failed_passes_give_one_notice_and_lose_no_words():
    count = itertools.count(1)

    def flaky(heard):
        if next(count) in (2, 3, 7):
            raise RuntimeError("out of memory")
        return heard

    events = []
    results = listen(
        blocks(speech(range(30))), ScriptedRecogniser(flaky), supervise=Supervisor(events.append)
    )
    assert stable(results) == words(range(30))
    assert events == [Notice("Speech recognition failed, and the run goes on: out of memory")]


def placed(pieces):
    start_s = 0
    for piece in pieces:
        yield piece, start_s
        start_s += len(piece) / SAMPLE_RATE


def test_finding_the_language_keeps_the_speech_but_not_the_silence_before_it():
    rest = blocks(np.concatenate([silence(300), speech(range(20))]))
    language, stretches = identify(placed(rest), ScriptedRecogniser(language="de"), Gate(detect))
    held = np.concatenate([sound for sound, _ in stretches])
    assert (language, len(held) < 7 * SAMPLE_RATE) == ("de", True)
    assert stable(listen([held, *rest])) == words(range(20))


def test_silence_has_no_language_and_an_unsupported_one_is_named():
    assert identify(placed(blocks(silence(5))), ScriptedRecogniser(), Gate(detect)) is None
    with pytest.raises(TafError, match="'mi', which is not supported"):
        identify(placed(blocks(speech(range(3)))), ScriptedRecogniser(language="mi"), Gate(detect))


def test_a_recogniser_that_will_not_repeat_itself_hears_each_repetition():
    class Terse(ScriptedRecogniser):
        def hear(self, audio, forced):
            return super().hear(audio)[len(forced) : 5]

    audio = np.concatenate([speech(range(20), word_s=0.4), silence(1)])
    assert stable(listen(blocks(audio), Terse())) == words(range(20))
