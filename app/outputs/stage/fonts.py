"""Fonts by language. Chinese and Japanese share code points, but draw many of them differently."""

REGIONAL = {
    "zh": (
        "Noto Sans CJK SC",
        "Noto Sans SC",
        "Source Han Sans SC",
        "PingFang SC",
        "Microsoft YaHei",
    ),
    "ja": (
        "Noto Sans CJK JP",
        "Noto Sans JP",
        "Source Han Sans JP",
        "Hiragino Sans",
        "Yu Gothic",
        "Meiryo",
    ),
}


def families(lang: str, chosen: str = "") -> list[str]:
    """Left to itself, Qt falls back by the system's locale, whatever the language of the text."""
    return [*([chosen] if chosen else ["Inter", "Segoe UI", "Noto Sans"]), *REGIONAL.get(lang, ())]
