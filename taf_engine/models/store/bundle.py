"""Carrying installed models to a machine with no network, as one uncompressed ZIP file.

`bundle.json` lists the models, and each one's files stand in a folder with its number.
`docs/internals.md` describes the format. `unpack` reads it.
"""

import hashlib
import json
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from taf_engine.errors import TafError
from taf_engine.events import Emit, Progress
from taf_engine.models.runtimes.weight_files import PICKLES, SAFETENSORS
from taf_engine.models.store import installs, passed_over
from taf_engine.models.store.inventory import Stored

FORMAT = 1
INDEX = "bundle.json"
SOURCE = "source"
"""The folder, within a model's own, for weights that torch reads."""
CARRIED = re.compile(
    r"[\w-][\w.-]{0,100}\.(json|model|onnx|spm|txt|weights)"
    rf"|{SOURCE}/(generation_)?config\.json"
    rf"|{SOURCE}/model[\w.-]{{0,60}}\.safetensors"
    rf"|{SOURCE}/model\.safetensors\.index\.json",
    re.ASCII,
)
"""The files that a bundle may hold. None is a program or a pickle."""
_BLOCK = 1 << 22


def export(path: Path, models: Sequence[Stored], overwrite: bool, emit: Emit) -> None:
    """The file appears whole or not at all. `emit` may raise to abandon it."""
    if path.is_dir() or not path.parent.is_dir():
        raise TafError(f"Cannot write {path}: name a file in a folder that exists.")
    if path.exists() and not overwrite:
        raise TafError(f"{path} exists. Add --overwrite to replace it.")
    with tempfile.TemporaryDirectory(prefix=".taf-export-", dir=path.parent) as scratch:
        partial = Path(scratch, "bundle")
        with zipfile.ZipFile(partial, "w") as archive:
            packed = [
                _pack(archive, number, model, Path(scratch), emit)
                for number, model in enumerate(models)
            ]
            index = {
                "format": FORMAT,
                "conversion": installs.CONVERSION,
                "models": packed,
                "passed_over": list(passed_over.reasons()),
            }
            archive.writestr(INDEX, json.dumps(index, indent=1))
        partial.replace(path)


def copy(source: IO[bytes], target: IO[bytes], advance: Callable[[int], None]) -> str:
    """Returns the SHA-256 of what was copied."""
    digest = hashlib.sha256()
    while block := source.read(_BLOCK):
        digest.update(block)
        target.write(block)
        advance(len(block))
    return digest.hexdigest()


def progress(text: str, total: int, emit: Emit) -> Callable[[int], None]:
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        emit(Progress(text, done / total))

    return advance


def _pack(
    archive: zipfile.ZipFile, number: int, model: Stored, scratch: Path, emit: Emit
) -> dict[str, Any]:
    """Add a model's files to the archive, and return its entry in the index."""
    text = f"Exporting {model.name}"
    emit(Progress(text))
    manifest = installs.read_manifest(model.folder)
    if not manifest:
        raise TafError(
            f"{model.name} is damaged. Install it again with taf models pull, or remove it."
        )
    files = {path.name: path for path in sorted(model.folder.iterdir()) if path.is_file()}
    del files[installs.MANIFEST]
    # A chat template is a program, and is read only in converting.
    required = [name for name in manifest["files"] if name in files and not name.endswith(".jinja")]
    strange = [name for name in required if not CARRIED.fullmatch(name)]
    if strange:
        raise TafError(f"Cannot export {model.name}: a bundle may not hold its file {strange[0]}.")
    if manifest["runtime"] != "onnx":
        paths = _weights(model.folder / manifest["source"], scratch)
        weights = {f"{SOURCE}/{path.name}": path for path in paths}
        files |= weights
        required += filter(CARRIED.fullmatch, weights)
    files = {name: path for name, path in files.items() if CARRIED.fullmatch(name)}
    advance = progress(text, sum(path.stat().st_size for path in files.values()), emit)
    checksums = {}
    for name, path in files.items():
        with (
            path.open("rb") as source,
            archive.open(f"{number}/{name}", "w", force_zip64=True) as target,
        ):
            checksums[name] = copy(source, target, advance)
    local = ("source", "files", "imported_as")
    facts = {key: value for key, value in manifest.items() if key not in local}
    identity = {"name": model.name, "role": model.role, "form": model.form}
    return {**identity, "facts": facts, "required": required, "sha256": checksums}


def _weights(source: Path, scratch: Path) -> Iterator[Path]:
    """The files that torch loads. Pickles, such as opus-mt's, travel as safetensors."""
    yield from sorted(source.iterdir())
    if any(source.glob(SAFETENSORS)):
        return
    from safetensors.torch import save_file

    from taf_engine.models.runtimes.pickles import read_pickle

    shards = sorted(source.glob(PICKLES))
    places: dict[str, str] = {}
    for shard in shards:
        tensors = read_pickle(shard)
        file = scratch / shard.with_suffix(".safetensors").name.removeprefix("pytorch_")
        untied = {key: tensor.contiguous().clone() for key, tensor in tensors.items()}
        save_file(untied, file, {"format": "pt"})
        del untied  # or it would stay in memory beside the next shard
        places |= dict.fromkeys(tensors, file.name)
        yield file
    if len(shards) > 1:
        index = scratch / "model.safetensors.index.json"
        index.write_text(json.dumps({"metadata": {}, "weight_map": places}))
        yield index
