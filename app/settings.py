"""Named settings that persist. `docs/stage.md` describes the file."""

import json
from collections.abc import Mapping
from dataclasses import Field, asdict, dataclass, field, fields
from typing import Any

from app.folders import config_folder, write_private
from app.look import Look
from taf_engine.errors import TafError, first_line
from taf_engine.options import Options

FORMAT = 1
KEPT_OPTIONS = (
    "source",
    "target",
    "policy",
    "threshold",
    "held_tokens",
    "wait",
    "segment",
    "glossary",
)
"""Those that the window shows. A stored option that nobody can see would be a trap."""


@dataclass(frozen=True)
class Setup:
    options: Mapping[str, Any] = field(default_factory=dict)
    microphone: str | None = None
    """Empty for the default one, and None for the keyboard."""
    port: int = 8765
    look: Look = field(default_factory=Look)
    journal: bool = True


@dataclass
class Settings:
    current: str = "Default"
    setups: dict[str, Setup] = field(default_factory=dict)


def load() -> Settings:
    path = config_folder() / "settings.json"
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}, from a later release")
        current = str(stored["current"])
        return Settings(current, {name: _setup(entry) for name, entry in stored["setups"].items()})
    except FileNotFoundError:
        return Settings()
    except (AttributeError, KeyError, OSError, TafError, TypeError, ValueError) as error:
        raise TafError(
            f"Cannot read {path} ({first_line(error)}). It is left alone, and nothing is saved."
        ) from error


def save(name: str, setup: Setup | None) -> Settings:
    """Store a setup as the current one, or with None delete it.

    The others stay as they are on the disk.
    """
    settings = load()
    if setup:
        settings.current = name
        settings.setups[name] = setup
    else:
        settings.setups.pop(name, None)
        settings.current = next(iter(settings.setups), Settings.current)
    path = config_folder() / "settings.json"
    text = json.dumps({"format": FORMAT, **asdict(settings)}, indent=2, ensure_ascii=False)
    write_private(path, text)
    return settings


def _setup(entry: dict[str, Any]) -> Setup:
    setup = Setup(**{**entry, "look": Look(**entry.get("look", {}))})
    Options(**setup.options)  # which checks them
    if not isinstance(setup.port, int) or not isinstance(setup.microphone, str | None):
        raise TypeError("the port or the microphone has the wrong type")
    if not isinstance(setup.journal, bool):
        raise TypeError("journal must be true or false")
    for setting in fields(Look):
        value = getattr(setup.look, setting.name)
        if not _suits(setting, value):
            raise ValueError(f"{setting.name} cannot be {value!r}")
    return setup


def _suits(setting: Field[Any], value: Any) -> bool:
    if type(value) is not type(setting.default):
        return False
    limits = setting.metadata.get("limits")
    return not limits or bool(limits[0] <= value <= limits[1])
