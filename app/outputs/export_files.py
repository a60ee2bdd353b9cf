"""`-o`: subtitles and texts, which are made from the talk when its run ends."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from app.outputs.full_disk import GrowingFile
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Emit, Event, Notice, Translated
from taf_engine.transcripts.exports import export_one
from taf_engine.transcripts.talk import Talk


@dataclass(frozen=True)
class _Export:
    path: Path
    lang: str
    draft: GrowingFile
    """It gets the sentences as they come, so that a crash loses none."""


class ExportFiles:
    """However a run ends, each file that can be written is written."""

    def __init__(self, notify: Emit) -> None:
        self._notify = notify
        self._exports: list[_Export] = []

    @contextmanager
    def opened(self, plan: Plan, talk: Talk) -> Iterator[None]:
        self._exports = self._open(plan)
        try:
            yield
        except BaseException:
            talk.is_cut_short = True
            for failure in self._finish(plan, talk):
                self._notify(Notice(failure))
            raise
        failures = self._finish(plan, talk)
        if failures:
            raise TafError(" ".join(failures))

    def take(self, t: float, event: Event) -> None:
        for export in self._exports:
            if isinstance(event, Translated) and event.lang == export.lang:
                export.draft.add(f"{event.text}\n")

    def _open(self, plan: Plan) -> list[_Export]:
        exports = []
        with ExitStack() as on_failure:
            for path, lang in plan.exports.items():
                partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
                draft = GrowingFile(partial, self._notify, name=path)
                on_failure.callback(draft.delete)
                exports.append(_Export(path, lang, draft))
            on_failure.pop_all()
        return exports

    def _finish(self, plan: Plan, talk: Talk) -> list[str]:
        """Returns what went wrong."""
        exports, self._exports = self._exports, []
        failures = []
        for export in exports:
            draft = export.draft
            draft.close()
            try:
                self._write(export, talk, plan.overwrite)
            except TafError as error:
                failures.append(str(error))
                if draft.path.exists() and draft.path.stat().st_size:
                    failures.append(f"What could be kept of its text is in {draft.path}.")
                    continue
            draft.delete()
        return failures

    def _write(self, export: _Export, talk: Talk, overwrite: bool) -> None:
        path = export.path
        if not talk.sentences and (talk.is_cut_short or path.exists()):
            return  # a run that heard nothing replaces nothing
        if path.exists() and (talk.is_cut_short or not overwrite):
            beside = _free_name(path, "unfinished" if talk.is_cut_short else "new")
            export_one(talk, export.lang, path, instead=beside)
            self._notify(Notice(f"{path} stays as it was. This run's captions are in {beside}."))
            return
        export_one(talk, export.lang, path)
        if talk.is_cut_short:
            self._notify(Notice(f"The run did not finish. Its captions so far are in {path}."))


def _free_name(path: Path, label: str) -> Path:
    labels = (label if number == 1 else f"{label}-{number}" for number in count(1))
    names = (path.with_suffix(f".{each}{path.suffix}") for each in labels)
    return next(name for name in names if not name.exists())
