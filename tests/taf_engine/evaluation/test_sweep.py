import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from taf_engine.errors import TafError
from taf_engine.evaluation.plot import draw
from taf_engine.evaluation.run import simulate
from taf_engine.evaluation.settings import points
from taf_engine.evaluation.sweep import ALL_POLICIES, sweep
from taf_engine.evaluation.testset import Example
from taf_engine.options import POLICIES, Options
from taf_engine.text.glossary import Glossary
from tests.support.scripted import scripted_models

EXAMPLES = [
    Example("talk", tuple(text.split()), text.upper())
    for text in ("a b c d e", "f g h i", "j k l m n")
]
POINTS = points("policy=anchored,taf threshold=0.5,1", Options())


def run(folder, examples=EXAMPLES, chosen=POINTS):
    models = scripted_models()
    return sweep(
        examples, chosen, lambda _: models, folder, lambda _: None
    ), models.language_model.calls


def test_the_last_setting_with_several_values_runs_along_a_curve():
    made = points("policy=wait-k futures=0,4 wait=1,2 stride=3", Options(seed=7))
    assert [point.curve for point in made[1:3]] == [
        "policy=wait-k futures=0 stride=3",
        "policy=wait-k futures=4 stride=3",
    ]
    assert made[-1].options == Options(seed=7, policy="wait-k", futures=4, wait=2, stride=3)
    assert {
        point.options.policy for text in ALL_POLICIES for point in points(text, Options())
    } == set(POLICIES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tau=1", "no setting"),
        ("wait", "no setting"),
        ("wait=x", "Cannot read"),
        ("wait=0", "between 1 and"),
    ],
)
def test_a_bad_setting_is_named(text, message):
    with pytest.raises(TafError, match=message):
        points(text, Options())


def test_runs_share_their_futures_and_score_as_they_would_alone(tmp_path):
    results, calls = run(tmp_path)
    assert len(calls) == len(set(calls)) == 11
    for point, result in zip(POINTS, results, strict=True):
        logged = (tmp_path / result["folder"] / "instances.log").read_text().splitlines()
        alone = simulate(EXAMPLES, point.options, scripted_models())
        assert [json.loads(line)["delays"] for line in logged] == [
            list(instance.delays) for instance in alone
        ]


def test_an_interrupted_sweep_goes_on_with_its_context(tmp_path):
    whole, _ = run(tmp_path / "whole")
    run(tmp_path, EXAMPLES[:2])
    for log in tmp_path.glob("*/instances.log"):
        log.write_text(log.read_text() + '{"index": 2, "predic')
    resumed, calls = run(tmp_path)
    assert {context for context, _ in calls} == {"a b c d e f g h i"}
    assert [(each["bleu"], each["laal"]) for each in resumed] == [
        (each["bleu"], each["laal"]) for each in whole
    ]


def test_a_changed_glossary_starts_a_run_afresh(tmp_path):
    def bleu(term):
        models = replace(scripted_models(), glossary=Glossary([{"en": "c", "de": term}]))
        return sweep(EXAMPLES, POINTS[:1], lambda _: models, tmp_path, lambda _: None)[0]["bleu"]

    assert bleu("C") == 100 > bleu("X")


def test_a_server_that_gives_no_futures_stops_the_scoring(tmp_path):
    with pytest.raises(TafError, match="no futures"):
        sweep(
            EXAMPLES,
            POINTS,
            lambda _: scripted_models(futures=lambda _: []),
            tmp_path,
            lambda _: None,
        )


def test_the_logs_of_another_test_set_are_refused(tmp_path):
    run(tmp_path)
    with pytest.raises(TafError, match="another test set"):
        run(tmp_path, EXAMPLES[1:])


def test_the_plot_names_every_curve(tmp_path):
    results, _ = run(tmp_path, chosen=[*POINTS, *points("policy=sentence", Options())])
    draw(results, "$cost_{", [tmp_path / "plot.svg"])
    assert all(
        name in (tmp_path / "plot.svg").read_text()
        for name in ("anchored", "taf", "sentence", "$cost_{")
    )


def test_the_agent_runs_under_simuleval_which_gives_our_scores(tmp_path):
    pytest.importorskip("simuleval")
    examples = [*EXAMPLES, Example("talk", ("o", "p", "q", "r"), "O P X Q R S")]
    (tmp_path / "source").write_text(
        "".join(" ".join(example.words) + "\n" for example in examples)
    )
    (tmp_path / "target").write_text("".join(example.reference + "\n" for example in examples))
    (tmp_path / "scripted_agent.py").write_text(
        "import simuleval.utils\nfrom tests.support import scripted\n"
        "from taf_engine.evaluation import agent\n"
        "agent.Loader.load = lambda *_: scripted.scripted_models()\n"
        "simuleval.utils.entrypoint(agent.Agent)\n"
    )
    (ours,), _ = run(tmp_path / "ours", examples, points("policy=wait-k wait=2", Options()))

    def simuleval(folder, *arguments):
        command = [
            sys.executable,
            "-c",
            "from simuleval.cli import main; main()",
            "--output",
            folder,
            *arguments,
        ]
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[3])}
        printed = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )
        names, values = (line.split() for line in printed.stdout.splitlines()[-2:])
        theirs = dict(zip(names, map(float, values[-len(names) :]), strict=True))
        return {name: theirs[name.upper()] for name in ("bleu", "al", "laal")}

    expected = pytest.approx({name: ours[name] for name in ("bleu", "al", "laal")}, abs=0.002)
    assert simuleval(f"ours/{ours['folder']}", "--score-only") == expected
    files = ("--agent", "scripted_agent.py", "--source", "source", "--target", "target")
    assert simuleval("theirs", *files, "--taf", "policy=wait-k wait=2") == expected
