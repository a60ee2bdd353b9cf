"""Each policy's schedule, worked out from its definition."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import Record, of, scripted_models, vote_on_whole_translations

from taf_engine.events import Committed


def schedule(text, models=None, **options):
    """What stands committed after each word."""
    record = Record(models, **options)
    return [record.say(word).committed for word in text.split()]


def test_sentence_waits_for_the_end():
    assert schedule("we like tea.", policy="sentence") == ["", "", "WE LIKE TEA."]


def test_alignatt_holds_back_the_newest_source_tokens():
    assert schedule("we like green tea.", policy="alignatt") == ["", "WE", "WE LIKE", "WE LIKE GREEN TEA."]


@pytest.mark.parametrize("futures", [0, 1])
def test_alignatt_stands_in_for_a_vote_of_fewer_than_two(futures):
    assert schedule("we like green tea.", futures=futures) == schedule("we like green tea.", policy="alignatt")


@pytest.mark.parametrize(("threshold", "expected"), [(0.5, "WE LIKE HOT TEA"), (0.75, "WE LIKE HOT"), (1, "WE LIKE")])
def test_the_papers_vote_extends_while_enough_futures_share_the_whole_prefix(threshold, expected):
    futures = [" like hot tea", " like hot tea", " like hot soup", " like iced tea"]
    assert schedule("we", scripted_models(futures=lambda _: futures), policy="taf", threshold=threshold) == [expected]


def test_the_anchor_holds_back_a_unanimous_word_that_nobody_said():
    models = scripted_models(futures=lambda _: [" like tea"])
    assert schedule("we", models, policy="taf") == ["WE LIKE TEA"]
    assert schedule("we", models) == ["WE"]


@pytest.mark.parametrize(("threshold", "expected"), [(0.75, "DIE"), (0.8, "")])
def test_the_anchored_vote_needs_its_threshold_of_support(threshold, expected):
    articles = {"the cat": "DIE KATZE", "the cow": "DIE KUH", "the dog": "DER HUND"}
    models = scripted_models(articles.get, lambda _: [" cat", " cat", " cow", " dog"])
    assert schedule("the", models, threshold=threshold) == [expected]


def test_a_vote_to_end_never_closes_an_open_sentence():
    record = Record(scripted_models(futures=lambda _: [""]), policy="taf").say("we like")
    assert (record.committed, record.translations) == ("WE LIKE", [])


@pytest.mark.parametrize("policy", ["taf", "anchored"])
def test_half_a_word_is_never_committed(policy):
    compounds = {"house door": "HAUSTUER", "house key": "HAUSSCHLUESSEL"}
    assert schedule("house", scripted_models(compounds.get, lambda _: [" door", " key"]), policy=policy) == [""]


@pytest.mark.parametrize("policy", ["taf", "anchored"])
def test_decoding_stops_where_the_vote_fails(policy):
    models = scripted_models(futures=lambda _: [" red and many more words", " blue and many more words"])
    assert schedule("we", models, policy=policy) == ["WE"]
    assert models.translators["de"].passes == len("WE") + 1


def test_a_committed_word_is_never_lengthened():
    def translate(source):
        return (
            ["HAUSTUER OFFEN", "HAUS TUER OFFEN"]
            if source.startswith("house door")
            else source.upper().replace("HOUSE", "HAUS")
        )

    record = Record(scripted_models(translate)).say("house door open.")
    assert [event.text for event in of(Committed, record)][:2] == ["HAUS", " TUER"]


@given(
    st.lists(st.lists(st.sampled_from(["a", "ab", "abc", "b"]), max_size=2), min_size=2, max_size=6),
    st.sampled_from([0.51, 0.6, 0.75, 1.0]),
)
def test_lockstep_commits_what_whole_translations_would(futures, threshold):
    models = scripted_models(futures=lambda _: ["".join(" " + word for word in future) for future in futures])
    record = Record(models, policy="taf", futures=len(futures), threshold=threshold).say("we")
    translations = [" ".join(["we", *future]).upper().split() for future in futures]
    assert record.committed.split() == vote_on_whole_translations(translations, threshold)
