"""A private X server whose pixels can be read, and the programs that run on it."""

import contextlib
import mmap
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

WIDTH, HEIGHT = 1920, 1080
PATIENCE = 30.0


class Screen:
    def __init__(self, folder: Path) -> None:
        options = f"-displayfd 1 -nolisten tcp -noreset -screen 0 {WIDTH}x{HEIGHT}x24 -fbdir".split()
        self.server = subprocess.Popen(["Xvfb", *options, folder], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.server.stdout
        os.environ["DISPLAY"] = f":{int(self.server.stdout.readline())}"
        os.environ.pop("WAYLAND_DISPLAY", None)
        with (folder / "Xvfb_screen0").open("rb") as file:
            self.memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def row(self, y: int = HEIGHT // 2) -> bytes:
        """The green of each pixel."""
        start = len(self.memory) - (HEIGHT - y) * WIDTH * 4
        return self.memory[start + 1 : start + WIDTH * 4 : 4]

    def changes(self, seconds: float) -> int:
        """How often the middle row settles on a new picture."""
        end, count = time.monotonic() + seconds, 0
        counted = last = self.row()
        while time.monotonic() < end:
            time.sleep(0.003)
            row = self.row()
            if row == last != counted:
                counted, count = row, count + 1
            last = row
        return count


def wait_until(holds: Callable[[], bool]) -> float:
    """Gives the seconds that it took."""
    started = time.monotonic()
    while not holds():
        if time.monotonic() > started + PATIENCE:
            raise TimeoutError("it never came true")
        time.sleep(0.002)
    return time.monotonic() - started


@contextlib.contextmanager
def running(line: str, stdin: int = subprocess.DEVNULL) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(line.split(), stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()


def family(pid: int) -> list[int]:
    """A process and its children."""
    children = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            children += [int(path.parent.name)] if int(stat(path)[1]) == pid else []
    return [pid, *children]


def stat(path: Path) -> list[str]:
    return path.read_text().rpartition(")")[2].split()


def cpu_seconds(pid: int) -> float:
    """With that of its children, also those that have ended."""
    ticks = sum(int(field) for member in family(pid) for field in stat(Path(f"/proc/{member}/stat"))[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    """With that of its children. Shared pages count once."""
    lines = [line for member in family(pid) for line in Path(f"/proc/{member}/smaps_rollup").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1000
