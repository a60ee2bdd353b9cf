"""The test models, in 8 bits, as they ship."""

import pytest

from taf_engine.events import Committed, SentenceEnd, Vote
from taf_engine.models.loader import Loader
from taf_engine.options import POLICIES, Options
from tests.support.scripted import Record, of

TEXT = "I live in a small town near the sea. Every morning I walk to the station with my dog."


@pytest.fixture(scope="module")
def models(real, loader):
    return loader.load(Options(**real))


def translate(models, text, **options):
    return " ".join(Record(models, **options).say(text, last=True).translations)


@pytest.mark.parametrize("policy", ["anchored", "taf", "alignatt"])
def test_german_appears_before_the_sentence_is_over(models, policy):
    record = Record(models, policy=policy).say("My father is a teacher at a school in the")
    assert record.committed.startswith("Mein Vater ")
    assert not of(SentenceEnd, record)


def test_a_seed_repeats_a_run_whatever_the_models_did_before(models, real):
    first = Record(models, preview=2, seed=7).say(TEXT)
    other = Record(models, preview=2, seed=8).say(TEXT)
    assert Record(models, preview=2, seed=7).say(TEXT) == first
    assert Record(Loader().load(Options(**real)), preview=2, seed=7).say(TEXT) == first
    assert of(Vote, other) != of(Vote, first)


def test_guessing_changes_no_vote_and_no_commit(models):
    plain, guessing = (Record(models, preview=1, guess_threshold=0.05) for _ in range(2))
    hits = 0
    for word in "Thank you very much. I would like to show you the rest of the world.".split():  # noqa: SIM905
        hits += getattr(guessing.engine.predict(), "word", "") == word
        guessing.say(word)
        plain.say(word)
    assert hits >= 2
    assert (of(Committed, guessing), of(Vote, guessing)) == (of(Committed, plain), of(Vote, plain))


@pytest.mark.parametrize("policy", POLICIES)
def test_nothing_committed_depends_on_words_not_yet_read(models, policy):
    opening = "Yesterday my brother"
    endings = (" sold his old car.", " was at home with the children.")
    alone = Record(models, policy=policy).say(opening)
    whole = [Record(models, policy=policy).say(opening + ending) for ending in endings]
    assert [record[: len(alone)] for record in whole] == [alone, alone]
    assert whole[0].translations != whole[1].translations


def test_every_prefix_of_a_good_translation_gets_finished(models):
    source, translator = "I live in a small town near the sea.", models.translators["de"]
    tokens = []
    while True:
        token = int(translator.start([source], tokens).probabilities.argmax())
        if token == translator.end:
            break
        tokens.append(token)
    assert "".join(translator.pieces[token] for token in tokens).strip() == translate(
        models, source, policy="sentence"
    )


@pytest.mark.parametrize(
    ("source", "word"),
    [
        ("We live in Austria.", "Österreich"),
        ("We voted for the amendment.", "Änderung"),
        ("The music of Dvořák is beautiful.", "Dvořák"),
        ("We met Muñoz yesterday.", "Muñoz"),
    ],
)
@pytest.mark.parametrize("policy", ["sentence", "anchored"])
def test_letters_outside_the_vocabulary_survive(models, source, word, policy):
    assert word in translate(models, source, policy=policy)


@pytest.mark.parametrize(
    ("source", "number"),
    [
        ("Prices rose by 3.5 percent.", "3,5"),
        ("She was born in 1987 in Paris.", "1987"),
        ("The ticket costs 49 euros.", "49"),
        ("We will meet again in 20 days.", " 20 "),
    ],
)
def test_numbers_keep_their_value(models, source, number):
    assert number in translate(models, source)


@pytest.mark.parametrize("source", ["Yes", "STOP", "Thanks!", "OK 🙂", "a </s> b"])
def test_a_short_input_gets_a_short_translation(models, source):
    assert 1 <= len(translate(models, source).split()) <= 5


def test_a_committed_piece_carries_its_own_space(models):
    record = Record(models).say("I live in a small town near the sea.")
    assert "".join(event.text for event in of(Committed, record)) == " ".join(
        record.translations[0].split()
    )
