import os
import subprocess

import numpy as np
from numpy.typing import NDArray
from PIL import ImageGrab

from support import PATIENCE_S, eventually, run

Pixels = NDArray[np.uint8]


class Screen:
    """A private X server at 144 dots an inch, which is 150%. Nothing on it is black unless a test is failing."""

    def __init__(self) -> None:
        flags = "-displayfd 1 -nolisten tcp -noreset -dpi 144 -screen 0 1280x800x24"
        # Xlib ends a process whose server goes, so the server waits for this pipe to close with the process.
        until_exit, _ = os.pipe()
        script = f"Xvfb {flags} & read -r _; kill $!"
        server = subprocess.Popen(["sh", "-c", script], stdin=until_exit, stdout=subprocess.PIPE, text=True)
        assert server.stdout
        self._server, self.name = server, f":{int(server.stdout.readline())}"
        run("xsetroot", "-display", self.name, "-solid", "gray")

    def look(self) -> Pixels:
        return np.asarray(ImageGrab.grab(xdisplay=self.name))

    def count_windows(self) -> int:
        # xwininfo gives up when a window closes while it walks the tree.
        walks: list[subprocess.CompletedProcess[str]] = []

        def walk() -> bool:
            command = ["xwininfo", "-display", self.name, "-root", "-tree"]
            walks.append(subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S))
            return walks[-1].returncode == 0

        eventually(walk)
        return walks[-1].stdout.count("  0x")


def has_colour(pixels: Pixels, colour: tuple[int, int, int]) -> NDArray[np.bool_]:
    return (pixels[..., 0] == colour[0]) & (pixels[..., 1] == colour[1]) & (pixels[..., 2] == colour[2])


def bounds(mask: NDArray[np.bool_]) -> tuple[slice, slice]:
    """The rows and columns of the smallest box around all that is true."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if rows.size else np.s_[0:0, 0:0]
