"""Text that is fit to read: no hesitations, and numbers as a captioner writes them."""

import itertools

import pytest

from taf_engine.events import TimedWord
from taf_engine.speech.wording import Wording
from taf_engine.text.languages import LANGUAGES

UNCHANGED = [
    "one of the two things",
    "hundreds of tasks, tens of millions",
    "a hundred and five people and a million dollars",
    "one two three",
    "two and a half million",
    "we meet at ten thirty",
    "780 billion tokens in 2022, or 3.5 at 1:30",
    "the ER at UM",
]


def written(text, lang="en", at_a_time=1):
    wording = Wording(LANGUAGES[lang])
    words = [TimedWord(word, n, n + 1) for n, word in enumerate(text.split())]
    result = []
    for batch in itertools.batched(words, at_a_time, strict=False):
        result += wording.take(batch, last=False)
    result += wording.take([], last=True)
    assert all(first.end <= second.start for first, second in itertools.pairwise(result))
    return " ".join(word.text for word in result).replace(" .", ".")


@pytest.mark.parametrize("at_a_time", [1, 3, 100])
@pytest.mark.parametrize(
    ("lang", "said", "expected"),
    [
        ("en", "we made four point two billion dollars.", "we made $4.2 billion."),
        ("en", "up 4.2 billion dollars or 5 percent", "up $4.2 billion or 5%"),
        ("en", "since twenty seventeen, twelve percent more", "since 2017, 12% more"),
        ("en", "in thirteen seventy eight and nineteen oh five", "in 1378 and 1905"),
        ("en", "between ten and twenty percent", "between 10 and 20%"),
        ("en", "two million three hundred thousand euros", "€2,300,000"),
        ("en", "we had two million twenty years ago", "we had 2 million 20 years ago"),
        ("en", "two billion five hundred million", "2,500,000,000"),
        ("en", "three million and twenty of them", "3 million and 20 of them"),
        ("en", "two thousand and seventeen", "2017"),
        ("en", "a five hundred forty billion parameter model", "a 540 billion parameter model"),
        ("en", "thirty-five thousand people", "35,000 people"),
        ("en", "twenty, five", "20, five"),
        ("en", "Um, so we, uh, did it, um", "So we, did it,"),
        ("en", "we did it um. Then we left", "we did it. Then we left"),
        ("en", "it is over. then we left", "it is over. Then we left"),
        ("en", "fruit, e.g. apples", "fruit, e.g. apples"),
        ("de", "äh um vier Komma zwei Milliarden Euro", "um 4,2 Milliarden Euro"),
        ("de", "ein Mann und dreiundzwanzig Frauen", "ein Mann und 23 Frauen"),
        ("fr", "euh un homme de quatre-vingt-dix ans", "un homme de 90 ans"),
        ("es", "treinta y dos personas y un perro", "32 personas y un perro"),
        ("ja", "二 十", "二 十"),
        *(("en", text, text) for text in UNCHANGED),
    ],
)
def test_it_is_written_the_same_however_it_arrives(lang, said, expected, at_a_time):
    assert written(said, lang, at_a_time) == expected


def test_only_the_opening_of_a_number_waits():
    wording = Wording(LANGUAGES["en"])
    words = [TimedWord(word, 0, 0) for word in ["you", "and", "twenty", "and"]]
    assert wording.take(words[:2], last=False) == words[:2]
    assert wording.take(words[2:], last=False) == []
