"""Recordings that are made on the spot."""

from fractions import Fraction

import av
import numpy as np

RATE = 16_000


def tone(hertz, seconds=1.0, level=0.3):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def strength(sound, hertz):
    """The amplitude of one tone in the sound."""
    turns = np.exp(-2j * np.pi * hertz * np.arange(len(sound)) / RATE)
    return 2 * abs(sound @ turns) / len(sound)


def frame(channels, layout, start_s=0.0):
    interleaved = (np.stack(channels, axis=1).reshape(1, -1) * 32767).astype(np.int16)
    made = av.AudioFrame.from_ndarray(interleaved, "s16", layout)
    made.sample_rate, made.time_base = RATE, Fraction(1, RATE)
    made.pts = round(start_s * RATE)
    return made


def write(path, frames, codec="pcm_s16le"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, RATE, layout=frames[0].layout.name)
        for each in (*frames, None):
            container.mux(stream.encode(each))
    return path


def write_tracks(path, tracks):
    """Each track is its language, its disposition and the pitch of its tone."""
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("pcm_s16le", RATE, layout="mono") for _ in tracks]
        for stream, (language, disposition, _) in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
            stream.disposition = disposition
        for stream, (_, _, hertz) in zip(streams, tracks, strict=True):
            container.mux(stream.encode(frame([tone(hertz)], "mono")))
    return path
