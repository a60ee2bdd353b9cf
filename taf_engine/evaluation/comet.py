"""COMET, through its own command.

Its pins rule out our version of transformers, so it cannot be imported.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from taf_engine.errors import TafError
from taf_engine.evaluation.instance import Instance


def find_command() -> str:
    command = shutil.which("comet-score")
    if not command:
        raise TafError(
            "COMET needs the command comet-score. "
            "Install it apart, as with: pipx install unbabel-comet"
        )
    return command


def comet_score(instances: Sequence[Instance], model: str, on_gpu: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "scores.json")
        command = [
            find_command(),
            "--quiet",
            f"--model={model}",
            f"--gpus={int(on_gpu)}",
            f"--to_json={result}",
        ]
        for option, name in (("-s", "source"), ("-t", "prediction"), ("-r", "reference")):
            path = Path(scratch, name)
            path.write_text("".join(getattr(each, name) + "\n" for each in instances), "utf-8")
            command += [option, str(path)]
        child = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        if child.returncode or not result.exists():
            complaints = child.stderr.strip().splitlines()
            reason = complaints[-1][:200] if complaints else "it gave no reason"
            raise TafError(f"comet-score failed ({reason}). The other scores have been written.")
        (sentences,) = json.loads(result.read_bytes()).values()
    return {
        "comet": round(fmean(sentence["COMET"] for sentence in sentences), 4),
        "comet_model": model,
    }
