"""N views in a PySide6 window."""

import math
import os
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from framefan.qt import FramefanWidget

from ._run import TICK_MS, Run, main


def show(run: Run) -> None:
    if sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "xcb"
    application = QApplication()
    window = QWidget()
    window.setWindowTitle("Framefan in Qt")
    scale, screen = window.devicePixelRatioF(), window.screen().availableSize()
    (width, height), corners = run.layout((int(screen.width() * scale), int(screen.height() * scale)))
    for x, y in corners:
        FramefanWidget(run.engine, window, pixel_size=run.size).move(int(x / scale), int(y / scale))
    window.move(0, 0)
    window.resize(math.ceil(width / scale), math.ceil(height / scale))
    window.show()

    timer = QTimer()
    timer.timeout.connect(lambda: run.tick() or application.quit())
    timer.start(TICK_MS)
    application.exec()
    run.end()


if __name__ == "__main__":
    main(show)
