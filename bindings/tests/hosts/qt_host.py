from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from framefan import Size
from framefan.qt import FramefanWidget
from orders import TICK_MS, Orders, say


class Panel(FramefanWidget):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.window().activateWindow()
        self.setFocus()
        say("click")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        say("key")


class QtHost(Orders):
    def __init__(self) -> None:
        super().__init__()
        self.window = QWidget(None, Qt.WindowType.FramelessWindowHint)
        self.window.setPalette(QColor("#208040"))
        self.layout = QVBoxLayout(self.window)
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.window.move(0, 0)
        self.window.show()

    def scale(self) -> float:
        return self.window.devicePixelRatioF()

    def add_panel(self, size: Size | None) -> None:
        self.panel: QWidget = Panel(self.engine, self.window, pixel_size=size, fit="fit" if size else "stretch")
        if size:
            self.panel.move(21, 13)
        else:
            self.layout.addWidget(self.panel)
        self.panel.show()

    def close(self) -> None:
        self.panel.deleteLater()
        QApplication.sendPostedEvents(self.panel, QEvent.Type.DeferredDelete)

    def resize_window(self, size: Size) -> None:
        self.window.resize(*(round(side / self.scale()) for side in size))

    def open_bare_window(self) -> int:
        self.panel = QWidget(self.window)
        handle = self.panel.winId()
        self.panel.show()
        QCursor.pos()
        return handle

    def handle_events(self) -> None:
        QApplication.processEvents()


application = QApplication()
host, timer = QtHost(), QTimer()
timer.timeout.connect(lambda: host.tick() or application.quit())
timer.start(TICK_MS)
application.exec()
