"""A test set's header."""

import pytest

from taf_engine.errors import TafError
from taf_engine.evaluation.testset import Example, read_test_set
from taf_engine.text.languages import language


def read(tmp_path, text, target="de", encoding="utf-8"):
    (tmp_path / "set.tsv").write_bytes(text.replace("|", "\t").encode(encoding))
    return read_test_set(tmp_path / "set.tsv", language("en"), language(target))


@pytest.mark.parametrize(
    "text",
    [
        "talk|English|German\nt|Go home.|Geh heim.",
        "Nr.|de-DE|en-GB\nt|Geh heim.|Go home.",
        "Target text|Source text|Doc ID\nGeh heim.|Go home.|t",
        "id|doc_id|fr|de|en|notes\n1|t|Rentre.|Geh heim.|Go home.|",
        "Results of May\n\ndoc|ref (de)|src (en)\nt|Geh heim.|Go home.\ndoc|ref (de)|src (en)",
        "doc;source;reference\nt;Go home.;Geh heim.",
        "t|Go home.|Geh heim.",
    ],
)
def test_the_header_says_which_column_is_which(tmp_path, text):
    assert read(tmp_path, text) == [Example("t", ("Go", "home."), "Geh heim.")]


def test_without_ids_all_sentences_are_one_document(tmp_path):
    assert read(tmp_path, "de|en\nJa.|Yes.") == [Example("", ("Yes.",), "Ja.")]


@pytest.mark.parametrize("line", ["doc|English|Englisch", "id|Source|Quelle"])
def test_a_word_and_its_translation_are_no_header(tmp_path, line):
    assert len(read(tmp_path, line)) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id|en|fr\nt|Yes.|Oui.", "line 1: .* one column for the reference, in German"),
        ("id|source|ref|target\nt|Yes.|Ja.|Jo.", "line 1: .* one column for the reference"),
        ("Geh heim.|Go home.|talk-1", "line 1: the document id must come first"),
        ("a|Yes.|Ja.\nid|source|reference\nt|No.|Nein.", "line 2: the header must stand above"),
    ],
)
def test_a_header_that_does_not_fit_names_the_cause(tmp_path, text, message):
    with pytest.raises(TafError, match=message):
        read(tmp_path, text)


def test_references_are_in_the_targets_code_page(tmp_path):
    (example,) = read(tmp_path, "t|Thank you.|Большое спасибо.", "ru", "cp1251")
    assert example.reference == "Большое спасибо."
