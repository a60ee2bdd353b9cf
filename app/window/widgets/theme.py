"""The colours that widgets paint with. The style sheet has the rest."""

from PySide6.QtGui import QColor

PANEL = QColor("#11151c")
COMMITTED = QColor("#f5f7fa")
EARLIER = QColor("#aab3c2")
SOURCE = QColor("#8793a6")
FAINT = QColor("#5b6678")
PENDING = QColor("#ffc45e")
AGREED = QColor("#4fd6a5")


def shaded(colour: QColor, support: float) -> QColor:
    """Fainter with less support, but never too faint to read."""
    shade = QColor(colour)
    shade.setAlphaF(0.35 + 0.65 * support)
    return shade


def mixed(under: QColor, over: QColor, share: float) -> QColor:
    """The opaque colour that a `share` of one colour gives on top of another."""

    def mix(low: int, high: int) -> int:
        return round(low + share * (high - low))

    red = mix(under.red(), over.red())
    green = mix(under.green(), over.green())
    blue = mix(under.blue(), over.blue())
    return QColor(red, green, blue)
