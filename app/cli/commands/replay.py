"""`taf replay`: transcripts, recordings and journals, one after another."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from app.cli.caption import also_read, caption, check_paths
from app.cli.terminal import Terminal
from app.outputs.journal import recover
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, SentenceEnd, Withdrawn
from taf_engine.live.file_watch import FileWatch
from taf_engine.live.files import open_input
from taf_engine.live.playhead import Playhead
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import AUTO
from taf_engine.transcripts.exports import check_apart
from taf_engine.transcripts.journal import is_journal, read_journal, withdrawn_in
from taf_engine.transcripts.read.glossary_file import read_glossary
from taf_engine.transcripts.talk import Record, Sentence, Talk

NAME = "{name}"
"""In an output's name, it stands for the input's."""


class _BatchLoader(Loader):
    """Keeps every model until the batch is done, even through a file that has no use for one."""

    def __init__(self) -> None:
        super().__init__()
        self.failure: TafError | None = None
        self._batch: dict[tuple[Options, bool], Models] = {}

    def load(self, options: Options, emit: Emit = lambda _: None, speech: bool = False) -> Models:
        self._emit = emit
        if (options, speech) not in self._batch:
            try:
                self._batch[options, speech] = super().load(options, emit, speech)
            except TafError as error:
                self.failure = None if self._batch else error
                raise
        return self._batch[options, speech]


@dataclass(frozen=True)
class Replay:
    options: Options
    plan: Plan
    terminal: Terminal
    realtime: bool
    words_per_minute: int
    track: int | None
    languages_given: bool
    """If not, a journal gives all that it has."""
    _loader: _BatchLoader = field(default_factory=_BatchLoader)

    def run(self, paths: Sequence[Path]) -> int:
        """The exit status. One bad file does not stop the others."""
        inputs = [*paths, *also_read(self.options)]
        if len(paths) > 1:
            self._check_batch(paths, inputs)
        failed = 0
        for number, path in enumerate(paths, start=1):
            title = f"{number}/{len(paths)} {path.name}" if len(paths) > 1 else path.name
            try:
                if is_journal(path):
                    self._journal(path, inputs)
                else:
                    self._file(path, title, inputs)
            except TafError as error:
                # With no models, every file would fail.
                if len(paths) == 1 or error is self._loader.failure:
                    raise
                problem = str(error) if str(path) in str(error) else f"{path}: {error}"
                self.terminal.status(Notice(f"taf: {problem}"))
                failed += 1
            if self.terminal.controls.stop.is_set():
                return 130
        if failed:
            raise TafError(f"{failed} of {len(paths)} files failed.")
        return 0

    def _check_batch(self, paths: Sequence[Path], inputs: Sequence[Path]) -> None:
        """What is wrong for all files is said once, and before any work."""
        for path in filter(None, (*self.plan.files, self.plan.events)):
            if NAME not in str(path):
                example = path.with_name(NAME + path.suffix) if path.name else NAME
                raise TafError(
                    f"With several files, an output needs {NAME} in its name, as in {example}."
                )
        check_apart((out for path in paths for out in self._plan_for(path).paths), inputs)
        if self.options.source != AUTO:
            read_glossary(self.options)

    def _plan_for(self, source: Path) -> Plan:
        def named(path: Path) -> Path:
            return Path(str(path).replace(NAME, source.stem))

        files = tuple(map(named, self.plan.files))
        events = named(self.plan.events) if self.plan.events else None
        return replace(self.plan, files=files, events=events)

    def _file(self, path: Path, title: str, inputs: Sequence[Path]) -> None:
        source = open_input(
            path, self.options.source, self.realtime, self.words_per_minute, track=self.track
        )
        plan = self._plan_for(path)
        check_paths(plan, inputs)
        self.terminal.status.follow(title, lambda: source.duration_s)
        caption(self.options, source, plan, self.terminal, self._loader)

    def _journal(self, path: Path, inputs: Sequence[Path]) -> None:
        """No model is loaded."""
        outputs = self.terminal.outputs
        watch = FileWatch(str(path))
        talk = Talk.of(recover(path, self.terminal.status))
        plan = replace(self._plan_for(path), languages=self._languages(path, talk))
        check_paths(plan, inputs)
        unprinted = deque(talk.sentences.items())

        def print_up_to(last: float) -> None:
            while unprinted and unprinted[0][0] <= last:
                number, sentence = unprinted.popleft()
                if not talk.is_withdrawn(SentenceEnd(number)):
                    _print(sentence, plan.languages)

        records: Iterable[Record] = read_journal(path) if plan.events or plan.journal else ()
        if self.realtime:
            records = self._at_its_pace(path, talk, watch)
        with outputs.begin(plan, talk):
            for t, event in records:
                outputs.repeat(t, event)
                if isinstance(event, SentenceEnd):
                    print_up_to(event.sentence)
        if not self.terminal.controls.stop.is_set():
            print_up_to(math.inf)

    def _at_its_pace(self, path: Path, talk: Talk, watch: FileWatch) -> Iterator[Record]:
        """Its window may still be open. What is withdrawn there meanwhile leaves `talk` at once."""
        playhead = Playhead()
        for t, event in read_journal(path):
            if not playhead.wait_for(t, self.terminal.controls.stop):
                return
            if watch.has_changed(str(path)):
                watch = FileWatch(str(path))
                for withdrawal in map(Withdrawn, withdrawn_in(path) if path.exists() else ()):
                    if talk.add(t, withdrawal):
                        yield t, withdrawal
            yield t, event

    def _languages(self, path: Path, talk: Talk) -> Sequence[str]:
        if not talk.languages:
            raise TafError(f"Cannot read {path}: it has no captions.")
        if not self.languages_given:
            return talk.languages
        spoken = [sentence.source for sentence in talk.sentences.values() if sentence.source]
        held = dict.fromkeys([*talk.languages, *spoken])
        for code in self.options.targets:
            if code not in held:
                raise TafError(f"{path} has no captions in {code}, only in {', '.join(held)}.")
        return self.options.targets


def _print(sentence: Sentence, languages: Sequence[str]) -> None:
    for line in filter(None, map(sentence.text, languages)):
        print(line, flush=True)
