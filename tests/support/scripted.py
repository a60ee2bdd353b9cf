"""Models that follow a script, so that a test can work out what the engine must do."""

import string
from collections import Counter

import numpy as np

from taf_engine.engine import Engine
from taf_engine.events import Committed, Heard, Translated
from taf_engine.options import Options
from taf_engine.protocols import UNWRITABLE, Models
from taf_engine.text.words import words_of

ALPHABET = (
    string.ascii_letters
    + string.digits
    + string.punctuation
    + "äöüß"
    + "我们喜欢茶猫好是他说二十万月，。"
    + UNWRITABLE
)


class ScriptedTranslator:
    """Writes `translate(source)` a character at a time.

    Its nth word attends to the nth source word. `translate` may give several, best first.
    """

    pieces = ("", *ALPHABET, *(" " + character for character in ALPHABET))
    end = 0
    anchored = True
    max_tokens = 10_000
    tokens_per_word = 8

    def __init__(self, translate=str.upper):
        self.translate = translate
        self.sources = []
        self.passes = 0

    def count(self, source):
        return self.tokens_per_word * len(words_of(source))

    def text(self, tokens):
        return "".join(self.pieces[token] for token in tokens)

    def knows(self, letter):
        return letter in ALPHABET

    def start(self, sources, prefix):
        self.sources += sources
        return ScriptedDecoding(self, sources, prefix)


class ScriptedDecoding:
    def __init__(self, translator, sources, prefix):
        self.translator = translator
        self.sources = sources
        self.texts = ["".join(translator.pieces[token] for token in prefix)] * len(sources)
        translator.passes += 1

    @property
    def probabilities(self):
        rows = np.full((len(self.sources), len(self.translator.pieces)), 1e-6, np.float32)
        rows[:, self.translator.end] = 1e-4
        for row, source, text in zip(rows, self.sources, self.texts, strict=True):
            for rank, piece in enumerate(self._next_pieces(source, text)):
                row[self.translator.pieces.index(piece)] += 0.1**rank
        return rows / rows.sum(axis=1, keepdims=True)

    @property
    def attention(self):
        rows = np.zeros(
            (len(self.sources), max(map(self.translator.count, self.sources))), np.float32
        )
        for row, source, text in zip(rows, self.sources, self.texts, strict=True):
            written = len(words_of(text + self._next_pieces(source, text)[0]))
            row[
                min(max(written, 1), len(words_of(source))) * self.translator.tokens_per_word - 1
            ] = 1
        return rows

    def advance(self, tokens):
        self.translator.passes += 1
        self.texts = [
            text + self.translator.pieces[token]
            for text, token in zip(self.texts, tokens, strict=True)
        ]

    def keep(self, rows):
        self.sources, self.texts = (
            [self.sources[row] for row in rows],
            [self.texts[row] for row in rows],
        )

    def _next_pieces(self, source, text):
        translations = self.translator.translate(source)
        wanted = [
            " " + each
            for each in ([translations] if isinstance(translations, str) else translations)
        ]
        rests = [each[len(text) :] for each in wanted if each.startswith(text)]
        if not rests:  # under a foreign prefix, go on from the same place in the sentence
            words, written = wanted[0].split(), text.split()
            current = words[len(written) - 1] if len(written) <= len(words) else ""
            unfinished = current[len(written[-1]) :] if current.startswith(written[-1]) else ""
            rests = [unfinished + "".join(" " + word for word in words[len(written) :])]
        return [rest[:2] if rest.startswith(" ") else rest[:1] for rest in rests]


class ScriptedLanguageModel:
    """Gives `futures(text)` in turn, as many as are asked for."""

    def __init__(self, futures=lambda _: [" red one", " blue two", " green three", " pink four"]):
        self.futures = futures
        self.guesses = {}
        self.calls = []

    def count(self, text):
        return len(text.split())

    def fork(self):
        return self

    def likeliest(self, context, text, options, check):
        check()
        return self.guesses.get(text, ("", 0.0))

    def sample(self, context, text, options, sentence, enough):
        self.calls.append((context, text))
        return (self.futures(text) * options.futures)[: options.futures]


def scripted_models(translate=str.upper, futures=None, recogniser=None):
    imagination = ScriptedLanguageModel(futures) if futures else ScriptedLanguageModel()
    return Models(
        dict.fromkeys(("de", "fr", "ro"), ScriptedTranslator(translate)),
        imagination,
        recogniser,
        ("scripted",),
    )


class ScriptedLoader:
    def __init__(self, models=None):
        self.models = models or scripted_models()

    def load(self, options, emit, speech):
        return self.models


class Record(list):
    """An engine, and the events that it has given."""

    def __init__(self, models=None, preview=0, **options):
        self.models = models or scripted_models()
        self.engine = Engine(Options(**options), self.models, self.append, preview)

    def say(self, text, last=False):
        """Read `text` a word at a time."""
        for word in words_of(text):
            self.engine.read(word)
        if last:
            self.engine.finish()
        return self

    @property
    def committed(self):
        return "".join(event.text for event in of(Committed, self))

    @property
    def translations(self):
        return [event.text for event in of(Translated, self)]


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def heard_words(events):
    return [word for event in of(Heard, events) for word in event.text.split()]


def vote_on_whole_translations(translations, threshold):
    """The paper's vote, with no lockstep and no early stop."""
    agreed = ()
    while True:
        longer = Counter(
            tuple(words[: len(agreed) + 1]) for words in translations if len(words) > len(agreed)
        )
        winners = [
            opening for opening, votes in longer.items() if votes >= threshold * len(translations)
        ]
        if not winners:
            return list(agreed)
        (agreed,) = winners
