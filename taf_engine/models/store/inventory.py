"""What the store holds."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from taf_engine.errors import TafError
from taf_engine.models.store import downloads, installs

_FOLDER = re.compile(r"(.*)-(asr|lm|mt)-(int8|torch)-[0-9a-f]{8}")


@dataclass(frozen=True)
class Stored:
    name: str
    """A hub id, or the folder that it was made from, which may be on another machine."""
    role: str
    form: str
    folder: Path
    whole: bool
    imported: bool

    @property
    def size(self) -> int:
        """In bytes, with any weights that are read where they were downloaded."""
        listed = installs.read_manifest(self.folder).get("files", ())
        files = set(self.folder.rglob("*")) | {self.folder / name for name in listed}
        return sum(path.stat().st_size for path in files if path.is_file())


def stored() -> list[Stored]:
    """Oldest first."""
    folders = [folder for folder in installs.home().glob("*") if folder.is_dir()]
    folders.sort(key=lambda folder: folder.stat().st_mtime_ns)
    models = []
    for folder in folders:
        if match := _FOLDER.fullmatch(folder.name):
            models.append(_described(folder, *match.groups()))
    return models


def full_name(name: str, known: set[str]) -> str:
    """The one of the `known` names that is meant, or nothing.

    Its last part will do, if no other ends so.
    """
    exact = known & {name} or known & {str(Path(name).resolve())}
    matches = exact or {each for each in known if short_name(each) == name}
    if len(matches) > 1:
        raise TafError(f"{name} could mean {' or '.join(sorted(matches))}. Give the whole name.")
    return min(matches, default="")


def short_name(name: str) -> str:
    return PureWindowsPath(name).name  # which knows both kinds of slash


def size_in_words(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    if size >= 1e7:
        return f"{size / 1e6:.0f} MB"
    return f"{size / 1e6:.1f} MB"


def imported(role: str, name: str) -> list[Stored]:
    """The forms in which bundles have brought a model."""
    models = [model for model in stored() if model.imported and model.whole and model.role == role]
    meant = "" if Path(name).is_dir() else full_name(name, {model.name for model in models})
    return [model for model in models if model.name == meant]


def _described(folder: Path, slug: str, role: str, form: str) -> Stored:
    name = slug
    from_bundle = False
    with suppress(AttributeError, KeyError, OSError, TypeError, ValueError):
        manifest = json.loads((folder / installs.MANIFEST).read_bytes())
        hub_id = downloads.hub_id(Path(manifest["source"]))
        from_bundle = "imported_as" in manifest
        origin = hub_id if installs.slug(hub_id) == slug else manifest["source"]
        name = manifest.get("imported_as") or origin
    return Stored(name, role, form, folder, bool(installs.read_manifest(folder)), from_bundle)
