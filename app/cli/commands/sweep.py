"""`taf sweep`: many settings on one test set, and a picture of quality against lag."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from app.cli.extras import require_research
from app.cli.status import StatusView
from taf_engine.errors import TafError
from taf_engine.evaluation.settings import points
from taf_engine.evaluation.sweep import ALL_POLICIES, sweep
from taf_engine.evaluation.testset import read_test_set
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.text.languages import language


def sweep_and_draw(
    options: Options, tsv: Path, folder: Path, limit: int | None, settings: Sequence[str]
) -> int:
    require_research("matplotlib", "taf sweep")
    from taf_engine.evaluation.plot import draw

    chosen = [point for text in settings or ALL_POLICIES for point in points(text, options)]
    for point in chosen:
        if point.options.source != options.source or point.options.target != options.target:
            raise TafError("A test set has one pair of languages. Give it with --from and --to.")
    examples = read_test_set(tsv, language(options.source), language(options.targets[0]))[:limit]
    with StatusView() as status:
        results = sweep(examples, chosen, partial(Loader().load, emit=status), folder, status)
    (folder / "sweep.json").write_text(json.dumps(results, indent=2) + "\n")
    title = f"{tsv.name}, {len(examples)} sentences, with 95% confidence intervals"
    draw(results, title, [folder / "sweep.svg", folder / "sweep.png"])
    print(f"{'BLEU':>6}{'chrF':>7}{'LAAL':>7}{'ms':>7}  Run")
    for run in results:
        quality = f"{run['bleu']:6.1f}{run['chrf']:7.1f}"
        lag = f"{run['laal']:7.2f}{run['mean_ms_per_word']:7.0f}"
        print(f"{quality}{lag}  {run['run']}")
    return 0
