"""The overlay over a rival full-screen program, under a real X server and window manager."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from PySide6.QtGui import QImage

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))),
    reason="needs Xvfb, openbox and xdotool",
)

OVERLAY = """
from PySide6.QtWidgets import QApplication
from app.look import Look
from app.outputs.stage.screens import Overlay
from taf_engine.events import Committed, Ready
application = QApplication([])
overlay = Overlay(Look(backing="#ff0000ff", fade_s=600))
overlay.show()
overlay.show_event(Ready((), "cpu", "en", ("de",)))
overlay.show_event(Committed(0, "de", "Guten Abend", 1))
corner = overlay.rows[0].backing.topLeft() * overlay.devicePixelRatio()
print(int(corner.x()) + 3, int(corner.y()) + 3, flush=True)
application.exec()
"""
SLIDES = """
import sys
from PySide6.QtWidgets import QApplication, QLabel
class Slides(QLabel):
    def mousePressEvent(self, event):
        print("click", flush=True)
    def keyPressEvent(self, event):
        print("key", event.text(), flush=True)
application = QApplication([])
slides = Slides(styleSheet="background: #ff0000")
slides.showFullScreen()
application.exec()
"""
SCREENSHOT = """
import sys
from PySide6.QtGui import QGuiApplication
QGuiApplication([]).primaryScreen().grabWindow(0).save(sys.argv[1], "bmp")
"""


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize(("size", "scale"), [("1024x768", "1"), ("3840x2160", "2")])
def test_it_stays_above_slides_that_keep_the_keyboard_and_the_clicks(size, scale, tmp_path):
    with ExitStack() as stack:
        environment = {**os.environ, "QT_QPA_PLATFORM": "xcb"}

        def start(*command, stdout=subprocess.PIPE, **extra):
            process = stack.enter_context(
                subprocess.Popen(command, stdout=stdout, text=True, env=environment | extra)
            )
            stack.callback(process.terminate)
            return process

        def run(*command):
            return subprocess.run(command, env=environment, capture_output=True)

        def colours():
            run(sys.executable, "-c", SCREENSHOT, tmp_path / "screen.bmp")
            image = QImage(str(tmp_path / "screen.bmp"))
            return [image.pixelColor(*point).name() for point in ((x, y), (x, y - 20), (5, 5))]

        server = start(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{size}x24"
        )
        environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
        start("openbox")
        wait_for(lambda: run("xdotool", "get_desktop").returncode == 0)
        x, y = map(
            int,
            start(sys.executable, "-c", OVERLAY, QT_SCALE_FACTOR=scale).stdout.readline().split(),
        )
        log = tmp_path / "slides.log"
        start(sys.executable, "-c", SLIDES, stdout=stack.enter_context(log.open("w")))
        wait_for(lambda: colours() == ["#0000ff", "#ff0000", "#ff0000"])
        run("xdotool", "key", "a", "mousemove", str(x), str(y), "click", "1", "key", "b")
        wait_for(lambda: log.read_text().splitlines() == ["key a", "click", "key b"])
        wait_for(lambda: colours()[0] == "#0000ff")
