"""Transcripts as tools really write them."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from taf_engine.errors import TafError
from taf_engine.text.languages import language
from taf_engine.text.words import joined
from taf_engine.transcripts.read.transcript import read_transcript

SRT = (
    "1\n00:00:01,000 --> 00:00:03,000\nThe café isn’t\nopen.\n\n"
    "2\n00:00:03,500 --> 00:00:05,000\nIt costs 5 €.\n"
)
ROLLING = """WEBVTT
Kind: captions

00:00:01.000 --> 00:00:02.990 align:start position:0%
\x20
we<00:00:01.500><c> will</c><00:00:02.000><c> win</c>

00:00:02.990 --> 00:00:03.000 align:start position:0%
we will win
\x20

00:00:03.000 --> 00:00:04.990 align:start position:0%
we will win
we<00:00:03.400><c> will</c><c.colorE5E5E5><00:00:04.000><c> win</c></c>

00:00:04.990 --> 00:00:05.000 align:start position:0%
we will<c.colorE5E5E5> win
 </c>

00:00:05.000 --> 00:00:05.990 align:start position:0%
we will win
today

00:00:05.990 --> 00:00:06.000 align:start position:0%
today
\x20

00:00:06.000 --> 00:00:07.000 align:start position:0%
\x20
today<00:00:06.500><c> too</c>
"""
TEAMS = """WEBVTT

3f2a/15-0
0:0:13.540 --> 0:0:15.20
<v Doe, Jane (Guest)>Good <b>morning</b></v>

NOTE not spoken

3f2a/16-0
0:0:15.300 --> 0:1:2.5
<v Li Wei>R&amp;D is &lt; 5&nbsp;%.</v>"""
ASS = r"""[Script Info]
Title: Not spoken

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:05.00,0:00:06.50,Default,Bo,0,0,0,,{\i1}Later,{\i0} yes,\Nlater.{a note}
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Not spoken
Dialogue: 0,0:00:01.00,0:00:02.00,Default,Al,0,0,0,,{\an8}First\hthings.
Dialogue: 1,0:00:01.00,0:00:02.00,Default,Al,0,0,0,,{\blur3}First\hthings.
Dialogue: 0,0:00:02.00,0:00:03.00,Sign,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}
"""
WHISPER = {
    "segments": [
        {
            "start": 1,
            "end": 4,
            "text": " In 2014 it cost 5.",
            "words": [
                {"word": "In", "start": 1, "end": 1.5},
                {"word": "2014"},
                {"word": "it", "start": 3, "end": 3.2},
                {"word": "cost", "start": 0.2, "end": None},
                {"word": "5."},
            ],
        },
        {"start": 2, "end": 1, "text": " Backward too."},
        {"start": float("nan"), "words": [{"word": " No"}, {"word": " times."}]},
    ]
}


def srt(*texts, seconds=1):
    return "".join(
        f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + seconds:02},000\n{text}\n\n"
        for n, text in enumerate(texts)
    )


@pytest.fixture
def read(tmp_path):
    def passages(content, suffix=".srt", lang="en", **pace):
        path = tmp_path / f"talk{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_transcript(path, language(lang), **pace).passages())

    return passages


def said(passages):
    return " | ".join(joined(word.text for word in words) for words in passages)


def starts(passages):
    return [word.start for words in passages for word in words]


def test_rolling_captions_give_each_word_once_and_a_line_said_twice_twice(read):
    passages = read(ROLLING, ".vtt")
    assert said(passages) == "we will win we will win today today too"
    assert starts(passages) == [1, 1.5, 2, 3, 3.4, 4, 5, 6, 6.5]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["No.", "No.", "No."], "No. No. No."),
        (["Go.\nStop.", "Stop.\nNow.", "Why?", "So."], "Go. Stop. Stop. Now. Why? So."),
        (["a b", "a b\nc d", "c d\ne f", "e f\ne f"], "a b c d e f e f"),
        (["one", "one two", "one two three"], "one two three"),
        (["<u>Hi</u> there.", "Hi <u>there.</u>"], "Hi there."),
        (
            ["Ann Lee: Hi.", "iPhone: Note: hello", "jo (she/her): yes", "Ann Lee: Bye."],
            "Hi. | Note: hello | yes | Bye.",
        ),
        (["张伟: 你好。", "李娜：谢谢。"], "你好。 | 谢谢。"),
        (
            ["The rule: be brief.", "One more thing: smile."],
            "The rule: be brief. One more thing: smile.",
        ),
        (
            ["JOHN: At 10:30.", "Warning: hot.", "Yes.", "No.", "So."],
            "At 10:30. Warning: hot. Yes. No. So.",
        ),
        (
            ["[ music ]", "- [Al] Hi (to you).\n- (laughs)", ">> ♪ La ♪", "-5 is cold."],
            "Hi (to you). La -5 is cold.",
        ),
        (['{\\an8}<font color="red">a < b</font>,\n\n2<3 {c}', "1984"], "a < b, 2<3 {c} 1984"),
        (["From 00:01:00,000 to 00:02:00,000."], "From 00:01:00,000 to 00:02:00,000."),
    ],
)
def test_cues_give_exactly_their_spoken_words(read, texts, expected):
    assert said(read(srt(*texts))) == expected


def test_teams_times_are_read_and_its_names_are_not(read):
    first, second = read(TEAMS, ".vtt")
    assert said([first, second]) == "Good morning | R&D is < 5 %."
    assert (first[0].start, first[-1].end, second[-1].end) == (13.54, 15.2, 62.5)


def test_ass_is_put_in_order_without_its_effects(read):
    passages = read(ASS, ".ass")
    assert (said(passages), starts(passages)[::2][:2]) == (
        "First things. | Later, yes, later.",
        [1, 5],
    )


def test_a_cue_of_no_duration_is_hidden_only_in_a_styled_file(read):
    assert said(read(srt("Quick", seconds=0) + SRT)).startswith("Quick")
    assert said(read(srt("A note", seconds=0) + SRT.replace("open", "{\\i1}open"))).startswith(
        "The café"
    )


@pytest.mark.parametrize(
    "saved",
    [
        SRT.encode("utf-16"),
        SRT.encode("utf-8-sig"),
        SRT.encode("cp1252"),
        SRT.replace("é", "e\u0301").replace("open.", "open.\0"),
        *(SRT.replace("\n", end) for end in ("\r", "\r\n", "\r\r\n", "\n\n", " \n")),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n2\n", "\n").removeprefix("1\n").rstrip(),
        SRT.replace(",", "."),
    ],
)
@pytest.mark.parametrize("suffix", [".srt", ".txt"])
def test_a_file_reads_the_same_however_it_was_saved(read, saved, suffix):
    assert read(saved, suffix) == read(SRT)
    assert said(read(SRT)) == "The café isn’t open. It costs 5 €."


def test_every_word_of_whisper_survives_missing_and_backward_times(read):
    passages = read(json.dumps(WHISPER), ".json")
    assert said(passages) == "In 2014 it cost 5. Backward too. No times."
    assert starts(passages)[:3] == [1, 1.5, 3]
    assert starts(passages) == sorted(starts(passages))


@pytest.mark.parametrize(
    "stored",
    [
        {"transcription": [{"offsets": {"from": 2000, "to": 3000}, "text": " Hello."}]},
        {"text": "Hello.", "chunks": [{"timestamp": [2.0, None], "text": " Hello."}]},
        [{"start": "2", "end": 3, "text": "Hello."}],
    ],
)
def test_whispers_offshoots_are_read(read, stored):
    passages = read(json.dumps(stored), ".json")
    assert (said(passages), starts(passages)) == ("Hello.", [2])


def test_untimed_text_takes_the_speaking_rate(read):
    assert starts(read("One two. Three", ".txt")) == [0, 0.4, 1.4]
    assert starts(read("One two. Three", ".txt", words_per_minute=60)) == [0, 1, 3.5]


def test_plain_text_loses_only_names_that_recur(read):
    assert said(read("Ann: Hi.\nBo Li: so\nAnn: Bye.\n", ".txt")) == "Hi. | so | Bye."
    assert "Warning: hot." in said(read("Warning: hot.\nNote: cold.\n", ".txt"))


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        *(("", suffix, "it is empty") for suffix in (".txt", ".srt", ".vtt", ".ass", ".json")),
        *((bytes(range(256)), suffix, "it is not text") for suffix in (".srt", ".json")),
        ("WEBVTT\n\n", ".vtt", "no timed text"),
        (srt("[music]"), ".srt", "no spoken words"),
        (SRT + "\n3\n", ".srt", "breaks off at line 10"),
        (SRT + "\n3\n00:00:06,000 --> 00:", ".srt", "breaks off at line 11"),
        (SRT + "\n3\n00:00:06,000 --> 00:00:07,0", ".srt", "breaks off at line 11"),
        (SRT.encode()[:-3], ".srt", "line 8 is not UTF-8 text"),
        (SRT.replace("00:00:05,000", "soon"), ".srt", "the times on line 7"),
        (ASS[: ASS.index(",Bo")], ".ass", "line 6 is cut short"),
        (json.dumps(WHISPER)[:70], ".json", "breaks off"),
        ("[" * 100_000, ".json", "nested too deeply"),
        ('{"name": 1}', ".json", "no list of segments"),
    ],
    ids=lambda value: repr(value)[-20:],
)
def test_a_bad_file_gets_one_line_with_the_cause(read, content, suffix, cause):
    with pytest.raises(TafError, match=f"^Cannot read .*{cause}[^\n]*$"):
        read(content, suffix)


@pytest.mark.skipif(sys.platform != "linux", reason="a cap on memory")
def test_files_past_the_limit_are_refused_under_a_cap_on_memory(tmp_path):
    names = [f"huge.{suffix}" for suffix in ("srt", "json", "jsonl")]
    for name in names:
        with (tmp_path / name).open("wb") as file:
            file.truncate(3 * 10**9)
    script = """
import resource, sys
import app.cli.commands.replay, app.cli.main
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 200 * 10**6,) * 2)
sys.exit(app.cli.main.main())
"""
    child = subprocess.run(
        [sys.executable, "-c", script, "replay", *names],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert [("larger than the limit" in line) for line in child.stderr.splitlines()] == [
        True,
        True,
        True,
        False,
    ]


SAMPLES = [
    (SRT, ".srt"),
    (ROLLING, ".vtt"),
    (TEAMS, ".vtt"),
    (ASS, ".ass"),
    (json.dumps(WHISPER), ".json"),
]
SPLINTERS = st.text(max_size=4) | st.sampled_from(
    [
        "\n",
        "\n\n",
        "-->",
        "<",
        "{",
        "}",
        "[",
        '"',
        ",",
        ": ",
        "-",
        "9" * 400,
        "null",
        "1e999",
        "\\ud800",
        "<0:0.5>",
        "&#0;",
    ]
)
JSON = st.recursive(
    st.none() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["segments", "words", "text", "word", "start", "end", "timestamp"]),
            inner,
        )
    ),
    max_leaves=12,
)


def check_words_or_one_line(read, content, suffix):
    try:
        times = [
            time
            for words in read(content, suffix)
            for word in words
            for time in (word.start, word.end)
        ]
    except TafError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert times == sorted(times)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 700), st.integers(0, 30), SPLINTERS), max_size=4),
)
def test_no_damage_gives_a_traceback(read, sample, edits):
    text, suffix = sample
    for place, length, splinter in edits:
        text = text[: place % (len(text) + 1)] + splinter + text[place % (len(text) + 1) + length :]
    check_words_or_one_line(read, text, suffix)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(JSON)
def test_no_json_gives_a_traceback(read, value):
    check_words_or_one_line(read, json.dumps({"segments": [value]}), ".json")
