"""From any number of channels to one, with the voice kept wherever it is.

A plain mean buries a voice on one channel of eight, cancels one whose second channel is wired the
wrong way round, and lets a film's music drown its dialogue.
"""

import math

import numpy as np

from taf_engine.protocols import Floats

LOUDNESS_S, LIKENESS_S = 10.0, 0.1
"""How long a channel's loudness, and its likeness to the others, are remembered."""
BESIDE_CENTRE = 0.1
"""The weight of the other channels, where there is a centre channel for speech."""
OPPOSED = -0.5
"""A channel whose correlation with those before it is below this is turned over."""


class Downmix:
    def __init__(self, rate: float, channels: int, centre: int | None = None) -> None:
        self._rate = rate
        self._weights = np.ones(channels)
        if centre is not None:
            self._weights *= BESIDE_CENTRE
            self._weights[centre] = 1
        self._loudness = np.zeros(channels)
        self._products = np.zeros((channels, channels))

    def __call__(self, audio: Floats) -> Floats:
        """[samples, channels] to [samples], about as loud as the loudest channel."""
        if audio.shape[1] == 1 or not audio.any():
            return audio[:, 0]
        seconds = len(audio) / self._rate
        self._loudness *= math.exp(-seconds / LOUDNESS_S)
        self._loudness = np.maximum(self._loudness, np.abs(audio).mean(axis=0))
        self._products *= math.exp(-seconds / LIKENESS_S)
        self._products += audio.T @ audio
        self._turn_opposed_channels()
        gain = self._loudness.max() / (np.abs(self._weights) @ self._loudness)
        return np.asarray(audio @ (gain * self._weights), np.float32)

    def _turn_opposed_channels(self) -> None:
        for channel in range(1, len(self._weights)):
            products = self._products * np.outer(self._weights, self._weights)
            shared = products[channel, :channel].sum()
            powers = products[channel, channel] * products[:channel, :channel].sum()
            if shared < OPPOSED * math.sqrt(abs(powers)):
                self._weights[channel] *= -1
