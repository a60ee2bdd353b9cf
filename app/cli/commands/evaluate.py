"""`taf eval` and `taf sweep`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.cli.extras import require_research
from app.cli.status import StatusView
from taf_engine.errors import TafError
from taf_engine.evaluation import comet
from taf_engine.evaluation.run import simulate, write_results, write_scores
from taf_engine.evaluation.settings import points
from taf_engine.evaluation.sweep import ALL_POLICIES, sweep
from taf_engine.evaluation.testset import read_test_set
from taf_engine.events import Progress
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.text.languages import language


def evaluate(
    options: Options, tsv: Path, folder: Path, limit: int | None, guess: bool, comet_model: str
) -> int:
    examples = read_test_set(tsv, language(options.source))[:limit]
    if comet_model:
        comet.find_command()
    folder.mkdir(parents=True, exist_ok=True)
    instances = []
    with StatusView() as status:
        # Guessing needs the language model even where the policy does not.
        models = Loader().load(
            replace(options, policy=Options.policy, futures=2) if guess else options, status
        )
        for instance in simulate(examples, options, models, guess):
            instances.append(instance)
            status(
                Progress(
                    f"Scoring: {len(instances)} of {len(examples)}", len(instances) / len(examples)
                )
            )
        result = write_results(instances, options, models, folder)
        if comet_model:
            status(Progress("Running COMET"))
            result |= comet.comet_score(instances, comet_model, models.device == "cuda")
            write_scores(result, options, models, folder)
    print(json.dumps(result))
    return 0


def sweep_and_draw(
    options: Options, tsv: Path, folder: Path, limit: int | None, settings: Sequence[str]
) -> int:
    require_research("matplotlib", "taf sweep")
    from taf_engine.evaluation.plot import draw

    chosen = [point for text in settings or ALL_POLICIES for point in points(text, options)]
    if any(
        (point.options.source, point.options.target) != (options.source, options.target)
        for point in chosen
    ):
        raise TafError("A test set has one pair of languages. Give it with --from and --to.")
    examples = read_test_set(tsv, language(options.source))[:limit]
    with StatusView() as status:
        results = sweep(examples, chosen, partial(Loader().load, emit=status), folder, status)
    (folder / "sweep.json").write_text(json.dumps(results, indent=2) + "\n")
    title = f"{tsv.name}, {len(examples)} sentences, with 95% confidence intervals"
    draw(results, title, [folder / "sweep.svg", folder / "sweep.png"])
    print(f"{'BLEU':>6}{'chrF':>7}{'LAAL':>7}{'ms':>7}  Run")
    for run in results:
        print(
            f"{run['bleu']:6.1f}{run['chrf']:7.1f}{run['laal']:7.2f}{run['mean_ms_per_word']:7.0f}  {run['run']}"
        )
    return 0
