"""Chinese and Japanese in the engine and the scores."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taf_engine.evaluation.metrics import scores
from taf_engine.evaluation.run import simulate
from taf_engine.evaluation.testset import Example
from taf_engine.events import Committed, Heard, Withdrawn
from taf_engine.live.inputs.draft import Draft
from taf_engine.options import POLICIES, Options
from taf_engine.protocols import Models
from taf_engine.text import sentences
from taf_engine.text.glossary import Glossary
from taf_engine.text.languages import language
from taf_engine.text.words import joined, words_of
from taf_engine.translation.guards import NumberGuard
from tests.support.scripted import Record, ScriptedDecoding, ScriptedTranslator, of, scripted_models

TO_CHINESE = {"we": "我们", "like": "喜欢", "tea.": "茶。", "Zorbax": "Zorbax"}
TO_ENGLISH = {"我": "I", "们": "all", "喜": "do", "欢": "like", "茶。": "tea."}


def word_by_word(lexicon, target, **more):
    models = scripted_models(
        lambda source: joined(lexicon.get(word, word) for word in words_of(source)),
        lambda _: ["猫", "好", "是", "他"],
    )
    return Models({target: models.translators["de"]}, models.language_model, **more)


@given(st.text("我はい。、「」“”ab1.5 \u3000", max_size=20))
def test_splitting_into_words_loses_nothing_but_spaces(text):
    assert "".join(joined(words_of(text)).split()) == "".join(text.split())


def test_a_character_is_a_word_and_keeps_its_punctuation():
    assert words_of("用 GPT-4 说：“好。”") == ["用", "GPT-4", "说：", "“好。”"]
    assert joined(["用", "GPT-4", "Turbo", "说"]) == "用GPT-4 Turbo说"


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("zh", "你好。|真的吗？|有3.5个"),
        ("zh", "他说：“好！”|我们走.|"),
        ("ja", "「はい。」と言った。|「いいえ。」|次"),
        ("zh", "一二三四五六七八九十" * 8 + "，|好"),
    ],
)
def test_sentence_ends(code, marked):
    ended, rest = sentences.split(words_of(marked.replace("|", "")), language(code))
    assert list(map(joined, (*ended, rest))) == marked.split("|")


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_translates_in_both_directions(policy):
    options = {
        "policy": policy,
        "wait": 2,
        "beams": 1,
        "futures": 4 if policy in ("anchored", "taf") else 0,
    }
    chinese = Record(word_by_word(TO_CHINESE, "zh"), target="zh", **options).say(
        "we like we like tea."
    )
    english = Record(word_by_word(TO_ENGLISH, "en"), source="zh", target="en", **options).say(
        "我们喜欢茶。"
    )
    assert (chinese.translations, english.translations) == (
        ["我们喜欢我们喜欢茶。"],
        ["I all do like tea."],
    )
    assert "".join(event.text for event in of(Heard, english)) == "我们喜欢茶。"
    for record in (chinese, english):
        assert (len(of(Committed, record)) > 1) == (policy != "sentence")


def test_a_spaced_language_keeps_its_spaces_around_such_characters():
    text = "The sign 茶 means tea, and 東京 (首都) is Tokyo."
    assert Record(Models(), target="en").say(text).translations == [text]


def test_a_token_that_joins_a_heard_character_to_an_imagined_one_is_not_heard(monkeypatch):
    models = word_by_word(TO_ENGLISH, "en")
    models.language_model.futures = lambda _: ["欢"]
    assert Record(models, source="zh", target="en").say("我喜").committed == "I do"
    translator = models.translators["en"]
    count, plain = translator.count, ScriptedTranslator(translator.translate)
    monkeypatch.setattr(translator, "count", lambda text: count(text.replace("喜欢", "喜")))
    monkeypatch.setattr(translator, "start", lambda *both: ScriptedDecoding(plain, *both))
    assert Record(models, source="zh", target="en").say("我喜").committed == "I"


def test_the_vote_is_on_characters():
    translations = {"we a": "我们好", "we b": "我们是"}
    models = scripted_models(translations.get, lambda _: [" a", " b"])
    record = Record(
        Models({"zh": models.translators["de"]}, models.language_model), target="zh", policy="taf"
    )
    assert [event.text for event in of(Committed, record.say("we"))] == ["我", "们"]


def test_a_term_is_found_and_written_with_no_spaces_around_it():
    glossary = Glossary([{"en": "Kitty", "zh": "凯蒂"}])
    chinese = Record(word_by_word(TO_CHINESE, "zh", glossary=glossary), target="zh").say(
        "we like Kitty tea."
    )
    english = Record(
        word_by_word(TO_ENGLISH, "en", glossary=glossary), source="zh", target="en"
    ).say("我欢凯蒂茶。")
    assert (chinese.translations, english.translations) == (
        ["我们喜欢凯蒂茶。"],
        ["I like Kitty tea."],
    )


def test_a_name_is_spelled_back_among_chinese_characters():
    chinese = Record(word_by_word(TO_CHINESE, "zh"), target="zh").say("we like Dvořák tea.")
    english = Record(word_by_word(TO_ENGLISH, "en"), source="zh", target="en", policy="sentence")
    assert chinese.translations == ["我们喜欢Dvořák茶。"]
    assert english.say("鑫欢Dvořák茶。").translations == ["Xin like Dvořák tea."]


@pytest.mark.parametrize(
    ("source", "target", "heard", "allowed", "refused"),
    [
        ("en", "zh", "20 million in September", "9月有2000万", "9月有3000万"),
        ("zh", "en", "3.5万人", "35,000 people", "36,000 people"),
        ("zh", "en", "二〇一九年有两万三千五百人", "23,500 in 2019", "23,500 in 2018"),
        ("ja", "en", "２５人と百二十五点五", "25 and 125.5", "26"),
        ("en", "zh", "black is 000000", "黑是000000", "黑是37"),
        ("en", "vi", "in September", "tháng 9", "ngày 19"),
    ],
)
def test_numbers_may_change_their_form_but_not_their_digits(
    source, target, heard, allowed, refused
):
    guard = NumberGuard(heard, Options(source=source, target=target))
    assert (guard.doubts(allowed), guard.doubts(refused)) == (False, True)


def test_typing_punctuation_after_a_character_withdraws_nothing():
    record = Record(Models(), source="zh", target="zh")
    draft, text = Draft(record.engine), "我们，好。他说\n"
    for end in range(len(text) + 1):
        draft.update(text[:end])
    assert (record.translations, of(Withdrawn, record)) == (["我们，好。", "他说"], [])


def test_lag_is_counted_in_characters_on_either_side():
    options = Options(target="zh", policy="wait-k", wait=1, stride=2, futures=0)
    (chinese,) = simulate(
        [Example("", ("we", "like", "tea."), "我们喜欢茶。")],
        options,
        word_by_word(TO_CHINESE, "zh"),
    )
    assert chinese.delays == (1, 1, 2, 2, 3, 3)
    assert scores([chinese], "zh")["bleu"] == scores([chinese], "ja")["bleu"] == 100
    options = Options(source="zh", target="en", policy="sentence")
    (english,) = simulate(
        [Example("", tuple(words_of("我欢茶。")), "x")], options, word_by_word(TO_ENGLISH, "en")
    )
    assert (english.source, english.source_length, english.delays) == ("我欢茶。", 4, (4, 4, 4))
