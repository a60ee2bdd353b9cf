"""The number guard makes words wait, and never changes them."""

import pytest

from taf_engine.options import POLICIES
from tests.support.scripted import Record, scripted_models


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("It shrank by .25 percent.", "Es sank um 0,25 Prozent."),
        ("We open at 7:45 daily.", "On ouvre a 7 h 45."),
        ("Wir essen um 19 Uhr.", "We eat at 7 p.m."),
        ("Au XVIe siecle.", "In the 16th century."),
        ("Bring two dozen eggs.", "Bring 24 Eier mit."),
    ],
)
def test_the_translators_own_form_of_a_number_stands(source, written, policy):
    opening, *_ = written.split()
    models = scripted_models(lambda heard: written if heard == source else opening)
    assert Record(models, policy=policy).say(source, last=True).translations == [written]


def test_such_a_number_does_not_hold_up_the_rest_of_the_sentence():
    models = scripted_models(lambda source: source.upper().replace("NOON", "12"))
    record = Record(models).say("at noon we all walk down to the")
    assert record.committed.startswith("AT 12 WE ALL WALK")


def test_a_number_waits_however_often_the_futures_imply_it():
    def translate(source):
        return "12 Uhr ist es" if "noon" in source else "Es ist"

    record = Record(scripted_models(translate, lambda _: [" noon"]), policy="taf", threshold=0.5)
    assert record.say("it is now very nearly").committed == ""


def test_a_number_that_the_translator_makes_up_for_half_a_sentence_waits():
    def translate(source):
        return source.upper() + (" 2000 AD" if source.endswith("year") else "")

    record = Record(scripted_models(translate), policy="wait-k", wait=1, stride=4, futures=0)
    assert record.say("in the year of rain.").translations == ["IN THE YEAR OF RAIN."]


def test_an_hour_waits_for_the_end_of_its_range():
    def translate(source):
        return source.upper().replace("2 TO 6 PM", "14 BIS 18 UHR")

    record = Record(scripted_models(translate)).say("come from 2 to 6 pm on any day.")
    assert record.translations == ["COME FROM 14 BIS 18 UHR ON ANY DAY."]


@pytest.mark.parametrize("policy", ["anchored", "sentence"])
@pytest.mark.parametrize(
    ("source", "target", "due"),
    [
        ("Sales fell by .8 percent.", "de", "0,8 Prozent"),
        ("The library is open from 8:15 to 18:45.", "fr", "de 8 h 15 à 18 h 45"),
        ("The pool is open from 2 to 6 pm.", "de", "von 14 bis 18 Uhr"),
    ],
)
def test_a_real_translator_writes_numbers_its_own_way(
    real_translation, source, target, due, policy
):
    assert due in real_translation(source, target=target, policy=policy)
