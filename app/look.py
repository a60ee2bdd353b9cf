"""How captions look on a screen.

Sizes and places are shares of the screen, so they suit any resolution.
"""

from dataclasses import dataclass, field
from typing import Any


def _setting(default: Any, label: str, **rules: Any) -> Any:
    return field(default=default, metadata={"label": label, **rules})


@dataclass(frozen=True, kw_only=True)
class Look:
    screen: str = _setting("", "Screen", kind="screen")
    language: str = _setting("", "Language", kind="language")
    x: int = _setting(50, "From the left, %", limits=(0, 100))
    y: int = _setting(94, "From the top, %", limits=(0, 100))
    font: str = _setting("", "Font", kind="font")
    size: int = _setting(45, "Size, ‰ of the screen's height", limits=(15, 150))
    lines: int = _setting(2, "Lines", limits=(1, 8))
    columns: int = _setting(42, "Characters in a line", limits=(16, 120))
    colour: str = _setting("#ffffffff", "Text", kind="colour")
    source_colour: str = _setting("#ffffe08a", "Source and notices", kind="colour")
    backing: str = _setting("#d8000000", "Backing", kind="colour")
    background: str = _setting("#ff000000", "Caption window, or chroma key", kind="colour")
    fade_s: int = _setting(7, "Fade after silence, s", limits=(2, 600))
    source: bool = _setting(False, "Show the source too")
    pending: bool = _setting(False, "Show pending words")
