from dataclasses import replace

import pytest

from taf_engine.errors import TafError
from taf_engine.options import POLICIES, Options
from taf_engine.text.glossary import Glossary
from taf_engine.text.languages import language
from taf_engine.transcripts.read.glossary_file import read_glossary
from taf_engine.transcripts.tables import Table, read_table, write_table
from tests.support.scripted import Record, scripted_models

TERMS = {
    "neural network": "neuronales Netz",
    "network": "Netzwerk",
    "US": "USA",
    "C++": "C++",
    "tag": r"<b>\1</b>",
}
GLOSSARY = Glossary([{"en": term, "de": translation} for term, translation in TERMS.items()])


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a neural network is a network.", "A neuronales Netz IS A Netzwerk."),
        ("the Neural-Network won.", "THE neuronales Netz WON."),
        ("it is neural, network or not.", "IT IS NEURAL, Netzwerk OR NOT."),
        ("tell us of the US now.", "TELL US OF THE USA NOW."),
        ("use C++ or C here.", "USE C++ OR C HERE."),
        ("a tag in tags.", r"A <b>\1</b> IN TAGS."),
        ("Zorbax has a network.", "ZORBAX HAS A Netzwerk."),
        ("it is neural", "IT IS NEURAL"),
    ],
)
def test_terms_come_out_as_given(source, expected, policy):
    record = Record(replace(scripted_models(), glossary=GLOSSARY), policy=policy).say(
        source, last=True
    )
    assert record.translations == [expected]


def read(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    return list(read_glossary(Options(glossary=str(tmp_path / "terms.csv"), **options)).rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'size,Größe\n"Smith, Inc.",Smith AG\n',
        "Our terms\nsize;Größe\nSmith, Inc.;Smith AG\n",
        "en;de\r\nsize;Größe\r\n;\r\nSmith, Inc.;Smith AG\r\n",
        "Our terms\t\t\n\nGerman\tNotes\tEnglish\nGröße\ta noun\tsize\nSmith AG\t\tSmith, Inc.",
        "sep=;\nSource;Translation;\n size ; Größe ;\nSmith, Inc.;Smith AG;",
    ],
)
def test_a_glossary_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [
        {"en": "size", "de": "Größe"},
        {"en": "Smith, Inc.", "de": "Smith AG"},
    ]


@pytest.mark.parametrize(
    "text", ["Apple\nBig Sur\n", "Term\nApple\nBig Sur", "English,Notes\nApple,a firm\nBig Sur,"]
)
def test_a_plain_list_keeps_its_names_in_every_language(tmp_path, text):
    assert [(row["en"], row["fr"]) for row in read(tmp_path, text)] == [
        ("Apple",) * 2,
        ("Big Sur",) * 2,
    ]


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("size,Größe\n", "de,fr", "no header that says which is which"),
        (
            "en,de\nsize,Größe\nsize,Maß\n",
            "de",
            "row 3: 'size' already has another translation, in row 2",
        ),
        ("en,de\nsize,Größe, Maß\n", "de", "row 2: it has more cells than the header"),
        ("fr,de\ntaille,Größe\n", "de", "no column for English"),
        ('en,de\nsize,"Größe\na,b\nc,d\n', "de", "quotation mark"),
        ("en,de\n" + "a,b\n" * 600_000, "de", "limit of 2 MB"),
    ],
    ids=range(6),
)
def test_an_ambiguous_glossary_names_the_cause(tmp_path, text, target, message):
    with pytest.raises(TafError, match=message):
        read(tmp_path, text, target=target)


def test_a_saved_term_is_no_formula_to_a_spreadsheet(tmp_path):
    rows = [["en", "de"], ["=SUM(A1)", 'a "b"; c']]
    write_table(tmp_path / "terms.csv", Table(rows, ";"))
    assert "'=SUM" in (tmp_path / "terms.csv").read_text("utf-8-sig")
    assert read_table(tmp_path / "terms.csv", language("en")) == Table(rows, ";")


def test_a_real_translator_gives_the_terms(real, loader):
    models = replace(loader.load(Options(**real)), glossary=GLOSSARY)
    (translation,) = (
        Record(models).say("We trained a neural network for the whole network.").translations
    )
    assert "neuronales Netz" in translation
    assert "Netzwerk" in translation
