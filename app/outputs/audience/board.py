"""What the audience may read.

It is kept so that a viewer can ask for whatever has changed since it last looked.
"""

import secrets
import threading
from collections import OrderedDict, defaultdict
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from taf_engine.events import (
    Announcement,
    Blank,
    Committed,
    Event,
    Heard,
    Ready,
    SentenceEnd,
    Translated,
    Withdrawn,
)
from taf_engine.text.languages import LANGUAGES

HISTORY = 2000
"""Sentences kept in each language: some three hours of talk."""


@dataclass(frozen=True)
class _Entry:
    version: int
    text: str
    done: bool


class Board:
    """A change carries a sentence's whole text, so a viewer that gets one twice doubles nothing."""

    def __init__(self) -> None:
        self.epoch = secrets.token_hex(4)
        """Tells this process's sentence numbers from an earlier one's."""
        self.version = 1
        self._lock = threading.Lock()
        self._entries: dict[str, OrderedDict[int, _Entry]] = defaultdict(OrderedDict)
        self._languages: tuple[str, ...] = ()
        self._source = ""
        """The spoken language, unless it is also a target."""
        self._notice = ""
        self._blank = False

    def take(self, event: Event, serving: bool = True) -> bool:
        """Returns whether anything changed. What is said while the page is off never reaches it."""
        with self._lock:
            match event:
                case Ready(source=source, targets=targets):
                    self._source = source if source in LANGUAGES and source not in targets else ""
                    self._languages = (*targets, self._source) if self._source else targets
                case Heard(sentence, text) if serving and self._source:
                    self._add(self._source, sentence, text)
                case Committed(sentence, lang, text) if serving:
                    self._add(lang, sentence, text)
                case SentenceEnd(sentence) if sentence in self._entries[self._source]:
                    self._add(self._source, sentence, "", done=True)
                case Translated(sentence, lang) if sentence in self._entries[lang]:
                    self._add(lang, sentence, "", done=True)
                case Withdrawn(sentence):
                    # Even a sentence that has left the history may still stand on a phone.
                    for lang in self._entries:
                        self._put(lang, sentence, "", done=True)
                case Announcement(text):
                    self._notice = text
                case Blank(on):
                    self._blank = on
                case _:
                    return False
            self.version += 1
            return True

    def offered(self, wanted: str) -> str:
        """The `wanted` language if there are captions in it, or else the first."""
        languages = self._languages
        return wanted if wanted in languages else next(iter(languages), "")

    def changes(self, lang: str, since: int) -> dict[str, Any]:
        with self._lock:
            newest_first = reversed(self._entries[lang].items())
            fresh = takewhile(lambda item: item[1].version > since, newest_first)
            return {
                "epoch": self.epoch,
                "version": self.version,
                "lang": lang,
                "rtl": lang in LANGUAGES and LANGUAGES[lang].right_to_left,
                "languages": self._languages,
                "notice": self._notice,
                "blank": self._blank,
                "sentences": sorted((number, entry.text, entry.done) for number, entry in fresh),
            }

    def _add(self, lang: str, sentence: int, text: str, done: bool = False) -> None:
        before = self._entries[lang].get(sentence)
        self._put(lang, sentence, before.text + text if before else text.lstrip(), done)

    def _put(self, lang: str, sentence: int, text: str, done: bool) -> None:
        entries = self._entries[lang]
        entries[sentence] = _Entry(self.version + 1, text, done)
        entries.move_to_end(sentence)
        if len(entries) > HISTORY:
            entries.popitem(last=False)
