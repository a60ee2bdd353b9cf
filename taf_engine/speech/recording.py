"""Reading the sound of an audio or video file, a little at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from taf_engine.errors import TafError
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech.downmix import Downmix
from taf_engine.speech.tracks import Track

SAMPLE = Path(__file__).with_name("sample.opus")
"""The opening of the sample talk, in a synthetic voice."""
GAPS_S = (0.1, 600.0)
"""A track that starts late or drops out for so long gets silence. A longer jump is a new clock."""
LOST_S = 0.5
"""A longer gap inside a track counts as damage. Opus leaves shorter ones in a silence."""
_EXTRA = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
_UNREADABLE = "it is cut short or damaged, or is no recording"


def decode(
    path: Path, block_s: float, track: int = 1, damaged: Callable[[float], None] = lambda _: None
) -> Iterator[Floats]:
    """A sound track in blocks of 16 kHz mono, in step with its picture.

    What cannot be decoded becomes silence, and `damaged` is told its time.
    """
    block = int(block_s * SAMPLE_RATE)
    with _opened(path) as container:
        start_s = (container.start_time or 0) / av.time_base
        clock = _Clock(start_s)
        converter: _Converter | None = None
        for frame in _frames(container, track):
            if frame is None:
                damaged(clock.given_s)
                continue
            reached_s = clock.given_s
            gap_s = clock.gap_before(frame)
            if converter and gap_s > LOST_S:
                damaged(reached_s)
            if converter and (gap_s or not converter.takes(frame)):
                yield from converter.convert(None)
                converter = None
            for left in range(round(gap_s * SAMPLE_RATE), 0, -block):
                yield np.zeros(min(left, block), np.float32)
            converter = converter or _Converter(frame, block)
            yield from converter.convert(frame)
        if not converter:
            raise TafError(f"Cannot read {path}: {_UNREADABLE}.")
        yield from converter.convert(None)


def duration_s(path: Path) -> float:
    """What the file says of its length, or zero."""
    with _opened(path) as container:
        return (container.duration or 0) / av.time_base


def tracks_of(path: Path) -> list[Track]:
    with _opened(path) as container:
        return [
            Track(
                number,
                stream.language or "",
                is_default=bool(stream.disposition & Disposition.default),
                is_extra=bool(stream.disposition & _EXTRA),
            )
            for number, stream in enumerate(container.streams.audio, start=1)
        ]


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        if path.is_file() and not path.stat().st_size:
            raise TafError(f"Cannot read {path}: it is empty.")
        # A playlist may name other files or servers, which are not what the user opened.
        options = {"protocol_whitelist": "none"}
        with path.open("rb") as file, av.open(file, "r", options=options) as container:
            if not container.streams.audio:
                raise TafError(f"Cannot read {path}: it has no sound.")
            yield container
    except (av.InvalidDataError, av.EOFError) as error:
        raise TafError(f"Cannot read {path}: {_UNREADABLE}.") from error
    except (OSError, av.FFmpegError) as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error


def _frames(container: InputContainer, track: int) -> Iterator[av.AudioFrame | None]:
    """None stands for damage. As in ffmpeg, a bad packet is skipped and a broken container ends."""
    try:
        for packet in container.demux(container.streams.audio[track - 1]):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                yield None
    except av.InvalidDataError, av.EOFError:
        yield None


class _Clock:
    """Compares the sound given so far with the file's own times, so that small losses add up."""

    def __init__(self, start_s: float) -> None:
        self.given_s = 0.0
        self._start_s = start_s

    def gap_before(self, frame: av.AudioFrame) -> float:
        """The silence that must come before this frame. Both then count as given."""
        ahead_s = 0.0 if frame.time is None else frame.time - self._start_s - self.given_s
        shortest_s, longest_s = GAPS_S
        if not -shortest_s < ahead_s < longest_s:
            self._start_s += ahead_s
        gap_s = ahead_s if shortest_s < ahead_s < longest_s else 0.0
        self.given_s += gap_s + frame.samples / frame.sample_rate
        return gap_s


class _Converter:
    """To 16 kHz mono. A broadcast, or files that were joined, may need a new one midway."""

    def __init__(self, first: av.AudioFrame, block: int) -> None:
        self._form = _form(first)
        self._resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, frame_size=block)
        names = [channel.name for channel in first.layout.channels]
        centre = names.index("FC") if "FC" in names else None
        self._channels = len(names)
        self._downmix = Downmix(SAMPLE_RATE, self._channels, centre)

    def takes(self, frame: av.AudioFrame) -> bool:
        return _form(frame) == self._form

    def convert(self, frame: av.AudioFrame | None) -> Iterator[Floats]:
        """None gives what is left."""
        for block in self._resampler.resample(frame):
            interleaved = np.asarray(block.to_ndarray(), np.float32)
            yield self._downmix(interleaved.reshape(-1, self._channels))


def _form(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
