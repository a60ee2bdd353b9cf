"""Carrying kept text past a translator, which would inflect it, translate it or lose its letters.

The translator reads a stand-in, which it copies, and the kept text then takes that one's place.
Nothing rests on the copy: `lost` tells which stand-ins did not come through, and `replacing` gives
them others, or in the end none.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Self

from taf_engine.text import verbatim
from taf_engine.text.languages import Language
from taf_engine.translation.kept import copies
from taf_engine.translation.kept.finder import Finder, Kept

NAMES = ("Zorbax", "Kelvor", "Pavlex", "Gilvar", "Farnox", "Zentox", "Jorvex", "Tarvix")
"""Made up, and unlike real words and each other, so that one still shows with a letter changed."""
NUMBERS = ("473", "586", "739", "642", "857", "928")
"""For a quantity such as "±3%" or "½", around which a name would get the wrong words."""
CODE = "ZX{}"
"""For a language whose translators would write a name in their own script, and as a second try."""
FIRST_CODE = 17

_MARK = re.compile(r"[\s.,;:%]")
_GROUPED = re.compile(r"\d[.,]\d{3}\b")


@dataclass(frozen=True)
class StandIns:
    """Those of one sentence. What has been found stays as it is while more words come."""

    finder: Finder
    target: Language
    heard: str = ""
    kept: tuple[Kept, ...] = ()
    used: frozenset[str] = frozenset()
    """The made-up stand-ins so far, with those that were given up."""

    def hearing(self, heard: str, committed: str) -> Self:
        """With stand-ins for the new words of `heard`."""
        grown = replace(self, heard=heard)
        position = self.kept[-1].end if self.kept else 0
        for kept in self.finder.find(heard, position, committed, self.used):
            if self._can_stand_for_itself(kept):
                kept = replace(kept, stand_in=kept.shown)
            elif not kept.stand_in:
                kept = replace(kept, stand_in=grown._fresh(kept))
                grown = replace(grown, used=grown.used | {kept.stand_in})
            grown = replace(grown, kept=(*grown.kept, kept))
        return grown

    def source(self) -> str:
        """What the translator is to read."""
        text = self.finder.casing.sentence_case(self.heard)
        for kept in reversed(self.kept):
            before, after = text[: kept.start], text[kept.end :]
            if kept.stand_in in self.used:  # which must not run into a word: "thanks🙂"
                before += " " if copies.WORD.match(before[-1:]) else ""
                after = (" " if copies.WORD.match(after) else "") + after
            if kept.stand_in:
                text = before + kept.stand_in + after
        return text

    def alone(self) -> str | None:
        """The whole translation, if no word is left to translate. A translator would invent one."""
        text = rest = self.heard
        for kept in reversed(self.kept):
            if kept.kind != "name":
                text = text[: kept.start] + kept.shown + text[kept.end :]
                rest = rest[: kept.start] + rest[kept.end :]
        if any(map(str.isalpha, rest)):
            return None
        is_a_measure = rest != self.heard and _GROUPED.search(rest)  # "2,500 km" is 2.5 in German
        return None if is_a_measure else text

    def lost(self, translation: str) -> list[Kept]:
        """Those whose stand-in should be in the translation, and is not."""
        due = [kept for kept in self.kept if kept.stand_in and kept.kind != "name"]
        if not due:
            return []
        found = {part for word in copies.WORD.findall(translation) for part in self._parts(word)}
        seen: Counter[str] = Counter()
        lost = []
        for kept in due:
            seen[kept.stand_in] += 1
            if kept not in found and seen[kept.stand_in] > copies.times(kept.stand_in, translation):
                lost.append(kept)
        return lost

    def replacing(self, lost: Sequence[Kept], give_up: bool) -> Self:
        """With another kind of stand-in for each of these, or with none."""
        changed = self
        for old in lost:
            new = replace(old, stand_in="" if give_up else changed._fresh(old))
            kept = tuple(new if each == old else each for each in changed.kept)
            changed = replace(changed, kept=kept, used=(changed.used | {new.stand_in}) - {""})
        return changed

    def reveal(self, text: str) -> str:
        """A piece of the translation, with the kept text in place of each stand-in."""
        names = [kept for kept in self.kept if kept.kind == "name"]

        def shown(part: str | Kept) -> str:
            return (
                part.shown if isinstance(part, Kept) else copies.respelled(part, names, self.heard)
            )

        return copies.WORD.sub(lambda word: "-".join(map(shown, self._parts(word[0]))), text)

    def _can_stand_for_itself(self, kept: Kept) -> bool:
        """A translator mostly copies "km" or "C++", and knows better what to write around them.

        One with a mark in it might be committed in halves.
        """
        is_one_word = kept.kind == "symbol" and not _MARK.search(kept.shown)
        is_taken = any(stand_in in kept.shown for stand_in in self.used)
        return is_one_word and not is_taken and all(map(self.finder.knows, kept.shown))

    def _fresh(self, kept: Kept) -> str:
        """A stand-in that nobody said, that is not used, and that is unlike the one it has."""
        preferred: tuple[str, ...] = NAMES
        if kept.kind == "symbol" and verbatim.is_a_quantity(kept.shown) and not kept.stand_in:
            preferred = NUMBERS
        elif kept.stand_in in NAMES or (self.target.scripts and kept.stand_in not in self.used):
            preferred = ()
        candidates = chain(preferred, map(CODE.format, count(FIRST_CODE)))
        said = self.heard.lower()
        return next(each for each in candidates if not (each in self.used or each.lower() in said))

    def _parts(self, word: str) -> Iterator[str | Kept]:
        made_up = [kept for kept in self.kept if kept.stand_in in self.used]
        return copies.parts(word, made_up, self.heard)
