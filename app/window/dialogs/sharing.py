"""The dialog that switches the audience page on, shares it, and shows its address."""

import io
from pathlib import Path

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
    QSpinBox,
    QWidget,
)

from app.outputs.audience.access import network_addresses
from app.outputs.audience.output import Audience
from app.outputs.audience.page import page
from app.window.dialogs.buttons import push_button
from taf_engine.errors import TafError


class SharingDialog(QDialog):
    described = Signal(str)
    """Who can see the page, in a few words."""

    def __init__(self, audience: Audience, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Audience page")
        self._audience = audience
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
        self._save_code = push_button("Save the QR code…", self._save_qr_code)
        self._buttons = [
            push_button("Copy the address for OBS", self._copy_for_obs),
            push_button("Save a page for OBS…", self._save_for_obs),
            self._save_code,
            push_button("New address, ending the old", lambda: self._restart(renew=True)),
        ]
        self._lay_out()
        for changed in (self.serve.toggled, self.share.toggled, self.port.valueChanged):
            changed.connect(lambda: self._restart(renew=False))
        self.network.activated.connect(lambda: self._show_address())
        self._count = QTimer(self, interval=1000)
        self._count.timeout.connect(self._describe)
        self._count.start()
        self._show_address()

    def serve_on(self, port: int, share: bool) -> None:
        """Switch the page on as the operator would, and show where it is."""
        self.port.setValue(port)
        self.share.setChecked(share)
        self.serve.setChecked(True)
        self.show()

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        for index, widget in enumerate((self.serve, self.port, self.share, self.network)):
            grid.addWidget(widget, index // 2, index % 2)
        grid.addWidget(self.code, 2, 0, 1, 2)
        grid.addWidget(self.address, 3, 0, 1, 2)
        for index, button in enumerate(self._buttons):
            grid.addWidget(button, 4 + index // 2, index % 2)

    def _restart(self, renew: bool) -> None:
        problem = ""
        if self.serve.isChecked():
            try:
                self._audience.serve(self.port.value(), self.share.isChecked(), renew)
            except (OSError, TafError) as error:
                problem = str(error)
        else:
            self._audience.stop()
        server = self._audience.server
        self.network.clear()
        if server and server.shared:
            self.network.addItems(network_addresses())
        self.network.setEnabled(self.network.count() > 1)
        self._show_address(problem)
        if problem:
            self.show()

    def _show_address(self, problem: str = "") -> None:
        server = self._audience.server
        host = self.network.currentText()
        self.address.setText(server.address(host or "127.0.0.1") if server else "")
        if not server:
            self.code.setText(problem or "The page is off.")
        elif host:
            picture = QPixmap()
            picture.loadFromData(_qr_code(self.address.text(), 8))
            self.code.setPixmap(picture)
        elif server.shared:
            self.code.setText("This computer is on no network.")
        else:
            self.code.setText("Only this computer can open it.")
        for button in self._buttons:
            button.setEnabled(bool(server))
        self._save_code.setEnabled(bool(server and host))
        self._describe()

    def _describe(self) -> None:
        server = self._audience.server
        if server:
            self.described.emit(f"{server.viewers} {'shared' if server.shared else 'local'}")
        else:
            self.described.emit("")

    def _local(self, path: str) -> str:
        server = self._audience.server
        return server.address(path=path) if server else ""

    def _copy_for_obs(self) -> None:
        QGuiApplication.clipboard().setText(self._local("/obs"))

    def _save_for_obs(self) -> None:
        self._save("captions.html", page(self._local("/feed"), obs=True).encode())

    def _save_qr_code(self) -> None:
        self._save("captions.png", _qr_code(self.address.text(), 24))

    def _save(self, name: str, content: bytes) -> None:
        chosen, _ = QFileDialog.getSaveFileName(self, "Save", name)
        if not chosen:
            return
        try:
            Path(chosen).write_bytes(content)
        except OSError:
            self.code.setText(f"Cannot write {chosen}.")


def _qr_code(address: str, scale: int) -> bytes:
    picture = io.BytesIO()
    segno.make_qr(address).save(picture, kind="png", scale=scale)
    return picture.getvalue()
