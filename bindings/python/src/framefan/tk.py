"""A Tk widget that shows an engine's picture."""

import tkinter
from typing import Any

from . import Engine, Fit, FramefanError, Mount, Size, Status, View


class FramefanFrame(tkinter.Frame):
    """Shows the picture in all of itself, or at exactly `pixel_size` physical pixels."""

    def __init__(
        self,
        master: tkinter.Misc | None = None,
        engine: Engine | None = None,
        *,
        pixel_size: Size | None = None,
        fit: Fit = "fit",
        **options: Any,  # noqa: ANN401
    ) -> None:
        width, height = pixel_size or (320, 180)
        super().__init__(master, **{"width": width, "height": height, **options})
        if self.tk.call("tk", "windowingsystem") == "aqua":
            self.destroy()
            raise FramefanError("views need X11 or Windows, but Tk runs on macOS", Status.DISPLAY)
        self._mount = Mount(engine, pixel_size, fit)
        # A tag of its own keeps these out of reach of the application's `bind`.
        tag = f"Framefan{id(self)}"
        self.bindtags((tag, *self.bindtags()))
        self.tk.call("bind", tag, "<Map>", self.register(self._attach))
        self.tk.call("bind", tag, "<Destroy>", self.register(lambda: self._detach(tag)))

    @property
    def view(self) -> View | None:
        """The view, once the widget has been shown."""
        return self._mount.view

    def set_engine(self, engine: Engine | None) -> None:
        """Shows another engine's picture, or none."""
        self._mount.set_engine(engine)

    def _attach(self) -> None:
        # The round trip makes sure that the X server knows the window.
        self.winfo_pointerxy()
        self._mount.set_parent(self.winfo_id())

    def _detach(self, tag: str) -> None:
        self._mount.set_parent(None)
        self.unbind_class(tag, "<Map>")
        self.unbind_class(tag, "<Destroy>")
