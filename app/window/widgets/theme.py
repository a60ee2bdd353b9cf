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
