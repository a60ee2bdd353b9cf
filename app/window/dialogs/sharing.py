"""The dialog that switches the audience page on, shares it, and shows its address."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import segno
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from app.outputs.audience.access import network_addresses, stored_token
from app.outputs.audience.board import Board
from app.outputs.audience.page import page
from taf_engine.errors import TafError
from taf_engine.events import Event

if TYPE_CHECKING:
    from app.outputs.audience.server import AudienceServer


class SharingDialog(QDialog):
    described = Signal(str)
    """Who can see the page, in a few words."""

    def __init__(self, board: Board, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Audience page")
        self.server: AudienceServer | None = None
        self._board = board
        self.serve = QCheckBox("Serve the page on port")
        self.port = QSpinBox(minimum=0, maximum=65535)
        self.port.setKeyboardTracking(False)
        self.share = QCheckBox("Share it with the network")
        self.network = QComboBox()
        self.network.setEnabled(False)
        self.network.setAccessibleName("This computer's address")
        self.code = QLabel(
            alignment=Qt.AlignmentFlag.AlignCenter,
            textFormat=Qt.TextFormat.PlainText,
            wordWrap=True,
        )
        self.code.setMinimumSize(420, 340)
        self.address = QLineEdit(readOnly=True)
        self.address.setAccessibleName("Address of the page")
        grid = QGridLayout(self)
        for index, widget in enumerate((self.serve, self.port, self.share, self.network)):
            grid.addWidget(widget, index // 2, index % 2)
        grid.addWidget(self.code, 2, 0, 1, 2)
        grid.addWidget(self.address, 3, 0, 1, 2)
        jobs: dict[str, Callable[[], object]] = {
            "Copy the address for OBS": lambda: QGuiApplication.clipboard().setText(
                self._local("/obs")
            ),
            "Save a page for OBS…": lambda: self._save(
                "captions.html", page(self._local("/feed"), obs=True).encode()
            ),
            "Save the QR code…": lambda: self._save(
                "captions.png", _qr_code(self.address.text(), 24)
            ),
            "New address, ending the old": lambda: self._restart(renew=True),
        }
        self._buttons = [QPushButton(text, autoDefault=False) for text in jobs]
        for index, (button, job) in enumerate(zip(self._buttons, jobs.values(), strict=True)):
            button.clicked.connect(job)
            grid.addWidget(button, 4 + index // 2, index % 2)
        for changed in (self.serve.toggled, self.share.toggled, self.port.valueChanged):
            changed.connect(lambda: self._restart(renew=False))
        self.network.activated.connect(lambda: self._show_address())
        self._count = QTimer(self, interval=1000)
        self._count.timeout.connect(self._describe)
        self._count.start()
        self._show_address()

    def show_event(self, event: Event) -> None:
        if self.server:
            self.server(event)
        else:
            self._board.take(event, serving=False)

    def _restart(self, renew: bool) -> None:
        if self.server:
            self.server.close()
        self.server, problem = None, ""
        if self.serve.isChecked():
            from app.outputs.audience.server import AudienceServer  # which takes a while to import

            try:
                self.server = AudienceServer(
                    self._board, self.port.value(), stored_token(renew), self.share.isChecked()
                )
            except (OSError, TafError) as error:
                problem = str(error)
        self.network.clear()
        self.network.addItems(network_addresses() if self.server and self.server.shared else [])
        self.network.setEnabled(self.network.count() > 1)
        self._show_address(problem)
        if problem:
            self.show()

    def _show_address(self, problem: str = "") -> None:
        host = self.network.currentText()
        self.address.setText(self.server.address(host or "127.0.0.1") if self.server else "")
        if not self.server:
            self.code.setText(problem or "The page is off.")
        elif not host:
            self.code.setText(
                "This computer is on no network."
                if self.server.shared
                else "Only this computer can open it."
            )
        else:
            picture = QPixmap()
            picture.loadFromData(_qr_code(self.address.text(), 8))
            self.code.setPixmap(picture)
        for button in self._buttons:
            button.setEnabled(bool(self.server) and (bool(host) or "QR" not in button.text()))
        self._describe()

    def _describe(self) -> None:
        server = self.server
        self.described.emit(
            f"{server.viewers} {'shared' if server.shared else 'local'}" if server else ""
        )

    def _local(self, path: str) -> str:
        return self.server.address(path=path) if self.server else ""

    def _save(self, name: str, content: bytes) -> None:
        if chosen := QFileDialog.getSaveFileName(self, "Save", name)[0]:
            with suppress(OSError):
                Path(chosen).write_bytes(content)
                return
            self.code.setText(f"Cannot write {chosen}.")


def _qr_code(address: str, scale: int) -> bytes:
    picture = io.BytesIO()
    segno.make_qr(address).save(picture, kind="png", scale=scale)
    return picture.getvalue()
