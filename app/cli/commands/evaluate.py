"""`taf eval`: the scores of one setting on a test set."""

import json
from dataclasses import replace
from pathlib import Path

from app.cli.status import StatusView
from taf_engine.evaluation import comet
from taf_engine.evaluation.run import simulate, write_results, write_scores
from taf_engine.evaluation.testset import read_test_set
from taf_engine.events import Progress
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.text.languages import language


def evaluate(
    options: Options, tsv: Path, folder: Path, limit: int | None, guess: bool, comet_model: str
) -> int:
    examples = read_test_set(tsv, language(options.source), language(options.targets[0]))[:limit]
    if comet_model:
        comet.find_command()
    folder.mkdir(parents=True, exist_ok=True)
    instances = []
    with StatusView() as status:
        # Guessing needs the language model even where the policy does not.
        needs = replace(options, policy=Options.policy, futures=2) if guess else options
        models = Loader().load(needs, status)
        for done, instance in enumerate(simulate(examples, options, models, guess), start=1):
            instances.append(instance)
            status(Progress(f"Scoring: {done} of {len(examples)}", done / len(examples)))
        result = write_results(instances, options, models, folder)
        if comet_model:
            status(Progress("Running COMET"))
            result |= comet.comet_score(instances, comet_model, models.device == "cuda")
            write_scores(result, options, models, folder)
    print(json.dumps(result))
    return 0
