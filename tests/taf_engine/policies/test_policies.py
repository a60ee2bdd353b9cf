"""Each policy's schedule, worked out from its definition."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.events import Committed
from tests.support.scripted import Record, of, scripted_models, vote_on_whole_translations


def schedule(text, models=None, **options):
    """What stands committed after each word."""
    record = Record(models, **options)
    return [record.say(word).committed for word in text.split()]


def test_sentence_waits_for_the_end():
    assert schedule("we like tea.", policy="sentence") == ["", "", "WE LIKE TEA."]


def test_alignatt_holds_back_the_newest_source_tokens():
    assert schedule("we like green tea.", policy="alignatt") == [
        "",
        "WE",
        "WE LIKE",
        "WE LIKE GREEN TEA.",
    ]


@pytest.mark.parametrize("futures", [0, 1])
def test_alignatt_stands_in_for_a_vote_of_fewer_than_two(futures):
    assert schedule("we like green tea.", futures=futures) == schedule(
        "we like green tea.", policy="alignatt"
    )


@pytest.mark.parametrize(
    ("threshold", "expected"), [(0.5, "WE LIKE HOT TEA"), (0.75, "WE LIKE HOT"), (1, "WE LIKE")]
)
def test_the_papers_vote_extends_while_enough_futures_share_the_whole_prefix(threshold, expected):
    futures = [" like hot tea", " like hot tea", " like hot soup", " like iced tea"]
    assert schedule(
        "we", scripted_models(futures=lambda _: futures), policy="taf", threshold=threshold
    ) == [expected]


def test_the_anchor_holds_back_a_unanimous_word_that_nobody_said():
    models = scripted_models(futures=lambda _: [" like tea"])
    assert schedule("we", models, policy="taf") == ["WE LIKE TEA"]
    assert schedule("we", models) == ["WE"]


@pytest.mark.parametrize(("threshold", "expected"), [(0.8, "DIE"), (0.81, "")])
def test_the_anchored_vote_needs_its_threshold_of_support(threshold, expected):
    articles = {"the": "DIE", "the cat": "DIE KATZE", "the cow": "DIE KUH", "the dog": "DER HUND"}
    models = scripted_models(articles.get, lambda _: [" cat", " cat", " cow", " dog"])
    assert schedule("the", models, threshold=threshold) == [expected]


def test_the_heard_words_alone_have_a_vote_against_futures_that_agree_by_luck():
    models = scripted_models({"the": "DAS", "the cat": "DIE KATZE"}.get, lambda _: [" cat"])
    assert schedule("the", models, threshold=0.8) == ["DIE"]
    assert schedule("the", models) == [""]


def test_a_vote_to_end_never_closes_an_open_sentence():
    record = Record(scripted_models(futures=lambda _: [""]), policy="taf").say("we like")
    assert (record.committed, record.translations) == ("WE LIKE", [])


@pytest.mark.parametrize("policy", ["taf", "anchored"])
def test_half_a_word_is_never_committed(policy):
    compounds = {"house": "HAUS", "house door": "HAUSTUER", "house key": "HAUSSCHLUESSEL"}
    assert schedule(
        "house", scripted_models(compounds.get, lambda _: [" door", " key"]), policy=policy
    ) == [""]


@pytest.mark.parametrize("policy", ["taf", "anchored"])
def test_decoding_stops_where_the_vote_fails(policy):
    models = scripted_models(
        futures=lambda _: [" red and many more words", " blue and many more words"]
    )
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


@pytest.mark.parametrize("futures", [0, 4])
def test_wait_k_stays_k_words_behind(futures):
    written = schedule("a b c d end.", policy="wait-k", wait=3, futures=futures)
    assert written == ["", "", "A", "A B", "A B C D END."]


def test_wait_k_with_a_stride_writes_n_words_for_each_one_read():
    tripled = scripted_models(
        lambda source: " ".join(word + ending for word in source.split() for ending in "xyz")
    )
    written = schedule("a b c d", tripled, policy="wait-k", wait=2, stride=2, futures=0)
    assert written == ["", "ax ay", "ax ay az bx", "ax ay az bx by bz"]


ARTICLES = {"the": "DAS", "the cat": "DIE KATZE", "the cow": "DIE KUH", "the dog": "DER HUND"}


@pytest.mark.parametrize(("futures", "expected"), [(0, "DAS"), (4, "DIE")])
def test_with_futures_wait_k_writes_the_word_that_most_of_them_would(futures, expected):
    models = scripted_models(ARTICLES.get, lambda _: [" dog", " cat", " cow", " cat"])
    assert schedule("the", models, policy="wait-k", wait=1, futures=futures) == [expected]


def test_local_agreement_writes_what_two_hypotheses_in_a_row_share():
    hypotheses = {
        "a": "X",
        "a b": "P Q",
        "a b c": "P Q R",
        "a b c d": "P Q S T",
        "a b c d e": "P Q S T U",
    }
    written = schedule(
        "a b c d e", scripted_models(hypotheses.get), policy="local-agreement", futures=0
    )
    assert written == ["", "", "P Q", "P Q", "P Q S T"]


def test_local_agreement_translates_once_for_each_segment():
    models = scripted_models()
    written = schedule("a b c d e f", models, policy="local-agreement", segment=2, futures=0)
    assert written == ["", "", "", "A B", "A B", "A B C D"]
    assert models.translators["de"].sources == ["a b", "a b c d", "a b c d e f"]


def test_with_futures_local_agreement_writes_a_word_that_was_foreseen_a_step_sooner():
    models = scripted_models(futures={"we": [" like it"], "we like": [" tea"]}.get)
    assert schedule("we like", models, policy="local-agreement") == ["", "WE LIKE"]


@pytest.mark.parametrize("futures", [0, 4])
@pytest.mark.parametrize(("held", "expected"), [(2, ["", "AB", "AB CD"]), (3, ["", "", "AB"])])
def test_hold_n_keeps_back_the_last_tokens_of_what_was_heard(futures, held, expected):
    models = scripted_models(futures=lambda _: [" and more words"])  # a letter is a token
    assert (
        schedule("ab cd ef", models, policy="hold-n", held_tokens=held, futures=futures) == expected
    )


@pytest.mark.parametrize(("threshold", "expected"), [(0.3, "P Q R"), (0.6, "P Q"), (1, "P")])
def test_ralcp_extends_while_enough_beams_share_the_whole_prefix(threshold, expected):
    models = scripted_models(lambda _: ["P Q R", "P Q S", "P T U"])
    assert schedule("a", models, policy="ralcp", futures=0, beams=3, threshold=threshold) == [
        expected
    ]


@pytest.mark.parametrize(("threshold", "expected"), [(0.5, "P Q R"), (0.75, "P Q"), (1, "P")])
def test_ralcp_with_futures_votes_among_futures_times_beams(threshold, expected):
    beams = {"a x": ["P Q R", "P Q S"], "a y": ["P T U", "P Q R"]}
    models = scripted_models(beams.get, lambda _: [" x", " y"])
    assert schedule("a", models, policy="ralcp", futures=2, beams=2, threshold=threshold) == [
        expected
    ]


def test_ralcp_with_one_beam_is_the_papers_vote():
    models = scripted_models(
        futures=lambda _: [" like hot tea", " like hot tea", " like hot soup", " like iced tea"]
    )
    assert schedule("we", models, policy="ralcp", beams=1, threshold=0.75) == ["WE LIKE HOT"]


def test_a_translator_with_no_anchor_gets_a_unanimous_vote_and_no_tail():
    models = scripted_models(futures=lambda _: [" go", " go", " go", " stay"])
    models.translators["de"].anchored = False
    record = Record(models, threshold=0.5)
    record.engine.read("we", tail="never said")
    assert record.committed == "WE"
    assert schedule("a b c", models, futures=0) == ["", "A", "A B"]


def test_alignatt_stands_in_while_the_language_model_gives_nothing():
    assert schedule("we like green", scripted_models(futures=lambda _: [])) == ["", "WE", "WE LIKE"]


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "ab", "abc", "b"]), max_size=2), min_size=2, max_size=6
    ),
    st.sampled_from([0.51, 0.6, 0.75, 1.0]),
)
def test_lockstep_commits_what_whole_translations_would(futures, threshold):
    models = scripted_models(
        futures=lambda _: ["".join(" " + word for word in future) for future in futures]
    )
    record = Record(models, policy="taf", futures=len(futures), threshold=threshold).say("we")
    translations = [" ".join(["we", *future]).upper().split() for future in futures]
    assert record.committed.split() == vote_on_whole_translations(translations, threshold)
