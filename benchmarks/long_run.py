"""Whether lag and word errors drift in a long run, by spans of five minutes.

    taf listen --input "system audio" --events long.jsonl &
    ffplay -nodisp -autoexit -loop 6 talk.flac
    python benchmarks/long_run.py talk.flac long.jsonl --repeats 6

The recording is English, and must be played with no gap between its repeats. Its reference is
talk.txt. The log does not say when playing began, so that is taken from the recogniser's own word
times. Their bias shifts every span's lag alike, and leaves the drift as it is.
"""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from alignment import (
    RATE,
    Word,
    heard_words,
    plain_words,
    read_events,
    read_sound,
    right_words,
    word_ends,
)
from common import command_line


def said_words(recording: Path, repeats: int) -> list[Word]:
    sound = read_sound(recording)
    once = word_ends(sound, recording.with_suffix(".txt").read_text("utf-8"))
    words = []
    for repeat in range(repeats):
        start_s = repeat * len(sound) / RATE
        words += [Word(word.text, start_s + word.at_s) for word in once]
    return words


def playing_began_s(said: list[Word], events: list[dict[str, Any]]) -> float:
    spoken = []
    for event in events:
        if event["type"] == "spoken":
            for word in event["words"]:
                spoken += [Word(text, word["end"]) for text in plain_words(word["text"])]
    return median(timed.at_s - word.at_s for word, timed in right_words(said, spoken))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("log", type=Path)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--span", type=float, default=300, metavar="SECONDS")
    arguments = parser.parse_args()
    span_s = arguments.span

    said = said_words(arguments.recording, arguments.repeats)
    events = read_events(arguments.log)
    began_s = playing_began_s(said, events)
    lags_s = defaultdict(list)
    for word, heard in right_words(said, heard_words(events)):
        lags_s[word.at_s // span_s].append(heard.at_s - began_s - word.at_s)

    print("| From, s | Words | Heard right | Median lag, s | Against the first, s |")
    print("|---" * 5 + "|")
    first_s = median(lags_s[min(lags_s)])
    for span, count in Counter(word.at_s // span_s for word in said).items():
        lag_s = median(lags_s[span] or [float("nan")])
        print(
            f"| {span * span_s:.0f} | {count} | {len(lags_s[span])} "
            f"| {lag_s:.2f} | {lag_s - first_s:+.2f} |"
        )

    shed = ""
    for event in events:
        if event["type"] == "lag" and event["shed"] != shed:
            shed = event["shed"]
            print(f"From {event['t'] - began_s:.0f} s: {shed or 'all futures'}")


if __name__ == "__main__":
    main()
