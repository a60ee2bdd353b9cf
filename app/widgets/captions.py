"""The captions: each sentence's source in small type, and its translation in large."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QTextBlock, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from app.widgets import theme
from taf_engine.events import Committed, Event, Heard, Pending, PendingWord, Tail, Translated, Withdrawn

SOURCE_PX, TARGET_PX, SUPPORT_PX = 17, 32, 17


@dataclass
class _Sentence:
    source_block: QTextBlock
    target_block: QTextBlock
    heard: str = ""
    tail: str = ""
    committed: str = ""
    pending: tuple[PendingWord, ...] = ()
    earlier: bool = False


class Captions(QTextEdit):
    """Text goes in through a cursor, so markup in it stays text."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setObjectName("captions")
        self.setAccessibleName("Captions")
        self.setPlaceholderText("Type below, choose a microphone, or play the sample talk.")
        self.document().setDocumentMargin(26)
        self._sentences: dict[int, _Sentence] = {}
        self._open = 0
        self._tail = ""
        self._following = True
        bar = self.verticalScrollBar()
        bar.valueChanged.connect(self._note_position)
        bar.rangeChanged.connect(self._follow)

    def begin_run(self) -> None:
        """Earlier captions stay, but sentence numbers start again."""
        self._sentences.clear()
        self._open, self._tail = 0, ""

    def show_event(self, event: Event) -> None:
        match event:
            case Heard(number, text):
                self._sentence(number).heard += text
            case Committed(number, _, text):
                sentence = self._sentence(number)
                sentence.committed += text
                sentence.pending = ()
            case Pending(number, _, words):
                self._sentence(number).pending = words
            case Tail(text):
                number, self._tail = self._open, text
            case Translated(number):
                self._open = number + 1
            case Withdrawn(number):
                self._open = max(self._open, number + 1)
                self._remove(number)
                return
            case _:
                return
        for shown in dict.fromkeys((number, self._open)):
            if shown in self._sentences or self._tail:
                sentence = self._sentence(shown)
                sentence.tail = self._tail if shown == self._open else ""
                self._draw(sentence)

    def _sentence(self, number: int) -> _Sentence:
        if number not in self._sentences:
            cursor = QTextCursor(self.document())
            cursor.movePosition(QTextCursor.MoveOperation.End)
            if self.document().blockCount() > 1:
                cursor.insertBlock(_spacing(22))
            source = cursor.block()
            cursor.insertBlock(_spacing(4), _format(TARGET_PX, theme.COMMITTED))
            self._sentences[number] = _Sentence(source, cursor.block())
            if older := self._sentences.get(number - 2):
                older.earlier = True
                self._draw(older)
        return self._sentences[number]

    def _draw(self, sentence: _Sentence) -> None:
        tail = _format(SOURCE_PX, theme.FAINT)
        tail.setFontItalic(True)
        gap = " " if sentence.heard and sentence.tail else ""
        _fill(sentence.source_block, [(sentence.heard, _format(SOURCE_PX, theme.SOURCE)), (gap + sentence.tail, tail)])
        colour = theme.EARLIER if sentence.earlier else theme.COMMITTED
        pieces = [(sentence.committed, _format(TARGET_PX, colour, QFont.Weight.DemiBold))]
        for word in sentence.pending:
            shade = theme.shaded(theme.PENDING, word.support)
            text = word.text if sentence.committed or len(pieces) > 1 else word.text.lstrip()
            number = _format(SUPPORT_PX, shade)
            number.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSuperScript)
            pieces += [(text, _format(TARGET_PX, shade)), (f"\u202f{word.support:.0%}", number)]
        _fill(sentence.target_block, pieces)

    def _remove(self, number: int) -> None:
        if not (sentence := self._sentences.pop(number, None)):
            return
        # The blocks stay, hidden: deleting one would hand its neighbour's text to another block.
        for block in (sentence.source_block, sentence.target_block):
            _fill(block, [])
            block.setVisible(False)
            self.document().markContentsDirty(block.position(), block.length())

    def _note_position(self, value: int) -> None:
        self._following = value >= self.verticalScrollBar().maximum() - 4

    def _follow(self, _: int, maximum: int) -> None:
        """Keep the newest line in view, unless the reader has scrolled back."""
        if self._following:
            self.verticalScrollBar().setValue(maximum)


def _fill(block: QTextBlock, pieces: list[tuple[str, QTextCharFormat]]) -> None:
    cursor = QTextCursor(block)
    cursor.beginEditBlock()
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
    cursor.removeSelectedText()
    for text, style in pieces:
        cursor.insertText(text, style)
    cursor.endEditBlock()


def _format(pixels: int, colour: QColor, weight: QFont.Weight = QFont.Weight.Normal) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFontPointSize(pixels * 0.75)
    style.setFontWeight(weight)
    style.setForeground(colour)
    return style


def _spacing(above: int) -> QTextBlockFormat:
    block = QTextBlockFormat()
    block.setTopMargin(above)
    return block
