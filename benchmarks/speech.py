"""Word errors and lag of English speech, from event logs and references.

    taf replay talks/*.flac --realtime --events 'logs/{name}.jsonl'
    python benchmarks/speech.py talks/*.flac --logs logs [--whole-file base] [--no-lag]

The reference of NAME.flac is NAME.txt beside it, and is empty for a recording with no speech. Lag
runs from the end of a word that was heard right to its `heard` event. "Last commit" runs from the
end of speech to the last translated word. The last row pools the words of all recordings.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from alignment import compare, heard_words, read_events, read_sound, right_words, word_ends
from common import command_line
from faster_whisper import WhisperModel
from huggingface_hub import hf_hub_download
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

HEADER = (
    "| Recording | Words | Errors | WER, % | Whole file, % "
    "| Median lag, s | 95th percentile, s | Last commit, s |"
)


@dataclass
class Score:
    words: int
    errors: int
    whole_file_errors: int | None = None
    lags_s: list[float] = field(default_factory=list)
    last_commits_s: list[float] = field(default_factory=list)


@cache
def normaliser() -> EnglishTextNormalizer:
    spellings = Path(hf_hub_download("openai/whisper-base", "normalizer.json"))
    return EnglishTextNormalizer(json.loads(spellings.read_text("utf-8")))


def normalised(text: str) -> list[str]:
    return str(normaliser()(text)).split()


def score(recording: Path, log: Path, lag: bool, whole_file: WhisperModel | None) -> Score:
    reference = recording.with_suffix(".txt").read_text("utf-8")
    expected = normalised(reference)
    events = read_events(log)
    heard = " ".join(event["text"] for event in events if event["type"] == "heard")
    errors, _ = compare(expected, normalised(heard))
    result = Score(len(expected), errors)

    sound = read_sound(recording)
    if whole_file:
        segments, _ = whole_file.transcribe(sound, language="en", beam_size=5)
        text = " ".join(segment.text for segment in segments)
        result.whole_file_errors, _ = compare(expected, normalised(text))
    if lag and expected:
        said = word_ends(sound, reference)
        pairs = right_words(said, heard_words(events))
        result.lags_s = [shown.at_s - spoken.at_s for spoken, shown in pairs]
        commits_s = [event["t"] for event in events if event["type"] == "committed"]
        if commits_s:
            result.last_commits_s = [commits_s[-1] - said[-1].at_s]
    return result


def pooled(scores: Sequence[Score]) -> Score:
    total = Score(0, 0)
    for each in scores:
        total.words += each.words
        total.errors += each.errors
        total.lags_s += each.lags_s
        total.last_commits_s += each.last_commits_s
        if each.whole_file_errors is not None:
            total.whole_file_errors = (total.whole_file_errors or 0) + each.whole_file_errors
    return total


def rate(errors: int | None, words: int) -> str:
    return f"{100 * errors / words:.1f}" if errors is not None and words else ""


def percentile(values: Sequence[float], percent: int) -> str:
    return f"{np.percentile(values, percent):.2f}" if values else ""


def print_row(name: str, result: Score) -> None:
    cells = (
        name,
        str(result.words),
        str(result.errors),
        rate(result.errors, result.words),
        rate(result.whole_file_errors, result.words),
        percentile(result.lags_s, 50),
        percentile(result.lags_s, 95),
        percentile(result.last_commits_s, 100),
    )
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--logs", type=Path, required=True, help="the folder of NAME.jsonl")
    parser.add_argument("--whole-file", metavar="MODEL", help="a faster-whisper model or folder")
    parser.add_argument("--no-lag", action="store_true", help="for logs made without --realtime")
    arguments = parser.parse_args()

    whole_file = None
    if arguments.whole_file:
        whole_file = WhisperModel(arguments.whole_file, device="cpu", compute_type="int8")
    print(HEADER)
    print("|---" * 8 + "|")
    scores = []
    for recording in arguments.recordings:
        log = arguments.logs / f"{recording.stem}.jsonl"
        scores.append(score(recording, log, not arguments.no_lag, whole_file))
        print_row(recording.stem, scores[-1])
    print_row("All", pooled(scores))


if __name__ == "__main__":
    main()
