"""What holds for every policy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.engine import Engine
from taf_engine.events import Committed, Heard, Pending, SentenceEnd, Translated, Vote, Withdrawn
from taf_engine.options import POLICIES, Options
from taf_engine.protocols import Models
from tests.support.scripted import Record, heard_words, of, scripted_models

WORDS = st.lists(
    st.sampled_from(["we", "saw", "the", "cat,", "Home", "now.", "why?", "Dr.", "3.5", "-"]),
    max_size=14,
)


def swap_pairs(source):
    """A translator that revises itself: each word changes places with the next."""
    words = source.upper().split()
    return " ".join(
        word for index in range(0, len(words), 2) for word in reversed(words[index : index + 2])
    )


@given(WORDS, st.sampled_from(list(POLICIES)))
def test_committed_text_only_grows_and_each_sentence_gets_one_translation(words, policy):
    record = Record(scripted_models(swap_pairs), preview=2, policy=policy).say(
        " ".join(words), last=True
    )
    assert heard_words(record) == words
    assert not of(Withdrawn, record)
    numbers = [event.sentence for event in of(Translated, record)]
    assert (
        numbers
        == [event.sentence for event in of(SentenceEnd, record)]
        == list(range(len(numbers)))
    )
    for done in of(Translated, record):
        before = record[: record.index(done)]
        pieces = [event.text for event in of(Committed, before) if event.sentence == done.sentence]
        assert "".join(pieces) == done.text != ""
        assert all(event.sentence > done.sentence for event in of(Committed, record[len(before) :]))
    assert all(0 <= event.support <= 1 for event in of(Committed, record))


@given(WORDS, st.sampled_from(list(POLICIES)))
def test_showing_pending_words_changes_nothing_that_is_committed(words, policy):
    plain, shown = (
        Record(scripted_models(swap_pairs), size, policy=policy).say(" ".join(words))
        for size in (0, 3)
    )
    assert of(Committed, plain) == of(Committed, shown)
    assert not of(Pending, plain)


def test_pending_words_and_the_vote_show_each_futures_backing():
    models = scripted_models(futures=lambda _: [" cats", " cats", " cats", " dogs"])
    record = Record(models, preview=1).say("we like")
    assert record.committed == "WE LIKE"
    assert [(word.text, word.support) for word in of(Pending, record)[-1].words] == [(" CATS", 0.6)]
    vote = of(Vote, record)[-1]
    assert (vote.words, vote.committed) == ((" LIKE", " CATS"), 1)
    assert [(each.text, each.count, each.backing) for each in vote.futures] == [
        (" cats", 3, (1, 1)),
        (" dogs", 1, (1, 0)),
        ("", 1, (1, 0)),
    ]
    record.say("tea.")
    assert of(Pending, record)[-1].words == ()


def test_earlier_sentences_are_the_context_up_to_its_limit():
    record = Record(context_tokens=9).say("One two three. Four five six. Seven")
    assert record.models.language_model.calls[-1] == ("One two three. Four five six.", "Seven")
    record.say("eight nine ten. Eleven")
    assert record.models.language_model.calls[-1] == ("Seven eight nine ten.", "Eleven")


def test_a_withdrawn_sentence_leaves_the_context():
    record = Record().say("A secret here. Some more. Next")
    record.engine.withdraw(0)
    record.say("word")
    assert record.models.language_model.calls[-1] == ("Some more.", "Next word")


def test_futures_stop_at_a_newline_and_at_their_first_sentence_end():
    models = scripted_models(futures=lambda _: [" home. Then more", " out\nChapter two"])
    Record(models).say("go")
    assert models.translators["de"].sources == ["go home.", "go out", "go"]


def test_the_same_language_gives_plain_captions_with_no_model():
    record = Record(Models(), target="en").say("Plain words here. More", last=True)
    assert record.translations == ["Plain words here.", "More"]
    assert [event.text for event in of(Committed, record)] == [
        event.text for event in of(Heard, record)
    ]


def test_models_that_do_not_suit_the_options_are_refused():
    with pytest.raises(ValueError, match="other options"):
        Engine(Options(), Models(), print)


def test_several_languages_share_one_set_of_futures():
    record = Record(target="de,fr,en").say("we like tea.")
    assert [(event.lang, event.text) for event in of(Translated, record)] == [
        ("de", "WE LIKE TEA."),
        ("fr", "WE LIKE TEA."),
        ("en", "we like tea."),
    ]
    assert [text for _, text in record.models.language_model.calls] == ["we", "we like"]


def test_a_new_language_joins_the_open_sentence_and_the_old_one_sees_it_out():
    record = Record().say("we like")
    record.engine.configure(Options(target="fr"), record.models)
    record.say("tea. Bye.")
    assert of(Translated, record) == [
        Translated(0, "de", "WE LIKE TEA."),
        Translated(0, "fr", "WE LIKE TEA."),
        Translated(1, "fr", "BYE."),
    ]
