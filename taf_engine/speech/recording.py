"""Reading the sound of an audio or video file, a little at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from taf_engine.errors import TafError
from taf_engine.protocols import SAMPLE_RATE, Floats

SAMPLE = Path(__file__).with_name("sample.opus")
"""The opening of the sample talk, in a synthetic voice."""
GAPS_S = (0.1, 600.0)
"""A track that starts late or drops out for so long gets silence. A longer jump is a new clock."""


def decode(path: Path, block_s: float) -> Iterator[Floats]:
    """The file's first sound track in blocks of 16 kHz mono, in step with its picture."""
    block = int(block_s * SAMPLE_RATE)
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE, frame_size=block)
    with _opened(path) as container:
        expected_s, form = (container.start_time or 0) / av.time_base, None
        for frame in container.decode(audio=0):
            start_s = expected_s if frame.time is None else frame.time
            gap_s = start_s - expected_s if GAPS_S[0] < start_s - expected_s < GAPS_S[1] else 0
            # A broadcast, or files that were joined, may change their rate or their channels.
            before, form = form, (frame.format.name, frame.layout.name, frame.sample_rate)
            if gap_s or before not in (None, form):
                yield from _samples(resampler.resample(None))
                resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE, frame_size=block)
                for left in range(round(gap_s * SAMPLE_RATE), 0, -block):
                    yield np.zeros(min(left, block), np.float32)
            expected_s = start_s + frame.samples / frame.sample_rate
            yield from _samples(resampler.resample(frame))
        yield from _samples(resampler.resample(None))


def duration_s(path: Path) -> float:
    """What the file says of its length, or zero."""
    with _opened(path) as container:
        return (container.duration or 0) / av.time_base


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        if path.is_file() and not path.stat().st_size:
            raise TafError(f"Cannot read {path}: it is empty.")
        # A playlist may name other files or servers, which are not what the user opened.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}) as container,
        ):
            if not container.streams.audio:
                raise TafError(f"Cannot read {path}: it has no sound.")
            yield container
    except (av.InvalidDataError, av.EOFError) as error:
        raise TafError(
            f"Cannot read {path}: it is cut short or damaged, or is no recording."
        ) from error
    except (OSError, av.FFmpegError) as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error


def _samples(frames: list[av.AudioFrame]) -> Iterator[Floats]:
    return (np.asarray(frame.to_ndarray()[0], np.float32) for frame in frames)
