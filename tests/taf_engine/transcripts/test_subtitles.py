"""What we write, and what players make of it."""

import re
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from taf_engine.events import Committed, Heard, Ready, Spoken, TimedWord, Withdrawn
from taf_engine.live.controls import Controls
from taf_engine.live.inputs import audio
from taf_engine.live.session import Session
from taf_engine.options import Options
from taf_engine.speech.gate import Gate
from taf_engine.text.languages import language
from taf_engine.transcripts.formats import FORMATS
from taf_engine.transcripts.read.transcript import read_transcript
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.cues import subtitles
from taf_engine.transcripts.write.lines import columns
from tests.app.outputs.audience.test_page import CHROMIUM
from tests.support.scripted import ScriptedLoader, scripted_models
from tests.support.scripted_speech import ScriptedRecogniser, ScriptedSound, detect, silence, speech

AWKWARD = [
    "a --> b",
    "Use <b>bold</b> &amp; more",
    r"Put {\an8} at C:\New",
    "1984",
    "00:00:01,000 --> 00:00:02,000",
    "NOTE x",
    "Write {name} or {1, 2}",
    "If a < b and c > d, <3 items>",
]
INVISIBLE = re.compile("[\u2060\u202b\u202c]")


def talk_of(*sentences, lang="de"):
    """Each sentence is its translation, and the start and end of its source."""
    events = [Ready((), "cpu", "fi", (lang,))]
    for number, (text, start, end) in enumerate(sentences):
        words = (TimedWord("<source>", start, end),)
        events += [
            Heard(number, "<source>"),
            Spoken(number, words),
            Committed(number, lang, text, 1),
        ]
    return Talk.of((999, event) for event in events)


def awkward():
    return talk_of(
        *((text, 3600.25 + 4 * number, 3603.5 + 4 * number) for number, text in enumerate(AWKWARD))
    )


def expected():
    return [
        (3600.25 + 4 * number, 3603.5 + 4 * number, text) for number, text in enumerate(AWKWARD)
    ]


def lines(text, lang="en", seconds=6):
    return [list(cue.lines) for cue in subtitles(talk_of((text, 0, seconds), lang=lang), lang)]


def test_lines_and_cues_break_at_phrases():
    assert lines("We looked for the old map in the attic, but it had been sold.") == [
        ["We looked for the old map in the attic,", "but it had been sold."]
    ]
    text = (
        "When the rain had stopped and the roads were dry again, "
        "we drove to the coast because Dr. Lee was there."
    )
    assert lines(text, seconds=9) == [
        ["When the rain had stopped", "and the roads were dry again,"],
        ["we drove to the coast", "because Dr. Lee was there."],
    ]


def test_chinese_and_japanese_break_between_phrases():
    assert lines("我们今天要讨论同声传译系统，以及它的延迟。", "zh") == [
        ["我们今天要讨论同声传译系统，", "以及它的延迟。"]
    ]
    assert lines("昨日は新しいコンピューターをインターネットで買いました。", "ja") == [
        ["昨日は新しいコンピューターを", "インターネットで買いました。"]
    ]


WORDS = {
    "fr": [
        "a",
        "la",
        "maison,",
        "anticonstitutionnellement",
        "quoi ?",
        "« oui »",
        "x" * 70,
        "e\u0301" * 30,
        "\n",
    ],
    "ja": ["これは", "「テスト」", "です。", "ちょっと、", "コンピューター", "GPU", "漢"],
    "ar": ["مرحبا", "بكم،", "GPU", "اليوم؟"],
}


@given(st.data(), st.sampled_from(list(WORDS)))
def test_cues_keep_to_subtitle_practice_and_lose_nothing(data, lang):
    texts = st.lists(st.sampled_from(WORDS[lang]), min_size=1, max_size=25).map(
        ("" if lang == "ja" else " ").join
    )
    drawn = data.draw(
        st.lists(st.tuples(texts, st.floats(0, 30), st.floats(0, 20)), min_size=1, max_size=4)
    )
    cues = list(
        subtitles(talk_of(*((text, at, at + lasts) for text, at, lasts in drawn), lang=lang), lang)
    )
    shown = [line for cue in cues for line in cue.lines]
    assert "".join("".join(shown).split()) == "".join("".join(text for text, *_ in drawn).split())
    assert all(
        0 < columns(line) <= (32 if lang == "ja" else 42) and line[0] not in "。、」ーょ?»\u0301"
        for line in shown
    )
    assert all(len(cue.lines) <= 2 and 0.999 < cue.end_s - cue.start_s < 7.001 for cue in cues)
    assert all(one.end_s <= other.start_s for one, other in pairwise(cues))


def test_quick_sentences_share_a_cue_and_a_dense_one_stays_on():
    cues = subtitles(talk_of(("Ja.", 1, 1.3), ("Nein.", 1.4, 2.2), ("x" * 34, 5, 5.5)), "de")
    assert [(cue.start_s, cue.end_s, cue.lines) for cue in cues] == [
        (1, 2.2, ["Ja.", "Nein."]),
        (5, 7, ["x" * 34]),
    ]


def test_right_to_left_text_says_so():
    talk = talk_of(("GPU مرحبا.", 0, 2), lang="ar")
    assert all(
        "\u202bGPU مرحبا.\u202c" in FORMATS[suffix].write(talk, "ar")
        for suffix in (".srt", ".vtt", ".ass")
    )
    assert '<td lang="fi" dir="ltr">&lt;source&gt;</td><td lang="ar" dir="rtl">GPU' in FORMATS[
        ".html"
    ].write(talk, "ar")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_withdrawn_sentence_is_in_no_export(suffix):
    talk = talk_of(("Geheim.", 0, 2), ("Offen.", 3, 5))
    for event in (Withdrawn(0), Committed(0, "de", " Geheim", 1)):
        talk.add(9, event)
    content = FORMATS[suffix].content(talk, "de", Path(f"talk{suffix}"))
    assert re.findall("Geheim|Offen", content) == ["Offen"]


@pytest.mark.parametrize("suffix", [".srt", ".vtt", ".ass"])
def test_ffmpeg_and_our_own_reader_get_the_same_text_and_times(suffix, tmp_path):
    path = tmp_path / f"out{suffix}"
    path.write_text(FORMATS[suffix].write(awkward(), "de"), "utf-8")
    found = []
    with av.open(str(path)) as container:
        for packet in (packet for packet in container.demux() if packet.size):
            # ffmpeg gives every format as ASS, in which a brace is escaped and anything in plain
            # braces is hidden.
            text = packet.decode()[0].ass.decode().split(",", 8)[-1].replace(r"\{{}", r"\{")
            text = re.sub(r"(?<!\\)\{[^}]*\}|\\N|\\(?=[{}])", "", text)
            text = text.translate(str.maketrans("❴❵", "{}"))
            start, lasts = (
                float(time * packet.time_base) for time in (packet.pts, packet.duration)
            )
            found.append((start, start + lasts, INVISIBLE.sub("", text)))
    assert found == expected()
    assert [
        (cue.start_s, cue.end_s, cue.text) for cue in read_transcript(path, language("de")).cues
    ] == expected()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_chromium_gets_the_same_text_and_times():
    script = """text => new Promise(resolve => {
        const track = document.querySelector("track");
        track.onload = () => resolve([...track.track.cues].map(
            cue => [cue.startTime, cue.endTime, cue.getCueAsHTML().textContent]));
        track.src = URL.createObjectURL(new Blob([text], {type: "text/vtt"}));
        track.track.mode = "hidden";
    })"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_content("<video><track></video>")
        cues = page.evaluate(script, FORMATS[".vtt"].write(awkward(), "de"))
        page.set_content(FORMATS[".html"].write(awkward(), "de"))
        assert page.locator("td[lang=de]").all_text_contents() == AWKWARD
    assert [(start, end, INVISIBLE.sub("", text)) for start, end, text in cues] == expected()


@pytest.mark.parametrize("source", ["en", "auto"])
def test_cues_of_speech_stand_on_the_recordings_clock(monkeypatch, source):
    monkeypatch.setattr(audio, "Gate", lambda: Gate(detect))
    sound = np.concatenate(
        [silence(20), speech(range(50)), silence(30), speech(range(50, 56)), silence(1)]
    )
    talk, loader = Talk(), ScriptedLoader(scripted_models(recogniser=ScriptedRecogniser()))
    played = audio.AudioInput(ScriptedSound(iter(np.array_split(sound, 70))))
    Session(
        Options(source=source, policy="sentence"),
        played,
        lambda event: talk.add(0, event),
        0,
        loader,
        Controls(),
    ).run()
    cues = list(subtitles(talk, "de"))
    assert (cues[0].start_s, cues[-1].start_s, cues[-1].end_s) == pytest.approx(
        (20, 65, 66.8), abs=0.1
    )
    for cue in cues[:-1]:
        assert cue.start_s == pytest.approx(20 + 0.3 * int(cue.lines[0].split()[0][1:]), abs=0.1)
