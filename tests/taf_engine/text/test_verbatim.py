import pytest

from taf_engine.text import verbatim
from taf_engine.text.words import words_of


def found(finder, text):
    return [match[0] for match in finder(text)]


@pytest.mark.parametrize(
    "address",
    [
        "https://example.net/old-town/map?lang=en&zoom=3#top",
        "example.net/wiki/Mole_(animal)",
        "www.blue-lake.example",
        "zoë.winter+talks@mail.example.net",
        "10.0.0.7:8080",
        "#OpenGardens",
        "@night_train",
        "~/notes/plan.md",
        r"C:\Talks\first.pdf",
        "batch_size",
    ],
)
@pytest.mark.parametrize("frame", ["See {}.", "See ({}), then go", "“{}”", "请看{}。"])
def test_an_address_is_found_without_the_sentences_marks(address, frame):
    assert found(verbatim.addresses, frame.format(address)) == [address]


@pytest.mark.parametrize(
    "text",
    [
        "Come at 5 p.m. or so, e.g. by bus, to the U.S. and/or Cuba.",
        "It's 3.5 km/h, $4 or 20% of 1.250.000.000, and we're #1.",
        "We don`t agree.",
        "Das gilt z.B. für sie.Dann nicht.",
    ],
)
def test_ordinary_text_holds_no_address_and_no_formula(text):
    assert found(verbatim.addresses, text) == found(verbatim.formulas, text) == []


@pytest.mark.parametrize(
    "formula",
    [
        "k ≤ 12",
        "0 < t < 1",
        "p < .05",
        "p<.05",
        "±0.2%",
        "µg/l",
        "Mg2+",
        "CO₂",
        "3 × 4",
        "¾",
        "👩‍🔬",
    ],
)
def test_a_symbol_is_found_with_what_belongs_to_it(formula):
    assert found(verbatim.formulas, f"We saw {formula} there.") == [formula]


def test_a_unit_follows_a_number():
    assert found(verbatim.units, "At 5 pm Ms Li gave 3 mL in 20ms, and m is 4 kWh.") == [
        "mL",
        "ms",
        "kWh",
    ]


def test_a_long_address_is_one_word():
    address = "https://example.net/" + "chapter/" * 20
    assert words_of(f"see {address} now") == ["see", address, "now"]


def test_a_speakers_mark_before_a_number_is_no_operator():
    assert verbatim.edges(">> 2019 was good.") == (">> ", "2019 was good.", "")
    assert verbatim.edges("> 20 came.") == ("", "> 20 came.", "")
