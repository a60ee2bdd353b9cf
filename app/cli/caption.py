"""Captioning with no window: what `taf listen` and `taf replay` share."""

from collections.abc import Sequence
from pathlib import Path

from app.cli.terminal import Terminal
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Event, Notice, Ready, Translated
from taf_engine.live.session import Input, Session
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.transcripts.exports import check_apart
from taf_engine.transcripts.journal import is_event_log
from taf_engine.transcripts.talk import Talk

LOGGED_WORDS = 2
"""The pending words in a log or a journal."""
LISTENING = "Listening. Press Ctrl+C to stop."


def also_read(options: Options) -> list[Path]:
    return [Path(name) for name in (options.glossary, options.notes) if name]


def check_paths(plan: Plan, inputs: Sequence[Path]) -> None:
    """No output may replace an input or another output.

    Without `--overwrite`, nothing may be replaced but an event log by another.
    """
    check_apart(plan.paths, inputs)
    if plan.overwrite:
        return
    for path in plan.exports:
        if path.exists():
            raise TafError(f"{path} exists. Add --overwrite to replace it.")
    log = plan.events
    if log and log.is_file() and log.stat().st_size and not is_event_log(log):
        raise TafError(f"{log} exists, and is no event log. Add --overwrite to replace it.")


def caption(
    options: Options,
    source: Input,
    plan: Plan,
    terminal: Terminal,
    loader: Loader,
    endless: bool = False,
) -> None:
    """Run to the input's end or to a signal. Ctrl+C is how an `endless` input finishes."""
    is_greeting_due = endless

    def emit(event: Event) -> None:
        nonlocal is_greeting_due
        if not terminal.outputs.send(event):
            return
        terminal.status(event)
        if isinstance(event, Translated):
            print(event.text, flush=True)
        if is_greeting_due and isinstance(event, Ready):
            terminal.status(Notice(LISTENING))
            is_greeting_due = False

    # Pending words and votes cost time, and only a log or a journal has a use for them.
    preview = LOGGED_WORDS if plan.events or plan.journal else 0
    talk = Talk(keeps_text=bool(plan.files))
    with terminal.outputs.begin(plan, talk):
        Session(options, source, emit, preview, loader, terminal.controls).run()
        is_ended_by_hand = endless and "SIGINT" in terminal.signals
        talk.is_cut_short = terminal.controls.stop.is_set() and not is_ended_by_hand
