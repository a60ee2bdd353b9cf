"""The overlay's lines and its place, with no window manager."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF, QSize, QTimer

from app.look import Look
from app.outputs.stage.fonts import regional
from app.outputs.stage.rollup import RollUp, columns
from app.outputs.stage.screens import CaptionWindow, Overlay
from taf_engine.events import (
    Announcement,
    Blank,
    Committed,
    Heard,
    Pending,
    PendingWord,
    Ready,
    Withdrawn,
)
from taf_engine.text.words import words_of


def rolled(text, width=10):
    track = RollUp(99, lambda line: columns(line) <= width)
    for piece in text.split("|"):
        track.add(0, piece, 0)
        track.advance(0)
    return [line.text for line in track.lines]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one| two| three four", ["one two", "three four"]),
        ("three four|,| five", ["three four,", "five"]),
        ("Donaudampfschiff", ["Donaudampf", "schiff"]),
        ("今天天气好，|我们去公园。", ["今天天气", "好，我们去", "公园。"]),
        ("今天天气好|。|走", ["今天天气好。", "走"]),
        ("今日は晴れ。「はい」", ["今日は晴", "れ。「は", "い」"]),
        ("「|天|气|很|好|。|」|他|说", ["「天气很好。」", "他说"]),
        ("あ|の|コ|ン|ピ|ュ|ー|タ", ["あのコンピュー", "タ"]),
        ("他|说|了|一|句|“好|”", ["他说了一句", "“好”"]),
        ("🙂🙂🙂🙂🙂🙂", ["🙂🙂🙂🙂🙂", "🙂"]),
    ],
)
def test_lines_break_where_the_script_allows(text, lines):
    assert rolled(text) == lines


@given(st.lists(st.tuples(st.integers(1, 14), st.sampled_from([0, 0, 0.2, 0.5, 3])), max_size=25))
def test_no_word_is_lost_or_moved_or_leaves_within_two_seconds(words):
    track, now, places, shown_at = RollUp(2, lambda line: len(line) <= 42), 0.0, {}, {}
    arrivals = [(f" {chr(97 + index) * length}", gap) for index, (length, gap) in enumerate(words)]
    for text, gap in [*arrivals, ("", 20)]:
        track.add(0, text, now)
        for _ in range(1 + int(gap * 10)):
            now += 0.1
            track.advance(now)
            visible = {
                word: line.text.index(word) for line in track.lines for word in line.text.split()
            }
            assert all(places.setdefault(word, place) == place for word, place in visible.items())
            shown_at = dict.fromkeys(visible, now) | shown_at
            assert all(now - at >= 2 for word, at in shown_at.items() if word not in visible)
    assert list(places) == [text.strip() for text, _ in arrivals]


@pytest.fixture
def stage(qtbot):
    clock = SimpleNamespace(now=0.0)
    view = CaptionWindow(Look())
    view._clock = lambda: clock.now
    qtbot.addWidget(view)

    def show(*events, after=0.0, **look):
        view.set_look(replace(view.look, **look))
        for event in events:
            view.show_event(event)
        clock.now += after
        view.tick()
        return [row.layout.text() for row in view.rows]

    show(Ready((), "cpu", "en", ("de", "ar")))
    show.view = view
    return show


def test_pending_text_and_the_source_show_only_when_asked_for(stage):
    events = [
        Heard(0, "<b>Hi"),
        Committed(0, "de", "<b>Hallo", 1),
        Pending(0, "de", (PendingWord(" du", 0.5),)),
    ]
    assert stage(*events) == ["<b>Hallo"]
    stage(Withdrawn(0))
    assert stage(*events, source=True, pending=True) == ["<b>Hallo du", "<b>Hi"]


def test_old_text_fades_after_silence_but_a_notice_stays(stage):
    assert stage(Committed(0, "de", "Hallo", 1), Announcement("Pause"), after=6) == [
        "Hallo",
        "Pause",
    ]
    assert stage(after=2) == ["Pause"]
    assert stage(Announcement("")) == []


def test_nothing_said_behind_a_blank_screen_shows_later(stage):
    assert stage(Committed(0, "de", "Eins", 1), Blank(True), Committed(0, "de", " zwei", 1)) == []
    assert stage(Blank(False), Committed(1, "de", "Drei", 1)) == ["Drei"]


def test_a_withdrawn_sentence_leaves_a_gap(stage):
    stage(Committed(0, "de", "Geheim.", 1), Committed(1, "de", "Offen", 1), Withdrawn(0))
    assert [
        part.format.foreground().color().alpha() for part in stage.view.rows[0].layout.formats()
    ] == [0, 255]


@pytest.mark.parametrize(
    ("lang", "pieces"), [("de", ["Hallo", " Welt"]), ("ar", ["مرحبا", " بالعالم"])]
)
def test_a_line_grows_away_from_its_own_edge_and_its_first_word_stays(stage, lang, pieces):
    places = []
    for piece in pieces:
        stage(Committed(0, lang, piece, 1), language=lang)
        (row,) = stage.view.rows
        places.append(
            [row.origin.x() + row.layout.lineAt(0).cursorToX(index)[0] for index in (0, 5)]
        )
    assert places[0] == pytest.approx(places[1], abs=1)
    assert (
        (places[0][0] > places[0][1]) == (places[0][0] > stage.view.width() / 2) == (lang == "ar")
    )


def test_wide_letters_never_run_out_of_the_block(stage):
    stage(Committed(0, "de", "WWWW " * 9, 1))
    assert all(
        stage.view.block.adjusted(-1, -1, 1, 1).contains(row.backing) for row in stage.view.rows
    )


@pytest.mark.parametrize("size", [(1024, 768), (512, 384), (1920, 1080), (3840, 2160)])
@pytest.mark.parametrize(
    "look", [Look(), Look(x=100, y=100, size=150, columns=120, lines=8, source=True)]
)
def test_the_block_fits_any_screen(qtbot, size, look):
    view = Overlay(look)
    qtbot.addWidget(view)
    assert QRectF(-1, -1, size[0] + 2, size[1] + 2).contains(view.fit_block(QSize(*size), size[1]))


def test_a_screen_that_is_gone_gives_way_to_the_primary(qtbot, qapp):
    view = Overlay(Look(screen="unplugged projector"))
    qtbot.addWidget(view)
    assert view.geometry() == qapp.primaryScreen().geometry()


@pytest.mark.parametrize("kind", [Overlay, CaptionWindow])
def test_timers_run_only_while_a_view_is_shown(qtbot, until, kind):
    view = kind(Look())
    qtbot.addWidget(view)
    timers = view.findChildren(QTimer)
    assert not any(timer.isActive() for timer in timers)
    view.show()
    assert all(timer.isActive() for timer in timers)
    view.hide()
    until(lambda: not any(timer.isActive() for timer in timers))


def test_what_faded_while_hidden_does_not_come_back(stage):
    stage(Committed(0, "de", "Alt.", 1))
    stage.view._clock = lambda: 60.0
    assert stage(Committed(1, "de", "Neu", 1)) == ["Neu"]


@given(
    st.lists(
        st.sampled_from(["字", "かな", "好，", "了。」", "ね！？", "「あ", "GPU"]), max_size=40
    ),
    st.booleans(),
)
def test_unspaced_text_is_whole_and_no_line_starts_with_closing_punctuation(parts, late):
    text = "".join(parts)
    pieces = words_of(text)
    pieces = (
        [part for word in pieces for part in re.split("(?=[，。」！？])", word)] if late else pieces
    )
    lines = rolled("|".join(pieces), width=16)
    assert "".join(lines) == text
    assert not any(line[0] in "，。」！？" or columns(line) > 22 for line in lines)


def test_a_burst_of_chinese_waits_to_be_read(stage):
    lines = ["一" * 21, "二" * 21, "三" * 20 + "。"]
    assert stage(Committed(0, "de", "".join(lines), 1), after=2) == lines[:2]
    assert stage(after=0.5) == lines[1:]


def test_sentences_are_set_apart_unless_a_wide_stop_does_it(stage):
    texts = ["你好。", "GPU很快", "谢谢"]
    assert stage(*(Committed(number, "de", text, 1) for number, text in enumerate(texts))) == [
        "你好。GPU很快 谢谢"
    ]


def test_a_full_stop_does_not_show_alone_after_its_sentence_has_faded(stage):
    assert stage(Committed(0, "de", "你好", 1), after=9) == []
    assert stage(Committed(0, "de", "。", 1), Committed(1, "de", "再见", 1)) == ["再见"]


def test_the_longest_notice_is_shown_whole_in_japanese(stage):
    notice = "休憩です。" * 24
    assert "".join(stage(Announcement(notice))) == notice


def test_each_row_has_the_fonts_of_its_own_language(stage):
    stage(Ready((), "cpu", "ja", ("zh",)), Heard(0, "直"), Committed(0, "zh", "直", 1), source=True)
    for row, lang in zip(stage.view.rows, ("zh", "ja"), strict=True):
        assert (
            tuple(name for name in row.layout.font().families() if "CJK" in name)
            == regional(lang)[:1]
        )
