"""`taf eval`."""

import json
from pathlib import Path

from app.cli.console import StatusView
from taf_engine.evaluation.run import simulate, write_results
from taf_engine.evaluation.testset import read_test_set
from taf_engine.events import Progress
from taf_engine.languages import language
from taf_engine.models.loader import Loader
from taf_engine.options import Options


def evaluate(options: Options, tsv: Path, folder: Path, limit: int | None) -> int:
    examples = read_test_set(tsv, language(options.source))[:limit]
    folder.mkdir(parents=True, exist_ok=True)
    instances = []
    with StatusView() as status:
        models = Loader().load(options, status)
        for instance in simulate(examples, options, models):
            instances.append(instance)
            status(Progress(f"Scoring: {len(instances)} of {len(examples)}", len(instances) / len(examples)))
    print(json.dumps(write_results(instances, options, models, folder)))
    return 0
