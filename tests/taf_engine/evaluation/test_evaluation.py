import json
from itertools import count

import pytest

from taf_engine.errors import TafError
from taf_engine.evaluation.instance import Guessed, Instance
from taf_engine.evaluation.metrics import average_lagging, intervals, scores
from taf_engine.evaluation.run import Simulation, simulate, write_results
from taf_engine.evaluation.testset import Example, read_test_set
from taf_engine.options import Options
from taf_engine.text.languages import language
from tests.support.scripted import scripted_models


@pytest.mark.parametrize(
    ("delays", "source", "target", "expected"),
    [
        ([3, 4, 5, 6, 6, 6], 6, 6, 3),
        ([4, 4, 4, 4], 4, 4, 4),
        ([1, 1, 2, 2], 2, 4, (1 + 0.5 + 1) / 3),
    ],
)
def test_average_lagging(delays, source, target, expected):
    assert average_lagging(delays, source, target) == pytest.approx(expected)


def test_laal_gives_no_credit_for_padding():
    result = scores(
        [Instance("a b", "x y", "p q r s", 2, (1, 1, 1, 2), (1, 1, 1, 2), (10.0, 30.0))], "de"
    )
    assert (result["al"], result["laal"], result["mean_ms_per_word"]) == (-0.25, 0.5, 20)


def test_the_log_has_each_words_delay_and_uses_the_given_sentence_ends(tmp_path):
    examples = [Example("talk", ("Go.", "Then", "stop", "here"), "GO. THEN STOP HERE")]
    options, models = Options(policy="alignatt"), scripted_models()
    write_results(list(simulate(examples, options, models)), options, models, tmp_path)
    line = json.loads((tmp_path / "instances.log").read_text())
    assert (line["prediction"], line["delays"], line["source_length"]) == (
        "GO. THEN STOP HERE",
        [2, 3, 4, 4],
        4,
    )
    result = json.loads((tmp_path / "scores.json").read_text())
    assert (result["bleu"], result["chrf"], result["laal"], result["al"]) == (100, 100, 2, 2)


@pytest.mark.parametrize(("step_s", "elapsed"), [(0.1, (1.25, 2.25, 3.25)), (0.6, (2.5, 4, 5.5))])
def test_computing_time_counts_against_a_speaker_who_does_not_wait(step_s, elapsed):
    times = (
        step_s * (tick // 3 + (tick % 3 == 2)) for tick in count()
    )  # three readings for each word
    simulation = Simulation(Options(target="en"), scripted_models(), clock=times.__next__)
    instance = simulation.translate(Example("talk", ("a", "b", "c"), "a b c"))
    assert (instance.delays, instance.elapsed) == ((1, 2, 3), elapsed)


def test_the_gain_and_the_withdrawals_of_guessing_follow_the_papers_definitions():
    guesses = (
        Guessed(1, "b", True, "A B"),  # a word early
        Guessed(
            2, "x", False, "A B C X"
        ),  # C is early too, though the guess was wrong; X is withdrawn
    )
    instance = Instance(
        "a b c d", "A B C D", "A B, C D", 4, (1, 2, 3, 4), (1, 2, 3, 4), (1,) * 4, guesses, (0.1,)
    )
    result = scores([instance], "de")
    assert (result["hit_rate"], result["al_gain"], result["awr"]) == (0.5, 2 / 4, 1 / 4)
    assert Instance.from_log(json.loads(json.dumps(instance.to_log(0)))) == instance


def test_confidence_intervals_hold_the_score_and_narrow_with_more_sentences():
    pair = [
        Instance("a b c d", "w x y z", "w x y z", 4, (1, 2, 3, 4), (1, 2, 3, 4), (1,)),
        Instance("a b c d", "w x y z", "w x q z", 4, (3, 4, 4, 4), (3, 4, 4, 4), (1,)),
    ]
    few, many, result = intervals(pair * 5, "de"), intervals(pair * 50, "de"), scores(pair, "de")
    for name in ("bleu", "laal"):
        (low, high), (lower, higher) = many[f"{name}_interval"], few[f"{name}_interval"]
        assert lower < low < result[name] < high < higher


def test_another_document_gets_no_context():
    examples = [Example(document, ("some", "words"), "x") for document in ("one", "one", "two")]
    models = scripted_models()
    list(simulate(examples, Options(), models))
    assert [context for context, _ in models.language_model.calls] == ["", "some words", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_test_set_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    lines = [
        "doc\tsource\treference",
        "a\tGood day.\tSchönen Tag.",
        "",
        'a\t"Big," he said.\t„Groß“, sagte er.',
    ]
    (tmp_path / "set.tsv").write_bytes(line_end.join(lines).encode(encoding))
    assert read_test_set(tmp_path / "set.tsv", language("en"), language("de")) == [
        Example("a", ("Good", "day."), "Schönen Tag."),
        Example("a", ('"Big,"', "he", "said."), "„Groß“, sagte er."),
    ]


@pytest.mark.parametrize(("cell", "word"), [('"""Go."""', '"Go."'), ('"Go."', '"Go."')])
def test_only_a_spreadsheets_own_quotation_marks_are_removed(tmp_path, cell, word):
    (tmp_path / "set.tsv").write_text(f"a\t{cell}\tGeh.")
    assert read_test_set(tmp_path / "set.tsv", language("en"), language("de"))[0].words == (word,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\tc\nonly\ttwo\n", "line 2"),
        ("", "no sentences"),
        ("a\t" + "word " * 300 + "\tc", "limit of 250"),
    ],
)
def test_a_bad_test_set_names_the_cause(tmp_path, text, message):
    (tmp_path / "set.tsv").write_text(text)
    with pytest.raises(TafError, match=message):
        read_test_set(tmp_path / "set.tsv", language("en"), language("de"))
