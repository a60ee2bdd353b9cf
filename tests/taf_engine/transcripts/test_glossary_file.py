"""Glossaries as people type them."""

import pytest

from taf_engine.errors import TafError
from taf_engine.live.controls import Controls
from taf_engine.live.run import Run
from taf_engine.options import Options
from taf_engine.transcripts.read.glossary_file import read_glossary_file
from tests.support.scripted import ScriptedLoader, scripted_models


@pytest.fixture
def saved(tmp_path):
    def options(text, target="de"):
        (tmp_path / "terms.csv").write_text(text, "utf-8")
        return Options(glossary=str(tmp_path / "terms.csv"), target=target)

    return options


def pairs(options):
    rows = read_glossary_file(options).glossary.rows
    return [(row["en"], row.get(options.target)) for row in rows]


@pytest.mark.parametrize(
    "header",
    [
        "Englisch;Französisch;Deutsch",
        "inglés;francés;alemán",
        "английский;французский;немецкий",
        "英语;法语;德语",
        "English (UK);French (Canada);German (Switzerland)",
        "British English;French - France;German, Austria",
        "eng;fra;deu",
        "en_US;fr-029;de-Latn-DE",
        "Term;Portuguese;Translation",
        "English;German (old);German",
        "English;German (notes);Deutsch (Österreich)",
    ],
)
def test_a_header_names_its_languages_in_any_of_ours(saved, header):
    assert pairs(saved(f"{header}\nbridge;pont;Brücke\n")) == [("bridge", "Brücke")]


@pytest.mark.parametrize(
    "names",
    [
        ["Oslo", "Lake Como", "Widgets, Ltd."],
        ["Widgets, Ltd.", "Oslo", "Lake Como"],
        ["20,000 Leagues", "Oslo", "Lake Como"],
        ["Oslo", "Stone, Hall, and Co.", "Lake Como", "Paris, Texas", "Lima"],
    ],
)
@pytest.mark.parametrize("header", ["", "Term\n"])
def test_a_comma_in_a_list_is_part_of_its_name(saved, names, header):
    assert pairs(saved(header + "\n".join(names))) == [(name, name) for name in names]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("English,Englisch\nit,das\n", [("English", "Englisch"), ("it", "das")]),
        ("it,das\nsource,Quelle\n", [("it", "das"), ("source", "Quelle")]),
        ("Terms for May\n\nroof, Dach\nwall, Wand\n", [("roof", "Dach"), ("wall", "Wand")]),
        ("en, de\nroof, Dach\nA\nB\nC\n", [("roof", "Dach"), *((each, None) for each in "ABC")]),
        ('en,de\n27" screen,27"-Schirm\n', [('27" screen', '27"-Schirm')]),
        ('en,de,notes\nroof,"das\nDach","a,\nb,\nc" \n', [("roof", "das Dach")]),
        ("\ufeffen,de\r\n\"Stone, Hall\",\r\n'+1,'+1\r\n", [("Stone, Hall", None), ("+1", "+1")]),
        ('\ufeffOslo\r\n"Widgets, Ltd."\r\n', [("Oslo",) * 2, ("Widgets, Ltd.",) * 2]),
    ],
)
def test_terms_that_look_like_structure_stay_terms(saved, text, expected):
    assert pairs(saved(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('en,de\nroof,Dach\n"wall,Wand\ndoor,Tür', "quotation mark in line 3 is not closed"),
        ('en,de\nroof,"Dach', "quotation mark in line 2 is not closed"),
        ('en,de\n"roof,Dach\n5" pipe,Rohr\n', "quotation mark in line 2 is not closed"),
        ('en,de\n"roof,Dach\npipe 5",Rohr\n', "row 2: a quotation mark is not closed"),
        ('"Oslo\nLima\n', "quotation mark in line 1 is not closed"),
        ('en,de,notes\nroof,Dach,"see\nwall,Wand,\n', "quotation mark in line 2 is not closed"),
        ("Oslo\nWidgets, Ltd.\n", "row 1 has one cell, and row 2 has more"),
        ("Oslo\nLima\nWidgets,Ltd.\nBern\n", "row 1 has one cell, and row 3 has more"),
        ("Deutsch\nDach\nWand\n", "no column for English"),
        ("English,Frnch\nroof,toit\n", "'English' names a language, but 'Frnch' does not"),
        ("Wort,Französisch\nroof,toit\n", "'Französisch' names a language, but 'Wort'"),
    ],
)
def test_a_file_that_would_lose_terms_names_the_cause(saved, text, message):
    with pytest.raises(TafError, match=message):
        pairs(saved(text))


def test_the_report_counts_each_language_and_names_what_was_left_out(saved):
    text = "Our terms\nen,fr,ro,Germn,notes\nroof,toit,acoperiș,Dach,\nwall,mur,,Wand,\n"
    options = saved(text, "fr,ro,de")
    assert read_glossary_file(options).report(options) == (
        "The glossary has 2 terms for French, 1 term for Romanian, 0 terms for German (it has no "
        "column). Left out: the title in row 1, the column 'Germn'."
    )


def test_a_run_says_the_count_at_its_start(saved):
    said = []
    loader = ScriptedLoader(scripted_models())
    Run(saved("roof,Dach\nwall,Wand\n"), False, loader, Controls(), said.append).close()
    assert [event.text for event in said if event.type == "notice"] == [
        "The glossary has 2 terms for German."
    ]
