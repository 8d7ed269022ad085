"""N views in a GTK 3 window, on X11 or XWayland. Copy `framefan_area` into your own application."""

import math
import os
from typing import Any

import gi

from framefan import Engine, Fit, Mount, Size

from ._run import TICK_MS, Run, main

os.environ["GDK_BACKEND"] = "x11"
gi.require_versions({"Gtk": "3.0", "GdkX11": "3.0"})
from gi.repository import GdkX11, GLib, Gtk  # noqa: E402, F401

Widget = Any


def framefan_area(engine: Engine, pixel_size: Size | None = None, fit: Fit = "fit") -> Widget:
    """A widget that shows the picture in all of itself, or at exactly `pixel_size` physical pixels."""
    area, mount = Gtk.DrawingArea(), Mount(engine, pixel_size, fit)

    def attach(area: Widget) -> None:
        area.get_window().ensure_native()
        area.get_display().sync()
        mount.set_parent(area.get_window().get_xid())

    # Otherwise nothing paints over the last picture when the view goes.
    area.get_style_context().add_class("background")
    if pixel_size:
        area.set_size_request(*(math.ceil(side / area.get_scale_factor()) for side in pixel_size))
    area.connect("realize", attach)
    area.connect("unrealize", lambda _: mount.set_parent(None))
    return area


def show(run: Run) -> None:
    window, panels = Gtk.Window(title="Framefan in GTK"), Gtk.Fixed()
    scale, screen = window.get_scale_factor(), window.get_display().get_monitor(0).get_workarea()
    for x, y in run.layout((screen.width * scale, screen.height * scale))[1]:
        panels.put(framefan_area(run.engine, run.size), x // scale, y // scale)
    window.add(panels)
    window.move(0, 0)
    window.show_all()

    loop = GLib.MainLoop()
    window.connect("delete-event", lambda *_: run.end())
    GLib.timeout_add(TICK_MS, lambda: run.tick() or loop.quit())
    loop.run()


if __name__ == "__main__":
    main(show)
