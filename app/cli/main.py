"""The entry point. Nothing heavy is imported until a command needs it."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from app.cli.arguments import given_options, parse
from taf_engine.errors import TafError, first_line
from taf_engine.options import Options


def main(argv: Sequence[str] | None = None) -> int:
    # numpy's and the tokenizers' pools would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # whatever was reading the captions has closed
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (TafError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        message = (
            f"{error.filename}: {error.strerror}."
            if isinstance(error, OSError) and named
            else str(error)
        )
        print("taf:", " ".join(message.splitlines()) or first_line(error), file=sys.stderr)
        return 1


def _run(argv: Sequence[str]) -> int:
    arguments = parse(argv)
    options = Options(**given_options(arguments))
    match arguments.command:
        case "window":
            from app.window.launch import open_window

            return open_window(given_options(arguments), arguments)
        case "doctor":
            from app.cli.commands.doctor import doctor

            return doctor(options, arguments.input)
        case "bench":
            from app.cli.commands.bench import bench

            return bench(options, arguments.json)
        case "models":
            from app.cli.commands.models import manage

            return manage(arguments.action, arguments.names, options, arguments.overwrite)
        case "adapt":
            from app.cli.commands.adapt import adapt

            return adapt(options, arguments.files, arguments.out)
        case "shortcut":
            from app.cli.commands.shortcut import shortcut

            return shortcut(arguments.remove)
        case "eval" | "sweep":
            return _score(options, arguments)
    return _caption(options, arguments)


def _score(options: Options, arguments: Namespace) -> int:
    from app.cli.commands.evaluate import evaluate, sweep_and_draw

    if arguments.command == "sweep":
        return sweep_and_draw(
            options, arguments.tsv, arguments.out, arguments.limit, arguments.settings
        )
    return evaluate(
        options, arguments.tsv, arguments.out, arguments.limit, arguments.guess, arguments.comet
    )


def _caption(options: Options, arguments: Namespace) -> int:
    from app.cli.caption import listen, open_terminal
    from app.cli.commands.replay import Replay
    from app.cli.outputs import Outputs

    outputs = Outputs(
        tuple(arguments.output), arguments.events, arguments.overwrite, arguments.journal
    )
    with open_terminal(arguments.serve, arguments.share) as terminal:
        if arguments.command == "listen":
            return listen(options, arguments.input, outputs, terminal)
        replay = Replay(
            options, outputs, terminal, arguments.realtime, arguments.rate, "target" in arguments
        )
        return replay.run(arguments.files)


if __name__ == "__main__":
    sys.exit(main())
