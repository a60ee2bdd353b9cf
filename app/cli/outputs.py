"""The files that `taf replay` and `taf listen` write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from app.folders import journal_folder
from taf_engine.errors import TafError
from taf_engine.events import Emit, Event, Notice, Ready
from taf_engine.live.journalling import Journal
from taf_engine.transcripts.exports import check_apart, exporting, files_for
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import json_line

NAME = "{name}"

type Keep = Callable[[float, Event], None]


@dataclass(frozen=True)
class Outputs:
    files: tuple[Path, ...]
    events: Path | None
    overwrite: bool
    journal: bool

    def named(self, source: Path) -> Self:
        def fill(path: Path) -> Path:
            return Path(str(path).replace(NAME, source.stem))

        return replace(
            self, files=tuple(map(fill, self.files)), events=self.events and fill(self.events)
        )

    def paths(self, languages: Sequence[str]) -> list[Path]:
        return [*files_for(self.files, languages), *filter(None, [self.events])]

    def check(self, languages: Sequence[str], inputs: Sequence[Path]) -> None:
        check_apart(self.paths(languages), inputs)
        for path in files_for(self.files, languages):
            if path.exists() and not self.overwrite:
                raise TafError(f"{path} exists. Add --overwrite to replace it.")

    @contextmanager
    def writing(self, talk: Talk, languages: Sequence[str], notify: Emit) -> Iterator[Keep]:
        """The exports are made from `talk` when the block ends. Until then, a full disk gives only a notice."""
        with ExitStack() as stack:
            keepers = [stack.enter_context(_journal(notify))] if self.journal else []
            if self.events:
                keepers.append(stack.enter_context(_log(self.events, notify)))
            files = files_for(self.files, languages)
            for path, draft in zip(files, stack.enter_context(exporting(talk, files)), strict=True):
                keepers.append(_Surviving(path, _untimed(draft), notify))

            def keep(t: float, event: Event) -> None:
                for keeper in keepers:
                    keeper(t, event)

            yield keep


class _Surviving:
    """Gives up a file that cannot be written, so that the captions go on."""

    def __init__(self, path: Path, keep: Keep, notify: Emit) -> None:
        self.failure = ""
        self._path = path
        self._keep = keep
        self._notify = notify

    def __call__(self, t: float, event: Event) -> None:
        try:
            if not self.failure:
                self._keep(t, event)
        except OSError as error:
            self.failure = f"Cannot write {self._path}: {error.strerror}."
            self._notify(Notice(f"{self.failure} Captions go on."))


def _untimed(view: Emit) -> Keep:
    return lambda _, event: view(event)


@contextmanager
def _journal(notify: Emit) -> Iterator[Keep]:
    untold = True

    def keep(t: float, event: Event) -> None:
        nonlocal untold
        if untold and isinstance(event, Ready):
            untold = False
            notify(Notice(f"Journal: {journal.path}"))
        journal.write(t, event)

    with closing(Journal(journal_folder(), notify)) as journal:
        yield keep


@contextmanager
def _log(path: Path, notify: Emit) -> Iterator[Keep]:
    try:
        file = path.open("w", encoding="utf-8")
    except OSError as error:
        raise TafError(f"Cannot write {path}: {error.strerror}.") from error
    log = _Surviving(
        path, lambda t, event: print(json_line(t, event), end="", file=file, flush=True), notify
    )
    try:
        yield log
    finally:
        with suppress(OSError):  # which `log` has met already
            file.close()
    if log.failure:
        raise TafError(f"{log.failure} It lacks the end of the run.")
