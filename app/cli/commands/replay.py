"""`taf replay`: transcripts, recordings and journals, one after another."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from app.cli.caption import Terminal, also_read, caption
from app.cli.outputs import NAME, Outputs
from taf_engine.errors import TafError
from taf_engine.events import Emit, Event, Heard, Notice, SentenceEnd
from taf_engine.live.files import open_input
from taf_engine.live.playhead import Playhead
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import AUTO
from taf_engine.transcripts.exports import check_apart
from taf_engine.transcripts.journal import is_journal, read_journal
from taf_engine.transcripts.read.glossary_file import read_glossary
from taf_engine.transcripts.talk import Sentence, Talk


class _BatchLoader(Loader):
    """Keeps every model until the batch is done, though a text after a recording has no use for one."""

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


class _Renumbering:
    """Each file counts its sentences from 0, and the audience page needs them to count on."""

    def __init__(self, audience: Emit) -> None:
        self._audience = audience
        self._first = self._count = 0

    def begin_file(self) -> None:
        self._first = self._count

    def __call__(self, event: Event) -> None:
        if (sentence := getattr(event, "sentence", None)) is not None:
            self._count = max(self._count, self._first + sentence + 1)
            event = replace(cast(Heard, event), sentence=self._first + sentence)
        self._audience(event)


@dataclass(frozen=True)
class Replay:
    options: Options
    outputs: Outputs
    terminal: Terminal
    realtime: bool
    words_per_minute: int
    languages_given: bool
    """If not, a journal gives all that it has."""
    _loader: _BatchLoader = field(default_factory=_BatchLoader)

    def run(self, paths: Sequence[Path]) -> int:
        """The exit status. One bad file does not stop the others."""
        inputs = [*paths, *also_read(self.options)]
        if len(paths) > 1:
            self._check_batch(paths, inputs)
        failed, audience = 0, _Renumbering(self.terminal.audience)
        each = replace(self, terminal=replace(self.terminal, audience=audience))
        for number, path in enumerate(paths, start=1):
            title = f"{number}/{len(paths)} {path.name}" if len(paths) > 1 else path.name
            audience.begin_file()
            try:
                if is_journal(path):
                    each._journal(path, self.outputs.named(path), inputs)
                else:
                    each._file(path, title, self.outputs.named(path), inputs)
            except TafError as error:
                if (
                    len(paths) == 1 or error is self._loader.failure
                ):  # with no models, every file would fail
                    raise
                self.terminal.status(
                    Notice(f"taf: {error}" if str(path) in str(error) else f"taf: {path}: {error}")
                )
                failed += 1
            if self.terminal.controls.stop.is_set():
                return 130
        if failed:
            raise TafError(f"{failed} of {len(paths)} files failed.")
        return 0

    def _check_batch(self, paths: Sequence[Path], inputs: Sequence[Path]) -> None:
        """What is wrong for all files is said once, and before any work."""
        for path in filter(None, (*self.outputs.files, self.outputs.events)):
            if NAME not in str(path):
                example = path.with_name(NAME + path.suffix) if path.name else NAME
                raise TafError(
                    f"With several files, an output needs {NAME} in its name, as in {example}."
                )
        check_apart(
            (out for path in paths for out in self.outputs.named(path).paths(self.options.targets)),
            inputs,
        )
        if self.options.source != AUTO:
            read_glossary(self.options)

    def _file(self, path: Path, title: str, outputs: Outputs, inputs: Sequence[Path]) -> None:
        source = open_input(path, self.options.source, self.realtime, self.words_per_minute)
        outputs.check(self.options.targets, inputs)
        self.terminal.status.follow(title, lambda: source.duration_s)
        caption(self.options, source, outputs, self.terminal, self._loader)

    def _journal(self, path: Path, outputs: Outputs, inputs: Sequence[Path]) -> None:
        """It is read twice, since only its end tells what was withdrawn. No model is loaded."""
        status, playhead = self.terminal.status, Playhead()
        talk = Talk.of(read_journal(path, status))
        languages = self._languages(path, talk)
        outputs.check(languages, inputs)
        unprinted = deque(talk.sentences.items())
        with outputs.writing(talk, languages, status) as keep:
            for t, event in (
                read_journal(path) if self.realtime or outputs.events or outputs.journal else ()
            ):
                if self.realtime and not playhead.wait_for(t, self.terminal.controls.stop):
                    return
                keep(t, event)
                if getattr(event, "sentence", None) not in talk.withdrawn:
                    self.terminal.audience(event)
                while (
                    isinstance(event, SentenceEnd)
                    and unprinted
                    and unprinted[0][0] <= event.sentence
                ):
                    _print(unprinted.popleft()[1], languages)
        for _, sentence in unprinted:
            _print(sentence, languages)

    def _languages(self, path: Path, talk: Talk) -> Sequence[str]:
        held = dict.fromkeys(
            [*talk.languages, *(sentence.source for sentence in talk.sentences.values())]
        )
        if not talk.languages:
            raise TafError(f"Cannot read {path}: it has no captions.")
        if self.languages_given and (
            missing := [code for code in self.options.targets if code not in held]
        ):
            raise TafError(
                f"{path} has no captions in {missing[0]}, only in {', '.join(filter(None, held))}."
            )
        return self.options.targets if self.languages_given else talk.languages


def _print(sentence: Sentence, languages: Sequence[str]) -> None:
    for line in filter(None, map(sentence.text, languages)):
        print(line, flush=True)
