"""The captions: each sentence's source in small type, and its translation in large."""

from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFont,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from app.outputs.stage import fonts
from app.window.widgets import theme
from taf_engine.events import (
    Committed,
    Event,
    Heard,
    Pending,
    PendingWord,
    Ready,
    Tail,
    Translated,
    Withdrawn,
)
from taf_engine.text.words import gap

SOURCE_PX, TARGET_PX, SUPPORT_PX = 17, 32, 17

type Pieces = list[tuple[str, QTextCharFormat]]


@dataclass
class _Sentence:
    source_block: QTextBlock
    target_block: QTextBlock
    heard: str = ""
    tail: str = ""
    committed: dict[str, str] = field(default_factory=dict)
    pending: dict[str, tuple[PendingWord, ...]] = field(default_factory=dict)
    earlier: bool = False


class Captions(QTextEdit):
    """Text goes in through a cursor, so markup in it stays text."""

    withdrawal_asked = Signal(int)

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setObjectName("captions")
        self.setAccessibleName("Captions")
        self.setPlaceholderText(
            "Type below, choose a microphone, drop a file here, or play the sample talk."
        )
        self.document().setDocumentMargin(26)
        self._sentences: dict[int, _Sentence] = {}
        self._open = 0
        self._tail = self._source = ""
        self._following = True
        bar = self.verticalScrollBar()
        bar.valueChanged.connect(self._note_position)
        bar.rangeChanged.connect(self._follow)

    def clear(self) -> None:
        super().clear()
        self._sentences.clear()
        self._open = 0
        self._tail = ""
        self._following = True

    def withdraw_last(self) -> None:
        for number, sentence in reversed(self._sentences.items()):
            if sentence.heard:
                self.withdrawal_asked.emit(number)
                return

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self.createStandardContextMenu()
        block = self.cursorForPosition(event.pos()).block()
        for number, sentence in self._sentences.items():
            if block in (sentence.source_block, sentence.target_block):
                withdraw = partial(self.withdrawal_asked.emit, number)
                menu.addAction("Withdraw this sentence", withdraw)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def show_event(self, event: Event) -> None:
        match event:
            case Heard(number, text):
                self._sentence(number).heard += text
                self._open = max(self._open, number)
            case Committed(number, lang, text):
                sentence = self._sentence(number)
                sentence.committed[lang] = sentence.committed.get(lang, "") + text
                sentence.pending[lang] = ()
            case Pending(number, lang, words):
                self._sentence(number).pending[lang] = words
            case Tail(text):
                number = self._open
                self._tail = text
            case Translated(number):
                self._open = number + 1
            case Withdrawn(number):
                self._open = max(self._open, number + 1)
                self._remove(number)
                return
            case Ready(source=source):
                self._source = source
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
            older = self._sentences.get(number - 2)
            if older:
                older.earlier = True
                self._draw(older)
        return self._sentences[number]

    def _draw(self, sentence: _Sentence) -> None:
        tail = _format(SOURCE_PX, theme.FAINT)
        tail.setFontItalic(True)
        guess = gap(sentence.heard, sentence.tail) + sentence.tail
        heard = [(sentence.heard, _format(SOURCE_PX, theme.SOURCE)), (guess, tail)]
        _fill(sentence.source_block, _in_language(heard, self._source))
        colour = theme.EARLIER if sentence.earlier else theme.COMMITTED
        pieces: Pieces = []
        for lang in sorted(sentence.pending):
            if len(sentence.pending) > 1:
                line_break = "\u2028" if pieces else ""
                pieces.append((f"{line_break}{lang.upper()}  ", _format(SOURCE_PX, theme.FAINT)))
            target = _target(sentence.committed.get(lang, ""), sentence.pending[lang], colour)
            pieces += _in_language(target, lang)
        _fill(sentence.target_block, pieces)

    def _remove(self, number: int) -> None:
        sentence = self._sentences.pop(number, None)
        if not sentence:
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


def _target(committed: str, pending: tuple[PendingWord, ...], colour: QColor) -> Pieces:
    pieces = [(committed, _format(TARGET_PX, colour, QFont.Weight.DemiBold))]
    for word in pending:
        shade = theme.shaded(theme.PENDING, word.support)
        text = word.text if committed or len(pieces) > 1 else word.text.lstrip()
        number = _format(SUPPORT_PX, shade)
        number.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSuperScript)
        pieces += [(text, _format(TARGET_PX, shade)), (f"\u202f{word.support:.0%}", number)]
    return pieces


def _in_language(pieces: Pieces, lang: str) -> Pieces:
    if fonts.regional(lang):
        for _, style in pieces:
            style.setFontFamilies(fonts.families(lang))
    return pieces


def _fill(block: QTextBlock, pieces: Pieces) -> None:
    cursor = QTextCursor(block)
    cursor.beginEditBlock()
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
    cursor.removeSelectedText()
    for text, style in pieces:
        cursor.insertText(text, style)
    cursor.endEditBlock()


def _format(
    pixels: int, colour: QColor, weight: QFont.Weight = QFont.Weight.Normal
) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFontPointSize(pixels * 0.75)
    style.setFontWeight(weight)
    style.setForeground(colour)
    return style


def _spacing(above: int) -> QTextBlockFormat:
    block = QTextBlockFormat()
    block.setTopMargin(above)
    return block
