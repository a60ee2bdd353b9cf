"""Telling our own downloads from others' in the Hugging Face cache, which many programs share.

A download is ours if it was not there before we fetched it, and no file has been added to it since.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants

LONGEST_WAIT_S = 24 * 3600
# Mirrors of the hub ask for a timeout of decades. From 25 days, httpcore2 2.19 overflows on it.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_S)


def repository(name: str) -> Path:
    return Path(constants.HF_HUB_CACHE, "models--" + name.replace("/", "--").replace("\\", "--"))


def hub_id(source: Path) -> str:
    """The id of the model whose snapshot this is, or nothing."""
    kind, _, rest = source.parent.parent.name.partition("--")
    return rest.replace("--", "/") if (kind, source.parent.name) == ("models", "snapshots") else ""


@contextmanager
def claiming(name: str, home: Path) -> Iterator[None]:
    """Around anything that may download the model, even in part."""
    ours = not _files(name) or is_ours(name, home)
    try:
        yield
    finally:
        files = _files(name)
        if ours and files:
            _record(name, home).write_text(json.dumps(files))


def is_ours(name: str, home: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(json.loads(_record(name, home).read_bytes()) == _files(name))
    return False


def free(name: str, home: Path) -> int:
    """Delete the download if it is ours. Returns the bytes that it held."""
    if not is_ours(name, home):
        return 0
    from huggingface_hub import scan_cache_dir

    folder = repository(name)
    files = {path.resolve() for path in folder.rglob("*") if path.is_file()}
    size = sum(path.stat().st_size for path in files)
    # The hub's own way also frees what it stores outside the folder, but misses a broken download.
    cache = scan_cache_dir(folder.parent)
    ours: set[str] = set()
    others: set[str] = set()
    for repo in cache.repos:
        commits = {revision.commit_hash for revision in repo.revisions}
        if repo.repo_path == folder:
            ours |= commits
        else:
            others |= commits
    cache.delete_revisions(*(ours - others)).execute()  # a fork has the same hashes
    shutil.rmtree(folder, ignore_errors=True)
    _record(name, home).unlink()
    return size


def _record(name: str, home: Path) -> Path:
    return home / f"{repository(name).name}.download"


def _files(name: str) -> list[str]:
    with suppress(OSError):  # a long path is no hub id
        return sorted(str(path) for path in repository(name).rglob("*") if not path.is_dir())
    return []
