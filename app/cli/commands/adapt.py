"""`taf adapt`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from app.cli.extras import require_research
from app.cli.status import StatusView
from taf_engine.addresses import is_address
from taf_engine.errors import TafError
from taf_engine.models.runtimes.device import choose_device
from taf_engine.models.store.choice import Chooser
from taf_engine.options import Options
from taf_engine.text.languages import language
from taf_engine.transcripts.read.material import read_material


def adapt(options: Options, paths: Sequence[Path], folder: Path) -> int:
    require_research("peft", "taf adapt")
    if is_address(options.lm):
        raise TafError("A model on a server cannot be tuned. Give --lm a hub id or a folder.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TafError(f"{folder} exists and is not an empty folder. Give --out a new one.")
    texts = [read_material(path, language(options.source)) for path in paths]
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with StatusView() as status:
        device = choose_device(options.device, status)
        # The float32 form is the download itself.
        chooser = Chooser(replace(options, precision="float32"), device, status)
        need = ("lm", options.source)
        model = chooser.take([need]).get(need)
        if not model:
            raise TafError("There is no language model to tune. Name one with --lm.")
        from taf_engine.training import adapt as tuning

        report = tuning.adapt(model.source, texts, folder.resolve(), device, options.seed, status)
    print(json.dumps({"model": model.name, **asdict(report)}))
    return 0
