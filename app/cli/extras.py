"""Libraries that only some commands need."""

from importlib.util import find_spec

from taf_engine.errors import TafError


def require_research(library: str, command: str) -> None:
    if not find_spec(library):
        raise TafError(
            f"{command} needs {library}. "
            "Install the research extra, in a clone with: uv sync --extra research"
        )
