import pytest

from taf_engine.text import numbers


@pytest.mark.parametrize(
    ("source", "language", "faithful", "changed"),
    [
        ("It fell by .25 points", "en", "um 0,25 Punkte", "um 0,52 Punkte"),
        ("في عام ١٩٨٤", "ar", "in 1984", "in 1948"),
        ("It weighs 2.5 tons", "en", "٢٫٥ طن", "٣٫٥ طن"),
    ],
)
def test_a_number_is_read_in_any_form(source, language, faithful, changed):
    said = numbers.said_in(source, language)
    assert (numbers.all_said(faithful, said), numbers.all_said(changed, said)) == (True, False)
