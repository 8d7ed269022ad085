"""A PySide6 widget that shows an engine's picture."""

import math

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QWidget

from . import Engine, Fit, FramefanError, Mount, Size, Status, View


class FramefanWidget(QWidget):
    """Shows the picture in all of itself, or at exactly `pixel_size` physical pixels at any scaling."""

    def __init__(
        self,
        engine: Engine | None = None,
        parent: QWidget | None = None,
        *,
        pixel_size: Size | None = None,
        fit: Fit = "fit",
    ) -> None:
        if (platform := QGuiApplication.platformName()) not in ("xcb", "windows"):
            remedy = "on Linux, set QT_QPA_PLATFORM=xcb"
            raise FramefanError(f"views need X11 or Windows, but Qt runs on '{platform}'; {remedy}", Status.DISPLAY)
        # Qt sends events from its constructor on.
        self._mount = mount = Mount(engine, pixel_size, fit)
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.destroyed.connect(lambda: mount.set_parent(None))
        self._make_room()

    @property
    def view(self) -> View | None:
        """The view, once the widget has been shown."""
        return self._mount.view

    def set_engine(self, engine: Engine | None) -> None:
        """Shows another engine's picture, or none."""
        self._mount.set_engine(engine)

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Show, QEvent.Type.DevicePixelRatioChange):
            self._make_room()
        if kind in (QEvent.Type.Show, QEvent.Type.WinIdChange):
            # The round trip makes sure that the X server knows the window.
            QCursor.pos()
            self._mount.set_parent(self.internalWinId() if self.isVisible() else None)
        return super().event(event)

    def _make_room(self) -> None:
        if self._mount.size:
            self.setFixedSize(*(math.ceil(side / self.devicePixelRatioF()) for side in self._mount.size))
