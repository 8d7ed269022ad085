"""What the samples have in common: the flags, the layout and the statistics."""

import argparse
import json
import math
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from framefan import Engine, FramefanError, Size

TICK_MS = 25


class Run:
    def __init__(self, flags: argparse.Namespace, engine: Engine) -> None:
        self.engine = engine
        self.size: Size = flags.size
        self._flags = flags
        self._duration: float = flags.duration
        self._warmup: float = min(1, flags.duration / 5) if flags.warmup is None else flags.warmup
        self._started: float | None = None
        self._is_over = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "_duration", 0))

    def layout(self, screen: Size) -> tuple[Size, list[tuple[int, int]]]:
        """The window's size and each view's corner. Views overlap only if they cannot all fit the screen."""
        count, (width, height) = self._flags.windows, self.size
        fit = (screen[0] // width) * (screen[1] // height) >= count
        columns = min(count, screen[0] // width) if fit else math.ceil(math.sqrt(count))
        rows = math.ceil(count / columns)
        across = min(width, max(0, screen[0] - width) // max(1, columns - 1))
        down = min(height, max(0, screen[1] - height) // max(1, rows - 1))
        corners = [(index % columns * across, index // columns * down) for index in range(count)]
        return (width + (columns - 1) * across, height + (rows - 1) * down), corners

    def tick(self) -> bool:
        """Call it every `TICK_MS`, until it says that the run is over."""
        self._started = self._started or time.monotonic()
        elapsed = time.monotonic() - self._started
        if elapsed >= self._duration:
            self.end()
        elif elapsed >= self._warmup:
            self._warmup = math.inf
            self.engine.restart_stats()
        return not self._is_over

    def end(self) -> None:
        """Takes the statistics. Call it before the views go."""
        if not self._is_over:
            self._is_over = True
            self.stats = self.engine.stats()


def main(show: Callable[[Run], None]) -> None:
    flags = _parse_flags()
    try:
        with Engine(flags.source, canvas=flags.canvas, fps=flags.fps) as engine:
            run = Run(flags, engine)
            show(run)
            run.end()
        if flags.stats:
            flags.stats.write_text(json.dumps(run.stats, indent=2) + "\n", encoding="utf-8")
    except (FramefanError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"{len(run.stats['outputs'])} views at {run.stats['overall']['fps_mean']:.1f} fps")


def _parse_flags() -> argparse.Namespace:
    def size(text: str) -> Size:
        width, height = map(int, text.lower().split("x"))
        if min(width, height) < 1 or max(width, height) > 16384:
            raise ValueError(text)
        return width, height

    parser = argparse.ArgumentParser(description="Shows a source in N panels of one window.")
    parser.add_argument("source", help="anything that `framefan show` takes")
    parser.add_argument("--windows", type=int, default=4, metavar="N", help="how many views, 1 to 256")
    parser.add_argument("--size", type=size, default=(480, 270), metavar="WxH", help="of a view, in physical pixels")
    parser.add_argument("--canvas", type=size, metavar="WxH", help="the size to draw at")
    parser.add_argument("--fps", type=float, metavar="HZ", help="caps the frame rate")
    parser.add_argument("--duration", type=float, default=math.inf, metavar="SECONDS", help="end after this long")
    parser.add_argument("--warmup", type=float, metavar="SECONDS", help="left out of the statistics")
    parser.add_argument("--stats", type=Path, metavar="FILE.json", help="write the statistics at the end")
    flags = parser.parse_args()
    if not 1 <= flags.windows <= 256:
        parser.error("--windows must be 1 to 256")
    return flags
