"""Every spoken word at its time, and nothing else."""

import tracemalloc

import pytest

from taf_engine.errors import TafError
from taf_engine.live.files import open_input
from taf_engine.text.languages import language
from taf_engine.transcripts.read.material import read_material
from taf_engine.transcripts.read.plain import PART_CHARACTERS
from taf_engine.transcripts.read.transcript import Untimed, read_transcript
from taf_engine.transcripts.timing import clock
from tests.taf_engine.transcripts.test_transcripts import said, srt


@pytest.fixture
def saved(tmp_path):
    def path(text, suffix=".txt"):
        (tmp_path / f"talk{suffix}").write_text(text, "utf-8")
        return tmp_path / f"talk{suffix}"

    return path


def read(path):
    return list(read_transcript(path, language("en")).passages())


def words(path):
    return [word for passage in read(path) for word in passage]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("0:00:02.000,0:00:04.000\nRain is\ndue.\n\n0:01:05.000,0:01:06.000\nStay in.", ".sbv"),
        ("0:00:02.000,0:00:04.000\nRain is[br]due.\n\n0:01:05.000,0:01:06.000\nStay in.", ".txt"),
        (
            "Detected language: English\n[00:02.000 --> 00:04.000]  Rain is due.\n"
            "[01:05.000 --> 01:06.000]  Stay in.\n\nwhisper_print_timings: load time = 9 ms\n",
            ".log",
        ),
        ("[2.00s -> 4.00s]  Rain is due.\n[65.00s -> 66.00s]  Stay in.", ".txt"),
        (
            "Weather call\nSPEAKERS\nMia Roth, jo\n\nMia Roth  0:02\nRain is due.\n\n"
            "jo  1:05\nStay in.\n\nTranscribed by https://otter.ai\n",
            ".txt",
        ),
        ("Roth, Mia\t0:02\nRain is due.\nSpeaker 2\t1:05\nStay in.", ".txt"),
        ("Mia Roth (00:02):\nRain is due.\n\nJo (01:05): Stay in.", ".txt"),
        ("0:02\nRain is\n0:03\ndue.\n0:09\n[Music]\n1:05\nStay in.", ".txt"),
        ("0:02 Rain is due.\n1:05 Stay in.", ""),
        ("[00:00:02] Mia: Rain is due.\n[00:01:05] Jo: Stay in.", ".txt"),
        ("[ar:Mia]\n[00:02.00]Rain is due.\n[01:05.00]Stay in.", ".lrc"),
        ("**Mia Roth** 0:02\n\nRain is *due*.\n\n**Jo** 1:05\n\nStay in.", ".md"),
    ],
    ids=range(12),
)
def test_saved_and_copied_transcripts_give_their_words_at_their_times(saved, text, suffix):
    passages = list(open_input(saved(text, suffix), "en", realtime=False).text.passages())
    assert said(passages) == "Rain is due. | Stay in."
    assert [passage[0].start for passage in passages] == [2, 65]


@pytest.mark.parametrize(
    "text",
    [
        "[mia (she/her)] 23:59:50\nRain is due.\n\n[Jo] 00:00:10\nStay in.\n",
        "14:30:05 Rain is due.\n14:30:25 Stay in.\n",
    ],
)
def test_times_of_day_count_from_the_first(saved, text):
    passages = read(saved(text))
    assert said(passages) == "Rain is due. | Stay in."
    assert [passage[0].start for passage in passages] == [0, 20]


@pytest.mark.parametrize(
    "text",
    [
        "9:30 is when we start.\n10:15 is the break.",
        "09:30 is when we start.",
        "We meet at 10:30\nand leave at 11:45\nif all goes well.",
        "Programme\nMia Roth 9:30\nClouds\nJo Berg 10:15\nWinds",
        "Programme\n9:30 - 10:00\nClouds\n10:15 - 11:00\nWinds",
        "Read John 3:16\nand think.",
    ],
)
def test_a_time_in_prose_is_spoken(saved, text):
    assert [word.text for word in words(saved(text))] == text.split()


MARKDOWN = """---
title: "Clouds"
layout: post
---
Rain *and* __snow__
===

> See [our map][map] and ![a logo](logo.png) `a<b>c`, <em>now</em>.[^1] <!-- cut -->

1. Pack 2 * 3 snake_case_names
   - [x] List<String> &amp; more

| Day | Sky |
|---|---|
| Monday | grey |

```python
print("no speech")
```

***

[map]: https://example.org/map
"""


def test_markdown_gives_what_a_person_would_read_out(saved):
    assert said(read(saved(MARKDOWN, ".md"))).split(" | ") == [
        "Clouds",
        "Rain and snow",
        "See our map and a<b>c, now.",
        "Pack 2 * 3 snake_case_names",
        "List<String> & more",
        *("Day", "Sky", "Monday", "grey"),
    ]


def test_markdown_is_known_by_its_content_in_notes_too(saved):
    path = saved("## Clouds\n\nBy **Mia Roth**.\n")
    assert read_material(path, language("en")) == "Clouds By Mia Roth."


@pytest.mark.parametrize(
    "texts",
    [
        ["If p<q and q>r, stop.", "Or a <b and c> d."],
        ["Use Map<Key, Value> or Box<B>.", "Press <Enter> now.", "So u<v and v>w."],
        ["Take row[j] and m[row][col].", "It lies in [0, 1], see [12]."],
        ["It costs 40\n€.", "It is 3\n°", "Why\n?", "Let {x: 1} and {y: 2} be."],
        ["CAUTION: Wet floor.", "UNESCO: that is who paid.", "Yes.", "NOTE: Be early."],
        ["We wrote to the agency\n(ESA) and waited."],
        ["Well done.", "Well done. All of you.", "Go.", "Go. Go."],
        ["well done", "well done all of you", "go", "go go"],
        ["Go.", "Go. Go.", "Go. Go. Go."],
    ],
    ids=range(9),
)
def test_words_that_look_like_markup_or_a_repeat_stay(saved, texts):
    assert [word.text for word in words(saved(srt(*texts), ".srt"))] == " ".join(texts).split()


def test_a_styled_line_that_was_said_twice_stays_twice(saved):
    line = '<font color="red">Well done.</font>'
    assert said(read(saved(srt(line, line), ".srt"))) == "Well done. Well done."


@pytest.mark.parametrize(
    ("wrong", "start_by", "end_by"),
    [
        *(([index], 7200, 7200) for index in range(7)),
        *(([index], -3600, -3600) for index in range(8)[1:]),
        *(([index], 7200, 0) for index in (0, 3, 7)),
        *(([index], 0, 3600) for index in (0, 3, 7)),
        ([3], -3600, 0),
        ([3], 600, 600),
        ([2, 3], 3600, 3600),
        ([1, 5], 3600, 3600),
    ],
)
def test_a_mistyped_time_moves_no_other_cue(saved, wrong, start_by, end_by):
    right = [(3700 + 6 * index, 3702 + 6 * index) for index in range(8)]
    typed = [
        (start + start_by, end + end_by) if index in wrong else (start, end)
        for index, (start, end) in enumerate(right)
    ]
    text = "".join(f"{clock(start)} --> {clock(end)}\nYes.\n\n" for start, end in typed)
    assert [(word.start, word.end) for word in words(saved(text, ".srt"))] == right


def test_a_time_that_no_slip_explains_goes_after_the_cue_before(saved):
    typed = [(1, 2), (4, 5), (1234, 1235), (9, 10), (12, 13)]
    text = "".join(f"{clock(start)} --> {clock(end)}\nYes.\n\n" for start, end in typed)
    assert [word.start for word in words(saved(text, ".srt"))] == [1, 4, 5, 9, 12]


@pytest.mark.parametrize("unit", ["The rain fell all day. ", "rain ", "rain\n", "雨", "x"])
def test_a_huge_paragraph_starts_in_little_memory(unit):
    text = unit * (6_000_000 // len(unit))
    tracemalloc.start()
    try:
        first = next(Untimed(text, may_name_speakers=True).passages())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert text.startswith(first[0].text)
    assert peak < 40_000_000


def test_a_long_paragraph_is_cut_between_sentences_and_loses_nothing():
    text = "Ask Dr. Roth about approx. 5 clouds today. " * (PART_CHARACTERS // 20)
    transcript = Untimed(text)
    passages = list(transcript.passages())
    assert len(passages) > 1
    assert {passage[-1].text for passage in passages} == {"today."}
    assert [word.text for passage in passages for word in passage] == text.split()
    assert transcript.duration_s == passages[-1][-1].end


@pytest.mark.parametrize(
    ("opening", "size", "suffix"),
    [("", 3, ".md"), (srt("Hi."), 11, ".srt"), (srt("Hi."), 2, ".srt")],
    ids=range(3),
)
def test_what_is_read_whole_has_a_lower_limit(saved, opening, size, suffix):
    with pytest.raises(TafError, match="than the limit of"):
        read(saved(opening + "rain " * (size * 200_000), suffix))
