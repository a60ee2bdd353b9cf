import json

import pytest
from scripted import scripted_models

from taf_engine.errors import TafError
from taf_engine.evaluation.metrics import Instance, average_lagging, scores
from taf_engine.evaluation.run import simulate, write_results
from taf_engine.evaluation.testset import Example, read_test_set
from taf_engine.languages import language
from taf_engine.options import Options


@pytest.mark.parametrize(
    ("delays", "source", "target", "expected"),
    [([3, 4, 5, 6, 6, 6], 6, 6, 3), ([4, 4, 4, 4], 4, 4, 4), ([1, 1, 2, 2], 2, 4, (1 + 0.5 + 1) / 3)],
)
def test_average_lagging(delays, source, target, expected):
    assert average_lagging(delays, source, target) == pytest.approx(expected)


def test_laal_gives_no_credit_for_padding():
    result = scores([Instance("a b", "x y", "p q r s", (1, 1, 1, 2), (10.0, 30.0))])
    assert (result["al"], result["laal"], result["mean_ms_per_word"]) == (-0.25, 0.5, 20)


def test_the_log_has_each_words_delay_and_uses_the_given_sentence_ends(tmp_path):
    examples = [Example("talk", ("Go.", "Then", "stop", "here"), "GO. THEN STOP HERE")]
    options, models = Options(policy="alignatt"), scripted_models()
    write_results(list(simulate(examples, options, models)), options, models, tmp_path)
    line = json.loads((tmp_path / "instances.log").read_text())
    assert (line["prediction"], line["delays"], line["source_length"]) == ("GO. THEN STOP HERE", [2, 3, 4, 4], 4)
    result = json.loads((tmp_path / "scores.json").read_text())
    assert (result["bleu"], result["chrf"], result["laal"], result["al"]) == (100, 100, 2, 2)


def test_another_document_gets_no_context():
    examples = [Example(document, ("some", "words"), "x") for document in ("one", "one", "two")]
    models = scripted_models()
    list(simulate(examples, Options(), models))
    assert [context for context, _ in models.language_model.calls] == ["", "some words", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_test_set_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    lines = ["doc\tsource\treference", "a\tGood day.\tSchönen Tag.", "", 'a\t"Big," he said.\t„Groß“, sagte er.']
    (tmp_path / "set.tsv").write_bytes(line_end.join(lines).encode(encoding))
    assert read_test_set(tmp_path / "set.tsv", language("de")) == [
        Example("a", ("Good", "day."), "Schönen Tag."),
        Example("a", ('"Big,"', "he", "said."), "„Groß“, sagte er."),
    ]


@pytest.mark.parametrize(("cell", "word"), [('"""Go."""', '"Go."'), ('"Go."', '"Go."')])
def test_only_a_spreadsheets_own_quotation_marks_are_removed(tmp_path, cell, word):
    (tmp_path / "set.tsv").write_text(f"a\t{cell}\tGeh.")
    assert read_test_set(tmp_path / "set.tsv", language("en"))[0].words == (word,)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\tb\tc\nonly\ttwo\n", "line 2"), ("", "no sentences"), ("a\t" + "word " * 300 + "\tc", "limit of 250")],
)
def test_a_bad_test_set_names_the_cause(tmp_path, text, message):
    (tmp_path / "set.tsv").write_text(text)
    with pytest.raises(TafError, match=message):
        read_test_set(tmp_path / "set.tsv", language("en"))
