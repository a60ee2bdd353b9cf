"""The user's own folders of settings and journals."""

import os
from pathlib import Path

import platformdirs

from taf_engine.transcripts.saving import PRIVATE, whole_file


def config_folder() -> Path:
    default = platformdirs.user_config_path("taf-captions", appauthor=False)
    return Path(os.environ.get("TAF_CONFIG") or default)


def journal_folder() -> Path:
    default = platformdirs.user_data_path("taf-captions", appauthor=False) / "journals"
    return Path(os.environ.get("TAF_JOURNALS") or default)


def write_private(path: Path, text: str) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with whole_file(path, mode=PRIVATE) as file:
        file.write(text)
