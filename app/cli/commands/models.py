"""`taf models`: list, pull, remove, export and import."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len, set_cell_size

from app.cli.status import StatusView
from taf_engine.errors import TafError
from taf_engine.events import Emit
from taf_engine.models.store import manager
from taf_engine.options import Options

NEEDS = {"remove": "NAME...", "export": "FILE [NAME...]", "import": "FILE..."}


def manage(action: str, names: Sequence[str], options: Options, overwrite: bool) -> int:
    if action in NEEDS and not names:
        raise TafError(f"Say which: taf models {action} {NEEDS[action]}")
    with StatusView() as status:
        lines = _carry_out(action, names, options, overwrite, status)
    print(*lines, sep="\n")
    return 0


def _carry_out(
    action: str, names: Sequence[str], options: Options, overwrite: bool, emit: Emit
) -> list[str]:
    match action:
        case "pull":
            return manager.pull(names, options, emit)
        case "remove":
            return manager.remove(names)
        case "export":
            return manager.export(Path(names[0]), names[1:], overwrite, emit)
        case "import":
            return manager.import_bundles([Path(name) for name in names], emit)
    rows = manager.rows(options, names)
    if not rows:
        raise TafError(f"No model's name holds {' or '.join(names)}.")
    return _table([manager.HEADINGS, *(row.cells for row in rows)])


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    """One line a row, however narrow the terminal, so that a name can be copied and found."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths, strict=False)).rstrip() for row in rows]
