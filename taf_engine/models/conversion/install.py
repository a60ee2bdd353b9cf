"""Downloading and converting one model. The store runs this as a child process.

A child keeps torch and the float32 weights out of the captioning process, leaves a window its
interpreter, and can be stopped at any moment: the model's folder appears whole or not at all.
"""

import json
import multiprocessing
import shutil
import sys
import tempfile
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock

from taf_engine.errors import TafError, first_line
from taf_engine.models.recognisers import FAMILIES
from taf_engine.models.runtimes.weight_files import PICKLES, SAFETENSORS
from taf_engine.models.store import hub
from taf_engine.models.store.installs import MANIFEST, Unavailable, read_manifest
from taf_engine.models.translators.prompts import ENCODER_DECODERS

WEIGHTS = (SAFETENSORS, PICKLES)


class Status:
    """What the parent reads: the progress so far, or why there will be no more."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a", encoding="utf-8")

    def write(self, **fields: Any) -> None:
        print(json.dumps(fields), file=self._file, flush=True)


def install(role: str, name: str, form: str, folder: Path, status: Status) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    status.write(text=f"Looking for {name}")
    with FileLock(f"{folder}.lock"):
        if read_manifest(folder):
            return  # another run installed it meanwhile
        source = Path(name).resolve() if Path(name).is_dir() else _download(name, status)
        _check_family(role, source)
        partial = Path(f"{folder}.partial")
        for stale in (partial, folder):
            shutil.rmtree(stale, ignore_errors=True)
        partial.mkdir(
            0o700 if Path(name).is_dir() else 0o777
        )  # a user's own model may recite what it was tuned on
        _convert(role, name, form, source, partial, status)
        sizes = {path.name: path.stat().st_size for path in partial.iterdir()}
        if form == "torch":  # which reads the weights where they were downloaded
            sizes |= {
                str(path): path.stat().st_size
                for pattern in WEIGHTS
                for path in source.glob(pattern)
            }
        manifest = {
            "source": str(source),
            "files": sizes,
            "runtime": "torch" if form == "torch" else "onnx",
        }
        (partial / MANIFEST).write_text(json.dumps(manifest))
        partial.rename(folder)


def _convert(role: str, name: str, form: str, source: Path, folder: Path, status: Status) -> None:
    status.write(text=f"Converting {name}", fraction=0.1)
    if form == "torch":
        _in_torch(role, source, folder, None)
        return
    with tempfile.TemporaryDirectory(dir=folder) as floats:
        # torch's exporter never lets go of a model, so in one process calibration would hold the
        # weights twice.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as exporter:
            exporter.submit(_in_torch, role, source, folder, Path(floats)).result()
        status.write(text=f"Converting {name}", fraction=0.7)
        from taf_engine.models.conversion.exercise import exercise
        from taf_engine.models.conversion.shrink import shrink

        shrink(exercise(role, folder), Path(floats), folder)


def _in_torch(role: str, source: Path, folder: Path, floats: Path | None) -> None:
    from taf_engine.models.conversion.convert import convert

    convert(role, source, folder, floats)


def _download(name: str, status: Status) -> Path:
    def report(done: int, total: int) -> None:
        fraction = min(done / total, 1) if total else None
        status.write(text=f"Downloading {name}: {done / 1e6:.0f} MB", fraction=fraction)

    return hub.download(name, report)


def _check_family(role: str, source: Path) -> None:
    has_weights = any(any(source.glob(pattern)) for pattern in WEIGHTS)
    if not (has_weights and (source / "config.json").exists()):
        needed = "a config.json, and safetensors or PyTorch weights"
        raise TafError(f"it holds no model in transformers' format: {needed}")
    config = json.loads((source / "config.json").read_bytes())
    family = config.get("model_type")
    if role == "asr" and family not in FAMILIES:
        known = " or ".join(each.name for each in FAMILIES.values())
        raise TafError(f"it is a {family} model, and --asr takes {known}")
    if role == "mt" and family not in ENCODER_DECODERS and not _has_chat_template(source):
        known = "Marian, T5, MADLAD, M2M100, NLLB or a chat model"
        raise TafError(f"it is a {family} model, and --mt takes {known}")
    if role == "lm" and config.get("is_encoder_decoder"):
        raise TafError(f"it is a {family} model, and --lm takes a causal language model")


def _has_chat_template(source: Path) -> bool:
    settings = source / "tokenizer_config.json"
    inline = settings.exists() and json.loads(settings.read_bytes()).get("chat_template")
    return bool(inline) or (source / "chat_template.jinja").exists()


def main() -> None:
    role, name, form, folder, status_path = sys.argv[1:]
    status = Status(Path(status_path))
    try:
        install(role, name, form, Path(folder), status)
    except Unavailable as error:
        status.write(reason=error.reason, detail=error.detail, lasting=error.lasting)
    except TafError as error:
        status.write(reason=str(error))
    except Exception as error:
        shortage = isinstance(error, BrokenExecutor | MemoryError | OSError)
        status.write(reason="installing it failed", detail=first_line(error), lasting=not shortage)


if __name__ == "__main__":
    main()
