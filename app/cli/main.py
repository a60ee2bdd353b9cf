"""The entry point. Nothing heavy is imported until a command needs it."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.cli.arguments import given_options, parse
from app.cli.streams import discard, fill_closed_streams
from taf_engine.errors import TafError, first_line
from taf_engine.options import Options

if TYPE_CHECKING:
    from app.outputs.output import Plan


def main(argv: Sequence[str] | None = None) -> int:
    # numpy's and the tokenizers' pools would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    fill_closed_streams()
    try:
        return _run(parse(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # whatever was reading the captions has closed
        discard(sys.stdout)
        return 1
    except (TafError, OSError) as error:
        print("taf:", _one_line(error), file=sys.stderr)
        return 1


def _run(given: Namespace) -> int:
    options = Options(**given_options(given))
    match given.command:
        case "replay":
            from app.cli.commands.replay import Replay
            from app.cli.terminal import open_terminal

            plan = _plan(given, options)
            with open_terminal(plan, given.serve, given.share) as terminal:
                languages_given = "target" in given
                replay = Replay(
                    options,
                    plan,
                    terminal,
                    given.realtime,
                    given.rate,
                    given.track,
                    languages_given,
                )
                return replay.run(given.files)
        case "listen":
            from app.cli.commands.listen import listen

            return listen(options, given.input, _plan(given, options), given.serve, given.share)
        case "doctor":
            from app.cli.commands.doctor import doctor

            return doctor(options, given.input)
        case "eval":
            from app.cli.commands.evaluate import evaluate

            return evaluate(options, given.tsv, given.out, given.limit, given.guess, given.comet)
        case "sweep":
            from app.cli.commands.sweep import sweep_and_draw

            return sweep_and_draw(options, given.tsv, given.out, given.limit, given.settings)
        case "bench":
            from app.cli.commands.bench import bench

            return bench(options, given.json)
        case "models":
            from app.cli.commands.models import manage

            return manage(given.action, given.names, options, given.overwrite)
        case "adapt":
            from app.cli.commands.adapt import adapt

            return adapt(options, given.files, given.out)
        case "shortcut":
            from app.cli.commands.shortcut import shortcut

            return shortcut(given.remove)
        case _:
            from app.cli.commands.window import open_window

            return open_window(given)


def _plan(given: Namespace, options: Options) -> Plan:
    from app.outputs.output import Plan

    return Plan(
        journal=given.journal,
        names_journal=True,
        events=given.events,
        files=tuple(given.output),
        languages=options.targets,
        overwrite=given.overwrite,
    )


def _one_line(error: TafError | OSError) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}."
    return " ".join(message.splitlines()) or first_line(error)


if __name__ == "__main__":
    sys.exit(main())
