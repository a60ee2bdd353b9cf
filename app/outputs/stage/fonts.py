"""Fonts by language."""

from taf_engine.text.languages import LANGUAGES


def regional(lang: str) -> tuple[str, ...]:
    return LANGUAGES[lang].fonts if lang in LANGUAGES else ()


def families(lang: str, chosen: str = "") -> list[str]:
    """Left to itself, Qt falls back by the system's locale, whatever the language of the text."""
    first = [chosen] if chosen else ["Inter", "Segoe UI", "Noto Sans"]
    return [*first, *regional(lang)]
