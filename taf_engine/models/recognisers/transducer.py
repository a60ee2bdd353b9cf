"""Decoding a token-and-duration transducer (Xu et al., 2023).

At each frame it writes a token or a blank, and says how many frames to skip.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from taf_engine.models.runtimes.runner import Runner
from taf_engine.protocols import Floats

type Tokens = tuple[int, ...]

MOST_PREDICTIONS = 1000


@dataclass(frozen=True)
class Emission:
    token: int
    frame: int
    frames: int
    """How many it lasts."""
    probability: float

    @property
    def next_frame(self) -> int:
        return self.frame + self.frames


class Transducer:
    def __init__(self, config: Mapping[str, Any], runners: Mapping[str, Runner]) -> None:
        self.blank: int = config["blank_token_id"]
        self.bias = np.zeros(config["vocab_size"], np.float32)
        """Added to the tokens' logits."""
        self._runners = runners
        self._durations: list[int] = config["durations"]
        self._most_in_a_frame: int = config["max_symbols_per_step"]
        shape = (2, config["num_decoder_layers"], 1, config["decoder_hidden_size"])
        self._first_state = np.zeros(shape, np.float32)
        self._predictions: dict[Tokens, list[Floats]] = {}

    def greedy(self, frames: Floats) -> list[Emission]:
        """The likeliest choice at each step, as transformers' `generate` makes it."""
        if len(self._predictions) > MOST_PREDICTIONS:
            self._predictions.clear()
        emissions: list[Emission] = []
        tokens: Tokens = ()
        frame = in_this_frame = 0
        while frame < len(frames):
            (token_logs,), (duration_logs,) = self.logs(frames[frame : frame + 1], tokens)
            token = int(token_logs.argmax())
            duration = self._durations[int(duration_logs.argmax())]
            if token != self.blank:
                emissions.append(Emission(token, frame, duration, float(np.exp(token_logs[token]))))
                tokens += (token,)
                in_this_frame += 1
            if token == self.blank or in_this_frame >= self._most_in_a_frame:
                duration = max(duration, 1)
            if duration:
                frame += duration
                in_this_frame = 0
        return emissions

    def score(self, frames: Floats, before: Tokens, tokens: Sequence[int]) -> float:
        """The log-probability of the best way to write `tokens` next within these frames."""
        longest = max(self._durations)
        reached = np.full(len(frames) + longest, -np.inf)
        reached[0] = 0
        for count, token in enumerate(tokens):
            token_logs, duration_logs = self.logs(frames, (*before, *tokens[:count]))
            written = np.full_like(reached, -np.inf)
            for frame in range(len(frames)):
                for duration, log in zip(self._durations, duration_logs[frame], strict=True):
                    here = reached[frame] + log
                    after_blank, after_token = frame + max(duration, 1), frame + duration
                    waited = here + token_logs[frame, self.blank]
                    reached[after_blank] = max(reached[after_blank], waited)
                    written[after_token] = max(
                        written[after_token], here + token_logs[frame, token]
                    )
            reached = written
        return float(reached.max())

    def logs(self, frames: Floats, tokens: Tokens) -> tuple[Floats, Floats]:
        """Each frame's log-probabilities of the token after `tokens`, and of its duration."""
        predictions = np.repeat(self._prediction(tokens)[0], len(frames), axis=0)
        (logits,), _ = self._runners["join"]([frames, predictions])
        size = len(self.bias)
        return _log_softmax(logits[:, :size] + self.bias), _log_softmax(logits[:, size:])

    def _prediction(self, tokens: Tokens) -> list[Floats]:
        """The decoder's output and state. They are kept, since each pass opens as the last did."""
        if tokens not in self._predictions:
            state = self._prediction(tokens[:-1])[1] if tokens else self._first_state
            token = np.array([[tokens[-1] if tokens else self.blank]], np.int64)
            self._predictions[tokens], _ = self._runners["predict"]([token, state])
        return self._predictions[tokens]


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    # The floor keeps denormal numbers, which are slow, out of the sum.
    total = np.exp(np.maximum(shifted, -50)).sum(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(total), np.float32)
