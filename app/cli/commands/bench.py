"""`taf bench`."""

import json
import time
from dataclasses import asdict
from importlib.resources import files

from app.cli.status import StatusView
from taf_engine.errors import TafError
from taf_engine.evaluation.bench import Timing, stages
from taf_engine.models.loader import Loader
from taf_engine.models.runtimes.onnx_runner import thread_count
from taf_engine.options import Options
from taf_engine.text import sentences
from taf_engine.text.languages import language
from taf_engine.text.words import words_of


def bench(options: Options, as_json: bool) -> int:
    if options.source != "en":
        raise TafError(
            "The sample talk is in English, so taf bench takes --from en. "
            "taf eval times any language."
        )
    talk = files("app.resources").joinpath("sample_talk.txt").read_text("utf-8")
    with StatusView() as status:
        Loader().load(options, status, speech=True)  # which may have to install them
        started = time.perf_counter()
        models = Loader().load(options, speech=True)
        loading = Timing.of("Loading the models", [1000 * (time.perf_counter() - started)])
    ended, _ = sentences.split(words_of(talk), language("en"))
    timings = [loading, *stages(ended, options, models)]
    if as_json:
        facts = {
            "models": models.names,
            "device": models.device,
            "threads": thread_count(),
            "options": asdict(options),
        }
        print(json.dumps({"stages": list(map(asdict, timings)), **facts}))
        return 0
    place = f"{thread_count()} CPU threads" if models.device == "cpu" else models.device
    print(", ".join(models.names), "on", place)
    print(f"{'Stage':40}{'Count':>7}{'Mean, ms':>10}{'95%, ms':>10}")
    for timing in timings:
        print(f"{timing.stage:40}{timing.count:7}{timing.mean_ms:10.0f}{timing.p95_ms:10.0f}")
    return 0
