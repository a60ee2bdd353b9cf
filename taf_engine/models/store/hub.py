"""Fetching a model from Hugging Face, as safetensors wherever it has them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]
from tqdm import tqdm

from taf_engine.errors import first_line
from taf_engine.models.runtimes.weight_files import PICKLES, SAFETENSORS
from taf_engine.models.store import downloads, installs

SMALL_FILES = ("*.json", "*.model", "*.spm", "*.txt", "chat_template.jinja")
CONVERTER = "SFconvertbot"
"""Hugging Face's own account, which adds safetensors to old models in pull requests.

Anyone else could add anything.
"""
LOOK_UP_S = 10
_REFUSALS = (401, 403, 404)

type Report = Callable[[int, int], None]
"""Takes the bytes so far, and their total or 0."""


def download_size(name: str) -> int:
    """The bytes that `download` would fetch."""
    with _explaining(name):
        model = huggingface_hub.model_info(name, files_metadata=True, timeout=LOOK_UP_S)
    sizes = {file.rfilename: file.size or 0 for file in model.siblings or ()}
    snapshots = downloads.repository(name) / "snapshots"
    weights = SAFETENSORS if any(fnmatch(file, SAFETENSORS) for file in sizes) else PICKLES
    converted = _noted_conversion(name, str(model.sha))
    if converted and any((snapshots / converted).glob(SAFETENSORS)):
        return 0
    patterns = (weights, *SMALL_FILES)
    wanted = [file for file in sizes if any(fnmatch(file, pattern) for pattern in patterns)]
    return sum(sizes[file] for file in wanted if not (snapshots / str(model.sha) / file).exists())


def download(name: str, report: Report) -> Path:
    """The model's folder in the hub's cache. With no network, this gives what that cache holds."""

    class Bar(tqdm):  # type: ignore[misc]
        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B" and self.n and self.desc.startswith("Downloading"):
                report(self.n, self.total or 0)

    def fetch(revision: str, weights: str) -> Path:
        patterns = [weights, *SMALL_FILES]
        folder = huggingface_hub.snapshot_download(
            name, revision=revision, allow_patterns=patterns, tqdm_class=Bar
        )
        return Path(str(folder))

    with _explaining(name):
        main = fetch("main", SAFETENSORS)
        if any(main.glob(SAFETENSORS)):
            return main
        commit = _noted_conversion(name, main.name) or _find_conversion(name, main.name)
        if commit:
            with suppress(HfHubHTTPError, FileNotFoundError):  # the pickles will do
                converted = fetch(commit, SAFETENSORS)
                if any(converted.glob(SAFETENSORS)):
                    _note(name, main.name).write_text(commit)
                    return converted
        return fetch("main", PICKLES)


def _find_conversion(name: str, main_commit: str) -> str:
    """The commit that adds safetensors straight on top of the main branch, or nothing."""
    with suppress(OSError, httpx.HTTPError):  # a mirror may serve only files
        requests = huggingface_hub.get_repo_discussions(
            name, author=CONVERTER, discussion_type="pull_request", discussion_status="open"
        )
        for request in requests:
            if request.author == CONVERTER:
                history = huggingface_hub.list_repo_commits(name, revision=request.git_reference)
                if len(history) > 1 and history[1].commit_id == main_commit:
                    return history[0].commit_id
    return ""


def _noted_conversion(name: str, main_commit: str) -> str:
    """What `_find_conversion` found before, which finds the download again with no network."""
    note = _note(name, main_commit)
    return note.read_text() if note.exists() else ""


def _note(name: str, main_commit: str) -> Path:
    return installs.home() / f"{downloads.repository(name).name}.{main_commit}.conversion"


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError as error:
        raise installs.Unavailable(name, "it is neither a folder nor a hub id") from error
    except (OSError, httpx.HTTPError) as error:
        answers = [cause for cause in (error, error.__cause__) if isinstance(cause, HfHubHTTPError)]
        status = answers[0].response.status_code if answers else None
        if status in _REFUSALS:
            reason = "Hugging Face does not offer it to this computer"
            detail = f"HTTP {status}, and there is no such folder"
            raise installs.Unavailable(name, reason, detail) from error
        reason = "it could not be downloaded"
        detail = f"HTTP {status}" if status else first_line(error.__cause__ or error)
        raise installs.Unavailable(name, reason, detail, lasting=False) from error
