import tkinter

from framefan import Size
from framefan.tk import FramefanFrame
from orders import TICK_MS, Orders, say


class TkHost(Orders):
    def __init__(self) -> None:
        super().__init__()
        self.window = tkinter.Tk()
        self.window.configure(background="#208040")
        self.window.geometry("+0+0")

    def scale(self) -> float:
        return round(self.window.winfo_fpixels("1i") / 96, 2)

    def add_panel(self, size: Size | None) -> None:
        fit = "fit" if size else "stretch"
        self.panel: tkinter.Frame = FramefanFrame(self.window, self.engine, pixel_size=size, fit=fit)
        self.panel.bind("<Button-1>", lambda _: (self.panel.focus_force(), say("click")))
        self.panel.bind("<Key>", lambda _: say("key"))
        self.panel.place({"x": 31, "y": 19} if size else {"relwidth": 1, "relheight": 1})

    def close(self) -> None:
        self.panel.destroy()

    def resize_window(self, size: Size) -> None:
        self.window.geometry("{}x{}".format(*size))

    def open_bare_window(self) -> int:
        self.panel = tkinter.Frame(self.window)
        handle = self.panel.winfo_id()
        self.panel.winfo_pointerxy()
        return handle

    def handle_events(self) -> None:
        self.window.update()

    def keep_ticking(self) -> None:
        if self.tick():
            self.window.after(TICK_MS, self.keep_ticking)
        else:
            self.window.quit()


host = TkHost()
host.window.after(TICK_MS, host.keep_ticking)
host.window.mainloop()
