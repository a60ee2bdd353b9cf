"""Telling the user what will be downloaded, and how large it is, before it starts."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from taf_engine.events import Emit, Notice, Progress
from taf_engine.models.store.installs import Unavailable
from taf_engine.models.store.inventory import size_in_words


class Announcer:
    """It asks the hub about each model once, and announces each once."""

    def __init__(self, is_here: Callable[[str, str], bool], emit: Emit) -> None:
        """`is_here` says whether a role's model, by its name, needs no download."""
        self._is_here = is_here
        self._emit = emit
        self._sizes: dict[str, int | None] = {}
        self._announced: set[str] = set()

    def announce(self, wanted: Iterable[tuple[str, Sequence[str]]]) -> None:
        """For each role, the first of its candidates that the hub gives out will be fetched."""
        sizes: dict[str, int] = {}
        for role, names in wanted:
            for name in names:
                size = self.download_size(role, name)
                if size is None:
                    continue
                if size and name not in self._announced:
                    sizes[name] = size
                break
        if not sizes:
            return
        self._announced.update(sizes)
        listed = ", ".join(f"{name} ({size_in_words(size)})" for name, size in sizes.items())
        total = size_in_words(sum(sizes.values()))
        self._emit(Notice(f"First use takes a download of {total} from Hugging Face: {listed}."))

    def download_size(self, role: str, name: str) -> int | None:
        """None if the hub does not give the model out, or cannot be reached."""
        if Path(name).is_dir() or self._is_here(role, name):
            return 0
        from taf_engine.models.store import hub  # which is slow to import

        if name not in self._sizes:
            self._emit(Progress(f"Looking for {name}"))
            try:
                self._sizes[name] = hub.download_size(name)
            except Unavailable:
                self._sizes[name] = None
        return self._sizes[name]
