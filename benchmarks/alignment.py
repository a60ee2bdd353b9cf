"""For the speech benchmarks: when each word of a reference ends, and which of them were heard."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch
from anyascii import anyascii
from numpy.typing import NDArray
from transformers import AutoModelForCTC, AutoProcessor

ALIGNER = "facebook/wav2vec2-base-960h"
RATE = 16_000
FRAME = 320
"""The samples from one of the aligner's frames to the next."""
CHUNK, CONTEXT = 20 * RATE, RATE

type Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Word:
    text: str
    at_s: float


def read_events(log: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in log.read_text("utf-8").splitlines()]


def read_sound(recording: Path) -> Floats:
    """As 16 kHz mono."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    frames = []
    with av.open(recording) as container:
        for frame in container.decode(audio=0):
            frames += resampler.resample(frame)
    frames += resampler.resample(None)
    return np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)


def plain_words(text: str) -> list[str]:
    """In lower case, with no punctuation but the apostrophe."""
    return re.findall(r"[a-z0-9]+(?:'[a-z]+)*", anyascii(text).lower())


def heard_words(events: Sequence[dict[str, Any]]) -> list[Word]:
    """Each word, with the time of its `heard` event."""
    heard = [event for event in events if event["type"] == "heard"]
    return [Word(word, event["t"]) for event in heard for word in plain_words(event["text"])]


def compare(reference: Sequence[str], heard: Sequence[str]) -> tuple[int, list[tuple[int, int]]]:
    """The edit distance, and the index on each side of every word that is right."""
    columns = np.arange(len(heard) + 1)
    heard_array = np.array(heard, dtype=str)
    distance = np.empty((len(reference) + 1, len(heard) + 1), np.int32)
    distance[0] = columns
    for row, word in enumerate(reference, start=1):
        above = distance[row - 1]
        best = above + 1
        best[1:] = np.minimum(best[1:], above[:-1] + (heard_array != word))
        distance[row] = np.minimum.accumulate(best - columns) + columns  # insertions

    pairs = []
    row, column = len(reference), len(heard)
    while row and column:
        if reference[row - 1] == heard[column - 1]:
            row, column = row - 1, column - 1
            pairs.append((row, column))
        elif distance[row, column] == distance[row - 1, column] + 1:
            row -= 1
        elif distance[row, column] == distance[row, column - 1] + 1:
            column -= 1
        else:
            row, column = row - 1, column - 1
    return int(distance[-1, -1]), pairs[::-1]


def right_words(said: Sequence[Word], heard: Sequence[Word]) -> list[tuple[Word, Word]]:
    _, pairs = compare([word.text for word in said], [word.text for word in heard])
    return [(said[first], heard[second]) for first, second in pairs]


def word_ends(sound: Floats, reference: str) -> list[Word]:
    """A forced alignment. Its memory grows with the square of the length: 0.5 GB at ten minutes."""
    words = plain_words(reference)
    tokenizer = _aligner()[0].tokenizer
    vocabulary = tokenizer.get_vocab()
    scores = _log_probabilities(sound)
    # The aligner has no digits. A number takes one more token, which fits any sound fairly well.
    anything = scores.shape[1]
    scores = np.column_stack([scores, scores.max(axis=1) - 0.5])

    tokens, last_tokens = [], []
    for word in words:
        tokens += [vocabulary.get(letter, anything) for letter in word.upper()]
        last_tokens.append(len(tokens) - 1)
        tokens.append(vocabulary["|"])
    states = _viterbi(scores, tokens, blank=tokenizer.pad_token_id)
    frames = np.searchsorted(states, 2 * np.array(last_tokens) + 1, side="right")
    ends_s = (frames * FRAME / RATE).tolist()
    return [Word(word, end_s) for word, end_s in zip(words, ends_s, strict=True)]


@cache
def _aligner() -> tuple[Any, Any]:
    return AutoProcessor.from_pretrained(ALIGNER), AutoModelForCTC.from_pretrained(ALIGNER)


@torch.inference_mode()
def _log_probabilities(sound: Floats) -> Floats:
    """[frames, tokens], from chunks that each have some context on both sides."""
    processor, model = _aligner()
    padded = np.pad(sound, CONTEXT)
    chunks = []
    for start in range(0, len(sound), CHUNK):
        window = padded[start : start + CHUNK + 2 * CONTEXT]
        inputs = processor(window, sampling_rate=RATE, return_tensors="pt")
        logits = model(**inputs).logits[0, CONTEXT // FRAME :][: CHUNK // FRAME]
        chunks.append(logits.log_softmax(-1).numpy())
    return np.concatenate(chunks)


def _viterbi(scores: Floats, tokens: Sequence[int], blank: int) -> NDArray[np.int64]:
    """Each frame's state on the best CTC path. State 2n + 1 is token n, and the rest are blanks."""
    labels = np.full(2 * len(tokens) + 1, blank)
    labels[1::2] = tokens
    may_skip = labels[2:] != labels[:-2]
    best = np.full(len(labels), -np.inf)
    best[0] = 0
    moves = np.empty((len(scores), len(labels)), np.int8)
    choices = np.full((3, len(labels)), -np.inf)  # stay, step, or skip a blank
    for frame, row in enumerate(scores):
        choices[0] = best
        choices[1, 1:] = best[:-1]
        choices[2, 2:] = np.where(may_skip, best[:-2], -np.inf)
        moves[frame] = choices.argmax(axis=0)
        best = choices.max(axis=0) + row[labels]
    if np.isinf(best[-1]):
        raise SystemExit("The reference is too long for its recording.")

    states = np.empty(len(scores), np.int64)
    state = len(labels) - 1
    for frame in reversed(range(len(scores))):
        states[frame] = state
        state -= int(moves[frame, state])
    return states
