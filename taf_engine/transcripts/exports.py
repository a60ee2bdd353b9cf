"""Naming, checking and writing the files of a talk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from taf_engine.errors import TafError
from taf_engine.events import Emit
from taf_engine.transcripts.files import whole_file
from taf_engine.transcripts.formats import FORMATS
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import SentenceLines

SUFFIXES = tuple(sorted(FORMATS, key=lambda suffix: suffix != ".txt"))
"""As a message lists them, with plain text first."""


def files_for(paths: Sequence[Path], languages: Sequence[str]) -> dict[Path, str]:
    """The files to write, and the language of each.

    With several languages, OUT.srt becomes OUT.de.srt and so on.
    """
    for path in paths:
        if path.suffix.lower() not in SUFFIXES:
            raise TafError(
                f"Cannot write {path}: its name must end in one of {', '.join(SUFFIXES)}."
            )
    files = {}
    for path in paths:
        for lang in languages:
            named = path.with_suffix(f".{lang}{path.suffix}") if len(languages) > 1 else path
            files[named] = lang
    return files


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
    """Write the files when the block ends.

    Until then, the views that it gives keep the sentences in the files' drafts.
    """
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(whole_file(path)) for path in files}
        yield [SentenceLines(drafts[path], lang) for path, lang in files.items()]
        for path, lang in files.items():
            if talk.sentences or not path.exists():  # a run that heard nothing replaces nothing
                content = FORMATS[path.suffix.lower()].content(talk, lang, path)
                _rewrite(drafts[path], content, path)


def export(talk: Talk, files: Mapping[Path, str]) -> None:
    with exporting(talk, files):
        pass


def _rewrite(draft: TextIO, content: str, path: Path) -> None:
    try:
        draft.seek(0)
        draft.write(content)
        draft.truncate()
    except OSError as error:
        raise TafError(f"Cannot write {path}: {error.strerror}.") from error


def _identity(path: Path) -> tuple[int, int] | Path:
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino
