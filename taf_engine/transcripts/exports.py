"""Naming, checking and writing the files of a talk."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.transcripts.formats import FORMATS
from taf_engine.transcripts.saving import whole_file
from taf_engine.transcripts.talk import Talk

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


def export(talk: Talk, files: Mapping[Path, str]) -> None:
    """Write every file that can be written, and then name those that could not."""
    failures = []
    for path, lang in files.items():
        try:
            export_one(talk, lang, path)
        except TafError as error:
            failures.append(str(error))
    if failures:
        raise TafError(" ".join(failures))


def export_one(talk: Talk, lang: str, path: Path, instead: Path | None = None) -> None:
    """Write the file `path`, or put what it would hold into another."""
    content = FORMATS[path.suffix.lower()].content(talk, lang, path)
    with whole_file(instead or path) as file:
        file.write(content)


def _identity(path: Path) -> tuple[int, int] | Path:
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino
