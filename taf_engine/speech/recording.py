"""Reading the sound of an audio or video file, a little at a time."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from taf_engine.errors import TafError
from taf_engine.protocols import SAMPLE_RATE, Floats

SAMPLE = Path(__file__).with_name("sample.opus")
"""The opening of the sample talk, in a synthetic voice."""


def decode(path: Path, block_s: float) -> Iterator[Floats]:
    """The file's first sound track in blocks of 16 kHz mono."""
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE, frame_size=int(block_s * SAMPLE_RATE))
    try:
        # A playlist may name other files or servers, which are not what the user opened.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise TafError(f"Cannot read {path}: it has no sound.")
            for frame in container.decode(audio=0):
                yield from _samples(resampler.resample(frame))
            yield from _samples(resampler.resample(None))
    except (OSError, av.FFmpegError) as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error


def _samples(frames: list[av.AudioFrame]) -> Iterator[Floats]:
    return (np.asarray(frame.to_ndarray()[0], np.float32) for frame in frames)
