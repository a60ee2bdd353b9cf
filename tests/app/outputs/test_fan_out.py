"""The outputs that the commands and the window share."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from app.outputs.fan_out import Outputs
from app.outputs.output import Plan
from taf_engine.events import Committed, Heard, Ready, Spoken, TimedWord, Translated, Withdrawn
from taf_engine.transcripts.journal import read_journal
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write import event_lines

READY = Ready((), "cpu", "en", ("de",))


@pytest.fixture
def outputs():
    with closing(Outputs(print)) as outputs:
        outputs.audience.serve(0, shared=False)
        yield outputs


def said(number, text):
    return [Heard(number, text), Committed(number, "de", text, 1), Translated(number, "de", text)]


def events_in(path):
    return [event for _, event in read_journal(path)]


def on_page(outputs):
    return [text for _, text, _ in outputs.audience.board.changes("de", 0)["sentences"] if text]


@pytest.mark.parametrize("keeps_text", [True, False])
def test_words_that_come_after_their_withdrawal_go_nowhere(outputs, keeps_text):
    passed = [READY, Heard(0, "A"), Withdrawn(0), *said(1, "Fine")]
    with outputs.begin(Plan(journal=True), Talk(keeps_text)):
        assert all(map(outputs.send, passed))
        assert not any(map(outputs.send, [*said(0, " secret"), Withdrawn(0)]))
    assert events_in(outputs.journals.newest.path) == [READY, *passed[2:]]
    assert on_page(outputs) == ["Fine"]
    assert list(outputs.talk.sentences) == ([1] if keeps_text else [])


def test_a_later_run_numbers_on_and_withdraws_from_an_earlier_one(outputs):
    with outputs.begin(Plan(journal=True), Talk()):
        assert all(map(outputs.send, [READY, *said(0, "Secret")]))
    earlier = outputs.journals.newest.path
    with outputs.begin(Plan(journal=True), outputs.talk.sequel()):
        assert outputs.talk.first_sentence == 1
        assert all(map(outputs.send, [READY, *said(1, "Fine"), Withdrawn(0)]))
    outputs.journals.wait()
    assert (events_in(earlier)[-1], on_page(outputs)) == (Withdrawn(0), ["Fine"])
    assert outputs.talk.sequel().is_withdrawn(Heard(0, "Late"))


def test_of_a_past_run_no_output_gets_what_was_withdrawn(outputs, tmp_path):
    log, old = tmp_path / "log.jsonl", tmp_path / "old.txt"
    old.write_text("precious")
    records = [(1.0, event) for event in [READY, *said(0, "Secret"), Withdrawn(0)]]
    with outputs.begin(Plan(events=log, files=(old,), languages=["de"]), Talk.of(records)):
        for record in records:
            outputs.repeat(*record)
            assert on_page(outputs) == []
    assert (events_in(log), old.read_text()) == ([READY, Withdrawn(0)], "precious")
    assert "Secret" not in log.read_text()


def test_a_second_input_goes_on_with_the_clock_of_the_first(outputs, monkeypatch):
    now = 100.0
    monkeypatch.setattr(event_lines, "time", SimpleNamespace(monotonic=lambda: now))
    spoken = Spoken(0, (TimedWord("Hi", 1.0, 1.5),))
    with outputs.begin(Plan(journal=True), Talk()):
        outputs.send(READY)
        now = 160.0
        outputs.change_input()
        assert all(map(outputs.send, [READY, Heard(0, "Hi"), spoken]))
    assert events_in(outputs.journals.newest.path)[-1].words == (TimedWord("Hi", 61.0, 61.5),)
