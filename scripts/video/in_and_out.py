"""Recording, streaming and screen capture, beside FFmpeg doing the same."""

import contextlib
import functools
import itertools
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from common import report, server
from screen import Screen, running, wait_until

ENCODER = "-c:v libx264 -preset superfast -tune zerolatency -sc_threshold 0 -g 60 -pix_fmt yuv420p"
RUNS = int(os.environ.get("RUNS", "3"))
SECONDS = 12


def make_video(name: str) -> None:
    pattern = "-f lavfi -i testsrc2=s=1280x720:r=30,scroll=h=0.004 -t 20"
    subprocess.run(
        f"ffmpeg -v error -y {pattern} -preset veryfast -bf 0 -g 30 -b:v 2500k -pix_fmt yuv420p {name}".split(),
        check=True,
    )


def receive(url: str) -> None:
    """Keeps what comes in so many seconds of the clock, once the stream has settled."""
    wait_until(
        lambda: subprocess.run(["ffprobe", "-v", "quiet", "-rtsp_transport", "tcp", url], check=False).returncode == 0
    )
    time.sleep(8)
    got = Path("got.ts")
    got.unlink(missing_ok=True)
    with running(
        f"ffmpeg -analyzeduration 1 -fpsprobesize 0 -rtsp_transport tcp -i {url} -an -c copy -flush_packets 1 got.ts"
    ):
        wait_until(lambda: got.exists() and got.stat().st_size > 20_000)
        time.sleep(SECONDS)


def new_pictures(file: str) -> float:
    """In each of nine tiles, on average."""
    line = f"ffmpeg -v quiet -i {file} -fps_mode passthrough -vf scale=480:27:flags=area,format=gray -f rawvideo -"
    pixels = subprocess.run(line.split(), stdout=subprocess.PIPE, check=False).stdout
    starts = [(9 * row + 4) * 480 + 160 * column for row in range(3) for column in range(3)]
    frames = [[pixels[at + start : at + start + 160] for start in starts] for at in range(0, len(pixels), 480 * 27)]
    pairs = [tiles for before, after in itertools.pairwise(frames) for tiles in zip(before, after, strict=True)]
    return sum(sum(abs(a - b) for a, b in zip(*tiles, strict=True)) > 120 for tiles in pairs) / 9


def restream(_screen: Screen) -> None:
    make_video("tile.mp4")
    with server() as ports, contextlib.ExitStack() as senders:
        *tiles, out = [f"rtsp://127.0.0.1:{ports['rtsp']}/{number}" for number in range(10)]
        for url in tiles:
            senders.enter_context(
                running(f"ffmpeg -re -stream_loop -1 -i tile.mp4 -c copy -f rtsp -rtsp_transport tcp {url}")
            )
        time.sleep(3)
        inputs = " ".join(f"-thread_queue_size 64 -rtsp_transport tcp -i {url}" for url in tiles)
        graph = "".join(f"[{n}]setpts=PTS-STARTPTS,scale=640:360[t{n}];" for n in range(9))
        graph += "".join(f"[t{n}]" for n in range(9)) + "xstack=grid=3x3"
        rate = "-b:v 6200k -maxrate 6200k -bufsize 6200k -r 30"
        lines = [
            f"framefan show {' '.join(tiles)} --windows 0 --encode-fps 30 --bitrate 6200 --stream {out}",
            f"ffmpeg {inputs} -filter_complex {graph} {ENCODER} {rate} -f rtsp -rtsp_transport tcp {out}",
        ]
        rates: list[list[float]] = [[], []]
        for _ in range(RUNS):
            for line, own in zip(lines, rates, strict=True):
                with running(line):
                    receive(out)
                own.append(new_pictures("got.ts") / SECONDS)
    ours, peer = map(statistics.median, rates)
    report(
        f"Nine streams in, one out: {ours:.1f} new pictures a second in a tile, xstack {peer:.1f}", ours >= 0.99 * peer
    )


def record(_screen: Screen) -> None:
    make_video("tile.mp4")
    pattern = "-f lavfi -i testsrc2=s=1280x720:r=240,scroll=h=0.0005 -t 8"
    subprocess.run(
        f"ffmpeg -v error {pattern} -preset ultrafast -tune fastdecode -pix_fmt yuv420p fast.mp4".split(), check=True
    )
    subprocess.run(["ffmpeg", "-v", "error", "-i", "fast.mp4", "-r", "30", "-t", "3", "same.y4m"], check=True)

    def rate(flags: str, fps: int) -> float:
        sample = "--warmup 2 --duration 7 --stats stats.json"
        line = f"framefan show fast.mp4 --fps {fps} --windows 20 --size 960x540 {sample} {flags}"
        with running(line) as player:
            player.wait()
        return float(json.loads(Path("stats.json").read_text())["outputs"][10]["fps_mean"])

    # At the second rate the windows take all that the machine has.
    for fps in [60, 240]:
        ours, peer = [], []
        for _ in range(RUNS):
            ours.append(rate("--record a.mkv --encode-fps 30", fps))
            with running(f"ffmpeg -y -re -stream_loop -1 -i same.y4m {ENCODER} -crf 20 b.mkv"):
                peer.append(rate("", fps))
        own, beside = statistics.median(ours), statistics.median(peer)
        report(f"20 windows at {fps} fps: {own:.1f} while recording, {beside:.1f} beside FFmpeg", own >= 0.95 * beside)


def capture(screen: Screen) -> None:
    """From a change of the desktop's background to the window that shows a corner of it."""

    def shows(level: int) -> bool:
        return screen.row(170)[10] == level

    with running("framefan show screen:1280x720+640+0 --size 320x180"):
        time.sleep(3)
        delays = []
        for number in range(20):
            level = 100 + 5 * number
            subprocess.run(["xsetroot", "-solid", f"#00{level:02x}00"], check=True)
            delays.append(1000 * wait_until(functools.partial(shows, level)))
            time.sleep(0.137)
    subprocess.run(["xsetroot", "-solid", "black"], check=True)
    text = f"Screen to window: {statistics.median(delays):.0f} ms, {max(delays):.0f} at most"
    report(text, statistics.median(delays) < 100)
