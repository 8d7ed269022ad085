"""Generated frames beside FFmpeg's `minterpolate`."""

import json
import os
import subprocess
import time
from pathlib import Path

from common import report
from screen import Screen, cpu_seconds, running, wait_until

SECONDS = 8
PEER_FRAMES = 60


def flow(screen: Screen) -> None:
    """720p24 to 60 fps. FILM names footage to use in place of a pattern."""
    pattern = ["-f", "lavfi", "-i", "testsrc2=s=1280x720:r=24,scroll=h=0.004"]
    film = ["-r", "24", "-stream_loop", "-1", "-i", os.environ["FILM"]] if "FILM" in os.environ else pattern
    encoder = ["-an", "-t", "20", "-s", "1280x720", "-preset", "veryfast", "-pix_fmt", "yuv420p", "film.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", *film, *encoder], check=True)
    started = time.monotonic()
    peer = "minterpolate=fps=60:mi_mode=mci:mc_mode=aobmc:me_mode=bidir:vsbmc=1"
    subprocess.run(f"ffmpeg -v error -i film.mp4 -vf {peer} -frames {PEER_FRAMES} -f null -".split(), check=True)
    theirs = PEER_FRAMES / (time.monotonic() - started)
    for method in ["flow", "auto"]:
        wait_until(lambda: not any(screen.row()))
        flags = f"--fps 60 --size 1280x720 --warmup 3 --duration {SECONDS + 6} --stats stats.json"
        with running(f"framefan show film.mp4 --smooth {method} {flags}") as player:
            time.sleep(4)
            before = cpu_seconds(player.pid)
            rate = screen.changes(SECONDS) / SECONDS
            cores = (cpu_seconds(player.pid) - before) / SECONDS
            player.wait()
        stats = json.loads(Path("stats.json").read_text())
        longest = stats["overall"]["interval_ms"]["p99"]
        text = f"{method}: {rate:.1f} fps by '{stats['smoothing']['step']}', 99% within {longest:.1f} ms"
        text += f", {cores:.2f} cores; {rate / theirs:.0f}x minterpolate's {theirs:.1f} fps"
        report(text, rate >= max(58, 10 * theirs) and longest < 25)
