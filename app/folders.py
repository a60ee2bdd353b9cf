"""The user's own folders of settings and journals."""

import os
import tempfile
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    default = platformdirs.user_config_path("taf-captions", appauthor=False)
    return Path(os.environ.get("TAF_CONFIG") or default)


def journal_folder() -> Path:
    default = platformdirs.user_data_path("taf-captions", appauthor=False) / "journals"
    return Path(os.environ.get("TAF_JOURNALS") or default)


def write_private(path: Path, text: str) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
