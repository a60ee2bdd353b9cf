"""The panel that shows the imagined futures, and how each of them voted."""

from html import escape

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTextBrowser

from app.window.widgets import theme
from taf_engine.events import Event, Heard, Lag, Ready, Vote, Voter, Withdrawn
from taf_engine.text.words import joined, words_of

MOST_WORDS = 4
_HEADING = (
    f'<p style="color:{theme.SOURCE.name()}; font-size:12px; font-weight:600">'
    "FUTURES AND THEIR VOTES</p>"
)
_LEGEND = (
    f'<p style="color:{theme.SOURCE.name()}; font-size:12px; margin-top:18px">'
    f'<span style="color:{theme.AGREED.name()}">■</span> committed &nbsp; '
    f'<span style="color:{theme.PENDING.name()}">■</span> pending<br>'
    "A language model imagines how the sentence may go on. "
    "Each future backs the next words of the translation, or does not.</p>"
)


class FuturesPanel(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("futures")
        self.setAccessibleName("Futures and their votes")
        self.document().setDocumentMargin(18)
        self._last_word = self._language = ""
        self.clear()

    def clear(self) -> None:
        self.setHtml(_HEADING + _LEGEND)

    def show_event(self, event: Event) -> None:
        match event:
            case Heard(text=text):
                self._last_word = joined(words_of(text)[-1:])
            case Withdrawn() | Lag(shed="no futures"):
                self.clear()
            case Ready(source=source, targets=targets):
                self._language = next((code for code in targets if code != source), "")
            case Vote(lang=lang) if lang == self._language:
                futures = sorted(event.futures, key=lambda future: -future.count)
                ballots = "".join(self._ballot(future, event) for future in futures)
                self.setHtml(_HEADING + ballots + _LEGEND)

    def _ballot(self, future: Voter, vote: Vote) -> str:
        """One future, and how far it backed each word."""
        times = ""
        if future.count > 1:
            times = f' <span style="color:{theme.SOURCE.name()}">×{future.count}</span>'
        cells = [
            _cell(word, backing, theme.AGREED if index < vote.committed else theme.PENDING)
            for index, (word, backing) in enumerate(zip(vote.words, future.backing, strict=False))
        ]
        row = "".join(cells[-MOST_WORDS:])
        return (
            '<p style="font-size:16px; margin-top:16px; margin-bottom:2px">'
            f'<span style="color:{theme.FAINT.name()}">… {escape(self._last_word)}</span>'
            f"<i>{escape(future.text) or ' (nothing more)'}</i>{times}</p>"
            f'<table cellspacing="3" cellpadding="5"><tr>{row}</tr></table>'
        )


def _cell(word: str, backing: float, colour: QColor) -> str:
    # Qt paints a cell's colour under its text a second time, so it must be opaque.
    fill = theme.mixed(theme.PANEL, colour, 0.04 + 0.22 * backing)
    ink = theme.shaded(colour, backing).name(QColor.NameFormat.HexArgb)
    return (
        f'<td align="center" bgcolor="{fill.name()}" style="color:{ink}">'
        f'{escape(word)}<br><span style="font-size:11px">{backing:.0%}</span></td>'
    )
