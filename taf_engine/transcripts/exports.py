"""Naming, checking and writing the files of a talk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.events import Emit
from taf_engine.transcripts.files import whole_file
from taf_engine.transcripts.formats import WRITERS
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import SentenceLines
from taf_engine.transcripts.write.lag_log import lag_log

SUFFIXES = (*WRITERS, ".log")


def files_for(paths: Sequence[Path], languages: Sequence[str]) -> dict[Path, str]:
    """The files to write, and the language of each. With several, OUT.srt becomes OUT.de.srt and so on."""
    for path in paths:
        if path.suffix.lower() not in SUFFIXES:
            raise TafError(
                f"Cannot write {path}: its name must end in one of {', '.join(SUFFIXES)}."
            )
    several = len(languages) > 1
    return {
        path.with_suffix(f".{lang}{path.suffix}") if several else path: lang
        for path in paths
        for lang in languages
    }


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """No output may be an input or another output, under any name."""
    taken = set(map(_identity, inputs))
    for path in outputs:
        if _identity(path) in taken:
            raise TafError(f"Cannot write {path}: this run already reads or writes that file.")
        if path.is_dir():
            raise TafError(f"Cannot write {path}: it is a folder.")
        taken.add(_identity(path))


@contextmanager
def exporting(talk: Talk, files: Mapping[Path, str]) -> Iterator[list[Emit]]:
    """Write the files when the block ends. The views that it gives keep the sentences in their drafts until then."""
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(whole_file(path)) for path in files}
        yield [SentenceLines(drafts[path], lang) for path, lang in files.items()]
        for path, lang in files.items():
            if talk.sentences or not path.exists():  # a run that heard nothing replaces nothing
                writer = WRITERS.get(path.suffix.lower())
                content = (
                    writer(talk, lang) if writer else lag_log(talk, lang, _recording(path, lang))
                )
                try:
                    drafts[path].seek(0)
                    drafts[path].write(content)
                    drafts[path].truncate()
                except OSError as error:
                    raise TafError(f"Cannot write {path}: {error.strerror}.") from error


def export(talk: Talk, files: Mapping[Path, str]) -> None:
    with exporting(talk, files):
        pass


def _recording(log: Path, lang: str) -> str:
    """The name by which a scorer finds the references: talk.wav for talk.wav.log, and for talk.wav.de.log."""
    return log.stem.removesuffix(f".{lang}")


def _identity(path: Path) -> tuple[int, int] | Path:
    return ((status := path.stat()).st_dev, status.st_ino) if path.exists() else path.resolve()
