"""N views in a Tk window."""

import ctypes
import sys
import tkinter

from framefan.tk import FramefanFrame

from ._run import TICK_MS, Run, main


def show(run: Run) -> None:
    if sys.platform == "win32":
        # Otherwise Windows stretches the whole window.
        ctypes.windll.shcore.SetProcessDpiAwareness(2)
    window = tkinter.Tk()
    window.title("Framefan in Tk")
    (width, height), corners = run.layout((window.winfo_screenwidth(), window.winfo_screenheight()))
    window.geometry(f"{width}x{height}+0+0")
    for x, y in corners:
        FramefanFrame(window, run.engine, pixel_size=run.size).place(x=x, y=y)

    def tick() -> None:
        if run.tick():
            window.after(TICK_MS, tick)
        else:
            window.quit()

    window.protocol("WM_DELETE_WINDOW", window.quit)
    window.after(TICK_MS, tick)
    window.mainloop()


if __name__ == "__main__":
    main(show)
