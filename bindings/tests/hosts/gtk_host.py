from framefan import Size
from framefan.samples.gtk import GLib, Gtk, framefan_area
from orders import TICK_MS, Orders, say

BUTTON_PRESS_MASK = 1 << 8


class GtkHost(Orders):
    def __init__(self) -> None:
        super().__init__()
        self.window = Gtk.Window(decorated=False)
        style = Gtk.CssProvider()
        style.load_from_data(b"window { background: #208040 }")
        self.window.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
        self.window.move(0, 0)
        self.window.show()

    def scale(self) -> float:
        return self.window.get_scale_factor()

    def add_panel(self, size: Size | None) -> None:
        self.panel = framefan_area(self.engine, size, "fit" if size else "stretch")
        if size:
            self.panel.set_properties(halign=Gtk.Align.START, valign=Gtk.Align.START, margin=11)
        self.panel.set_can_focus(True)
        self.panel.add_events(BUTTON_PRESS_MASK)
        self.panel.connect("button-press-event", lambda panel, _: (panel.grab_focus(), say("click"))[1])
        self.panel.connect("key-press-event", lambda *_: say("key"))
        self.window.add(self.panel)
        self.panel.show()

    def close(self) -> None:
        self.panel.destroy()

    def resize_window(self, size: Size) -> None:
        self.window.resize(*(side // self.scale() for side in size))

    def open_bare_window(self) -> int:
        self.panel = Gtk.DrawingArea()
        self.window.add(self.panel)
        self.panel.show()
        handle = self.panel.get_window().get_xid()
        self.panel.get_display().sync()
        return handle

    def handle_events(self) -> None:
        Gtk.main_iteration_do(False)


host = GtkHost()
GLib.timeout_add(TICK_MS, lambda: host.tick() or Gtk.main_quit())
Gtk.main()
