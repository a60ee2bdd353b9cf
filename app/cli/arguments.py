"""The command line's grammar. The shared options come from `Options`."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import Field, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from taf_engine.errors import TafError
from taf_engine.options import Options, flag
from taf_engine.transcripts.timing import RATES, WORDS_PER_MINUTE

type Command = Callable[[str, str], argparse.ArgumentParser]
"""Adds a command, with its name and its help, that takes the shared options."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TafError(f"{message}. See taf --help.")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="taf",
        description="Live translated captions. With no command, taf [FILE] opens the window.",
        epilog="taf COMMAND --help lists a command's options.",
    )
    parser.add_argument(
        "--version", action="version", version=f"taf-captions {version('taf-captions')}"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name, help=text, description=f"{text[0].upper()}{text[1:]}.", allow_abbrev=False
        )
        _add_shared_options(added)
        return added

    _add_captioning(command)
    _add_scoring(command)
    _add_upkeep(command)
    shortcut = commands.add_parser(
        "shortcut", help="add TAF Captions to the desktop's menu, on Linux"
    )
    shortcut.add_argument("--remove", action="store_true", help="take it out again")

    if not argv or argv[0] not in (*commands.choices, "-h", "--help", "--version"):
        misplaced = set(argv) & set(commands.choices)
        if misplaced:
            raise TafError(f"The command comes first: taf {misplaced.pop()} [OPTIONS].")
        argv = ["window", *argv]
    if argv[0] not in commands.choices:
        parser.parse_args(argv)  # which prints the help or the version, and exits
    # Files, names and settings may stand on both sides of the options.
    arguments = commands.choices[argv[0]].parse_intermixed_args(
        argv[1:], argparse.Namespace(command=argv[0])
    )
    if getattr(arguments, "share", False) and arguments.serve is None:
        raise TafError("--share needs --serve PORT.")
    return arguments


def _add_captioning(command: Command) -> None:
    window = command("window", "open the window")
    window.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a transcript, recording or journal to play",
    )

    replay = command(
        "replay", "caption transcripts or recordings, or export journals, with no window"
    )
    kinds = (
        "text, SRT, WebVTT, ASS, Whisper's JSON, audio, video or a journal; - reads standard input"
    )
    replay.add_argument("files", nargs="+", type=Path, metavar="FILE", help=kinds)
    replay.add_argument("--realtime", action="store_true", help="feed the input at its own pace")
    _add_outputs(replay)

    listen = command("listen", "caption a microphone, with no window")
    _add_outputs(listen)

    doctor = command(
        "doctor", "check the display, the microphone, the GPU, the models and the speed"
    )
    for hearing in (listen, doctor):
        hearing.add_argument(
            "--input", default="", metavar="NAME", help="a part of its name; taf doctor lists them"
        )

    for playing in (window, replay):
        pace = f"words a minute for a text with no times (default: {WORDS_PER_MINUTE})"
        playing.add_argument(
            "--rate", type=_rate, default=WORDS_PER_MINUTE, metavar="WORDS", help=pace
        )

    track = "the sound track, from 1 (default: the one in the --from language, else the default)"
    replay.add_argument("--track", type=int, metavar="N", help=track)

    # With None, the window's stored setting decides.
    for live, journal in ((window, None), (replay, False), (listen, True)):
        keeping = f"keep a journal of the run (default: {'no' if live is replay else 'yes'})"
        live.add_argument(
            "--journal", action=argparse.BooleanOptionalAction, default=journal, help=keeping
        )
        live.add_argument(
            "--serve", type=_port, metavar="PORT", help="serve the audience page to this computer"
        )
        live.add_argument(
            "--share",
            action="store_true",
            help="with --serve: open it to the network, behind a token",
        )


def _add_scoring(command: Command) -> None:
    evaluate = command("eval", "score a test set")
    sweep = command("sweep", "score many settings, and draw quality against lag")
    for scoring in (evaluate, sweep):
        scoring.add_argument(
            "tsv", type=Path, metavar="TSV", help="lines of document id, source and reference"
        )
        scoring.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="for the logs and the scores"
        )
        scoring.add_argument(
            "--limit", type=_count, metavar="N", help="score only the first N sentences"
        )
    evaluate.add_argument(
        "--guess", action="store_true", help="predict each word as a live run does, and score that"
    )
    comet = "also score with COMET, by the command comet-score (default model: %(const)s)"
    evaluate.add_argument(
        "--comet",
        nargs="?",
        const="Unbabel/wmt22-comet-da",
        default="",
        metavar="MODEL",
        help=comet,
    )
    settings = 'as in "policy=wait-k futures=0,4 wait=1,2,3" (default: all policies)'
    sweep.add_argument("settings", nargs="*", default=[], metavar="SETTINGS", help=settings)


def _add_upkeep(command: Command) -> None:
    bench = command("bench", "time each stage on this machine")
    bench.add_argument("--json", action="store_true", help="print JSON, not a table")

    models = command("models", "list, install, remove, export or import models")
    models.add_argument("action", choices=("list", "pull", "remove", "export", "import"))
    models.add_argument(
        "names",
        nargs="*",
        default=[],
        metavar="NAME",
        help="for export and import, a FILE is first",
    )
    models.add_argument(
        "--overwrite", action="store_true", help="export: replace a FILE that exists"
    )

    adapt = command("adapt", "tune the language model on a talk's material")
    adapt.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="an abstract, notes or earlier transcripts",
    )
    adapt.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new folder, to name with --lm"
    )


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        option.name: getattr(arguments, option.name)
        for option in fields(Options)
        if option.name in arguments
    }


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("languages, models and policy")
    for option in fields(Options):
        text = option.metadata["help"]
        if option.default != "":
            text += f" (default: {option.default})"
        group.add_argument(
            flag(option),
            dest=option.name,
            type=type(option.default),
            default=argparse.SUPPRESS,
            metavar=_metavar(option),
            help=text,
        )


def _metavar(option: Field[Any]) -> str:
    if "choices" in option.metadata:
        return "|".join(option.metadata["choices"])
    if "metavar" in option.metadata:
        return str(option.metadata["metavar"])
    if isinstance(option.default, int):
        return "N"
    if isinstance(option.default, float):
        return "X"
    return "LANG" if option.default else "MODEL"


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    kinds = (
        ".txt, .srt, .vtt, .ass, .html for both languages, or .log for OmniSTEval; "
        "{name} is the input's name"
    )
    parser.add_argument(
        "-o", "--output", action="append", default=[], type=Path, metavar="OUT", help=kinds
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a file that exists")
    parser.add_argument(
        "--events", type=Path, metavar="FILE", help="write every event anew, as JSON Lines"
    )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _rate(text: str) -> int:
    least, most = RATES
    if not text.isdecimal() or not least <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"expected {least} to {most} words a minute, not {text!r}")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)
