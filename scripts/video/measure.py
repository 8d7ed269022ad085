"""The cases of `scripts/measure-video`. Each figure is a median, of runs that take turns with mpv's."""

import contextlib
import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from common import free_port, missed, report, server
from in_and_out import capture, record, restream
from screen import HEIGHT, WIDTH, Screen, cpu_seconds, family, megabytes, running, wait_until
from smoothing import flow

OURS = f"framefan show --size {WIDTH}x{HEIGHT}"
MPV = f"mpv --no-config --no-audio --no-osc --vo=x11 --profile=sw-fast --geometry={WIDTH}x{HEIGHT}"
RUNS = int(os.environ.get("RUNS", "3"))
# A stream's picture is these many bars, which give the hundredths of a second at which it was made.
BITS = 16
ENCODER = "-c:v libx264 -preset ultrafast -tune zerolatency -pix_fmt yuv420p"


def play(screen: Screen, line: str) -> tuple[float, float, float]:
    """Seconds to the first picture, frames a second and cores."""
    wait_until(lambda: not any(screen.row()))
    with running(line) as player:
        start = wait_until(lambda: any(screen.row()))
        time.sleep(2)
        before = cpu_seconds(player.pid)
        frames = screen.changes(5)
        return start, frames / 5, (cpu_seconds(player.pid) - before) / 5


def file(screen: Screen) -> None:
    pattern = "testsrc2=s=3840x2160:r=60,scroll=h=0.004"
    encoder = "-t 12 -c:v libx264 -preset ultrafast -tune fastdecode -crf 23 -pix_fmt yuv420p"
    subprocess.run(f"ffmpeg -v error -f lavfi -i {pattern} {encoder} 4k.mp4".split(), check=True)
    players = [OURS, f"{MPV} --framedrop=vo", f"{MPV} --framedrop=no"]
    runs = [[play(screen, f"{player} 4k.mp4") for player in players] for _ in range(RUNS)]
    ours, *peers = [
        [statistics.median(run[player][figure] for run in runs) for figure in range(3)] for player in range(3)
    ]
    peer = max(peers, key=lambda figures: figures[1])
    report(f"4K60: {ours[1]:.1f} fps, mpv {peer[1]:.1f}", ours[1] >= min(57, peer[1]))
    report(f"CPU: {ours[2]:.2f} cores, {ours[2] / peer[2]:.2f}x mpv's {peer[2]:.2f}", ours[2] <= peer[2])
    report(f"Start: {ours[0]:.2f} s, {ours[0] / peer[0]:.2f}x mpv's {peer[0]:.2f}", ours[0] <= 1.5 * peer[0])
    with running(f"{OURS} 4k.mp4") as player:
        sizes = []
        for _ in range(60):
            time.sleep(1)
            with contextlib.suppress(OSError):
                sizes.append(megabytes(player.pid))
    early, late = (statistics.median(part) for part in (sizes[:24], sizes[-24:]))
    text = f"Memory over five loops: {early:.0f} MB at first, {late:.0f} at last, {max(sizes):.0f} at most"
    report(text, max(sizes) < 600 and late < 1.1 * early)


def seek(screen: Screen) -> None:
    """In a pause, to the end of a 2 s GOP."""
    pattern = "testsrc2=s=1920x1080:r=30,scroll=h=0.004"
    encoder = "-t 60 -c:v libx264 -preset veryfast -g 60 -sc_threshold 0 -b:v 8M -pix_fmt yuv420p"
    subprocess.run(f"ffmpeg -v error -f lavfi -i {pattern} {encoder} seek.mp4".split(), check=True)
    port = free_port()

    def ours(command: str, value: float) -> None:
        body = json.dumps({"command": command, "value": value}).encode()
        urllib.request.urlopen(f"http://127.0.0.1:{port}/api/v1/commands", body).close()

    def theirs(command: str, value: float) -> None:
        with socket.socket(socket.AF_UNIX) as link:
            link.connect("mpv.socket")
            link.sendall((f"seek {value} absolute+exact\n" if command == "seek" else "set pause yes\n").encode())

    def settling() -> float:
        """Seconds until the picture has last changed."""
        started = changed = time.monotonic()
        last = screen.row()
        while time.monotonic() < started + 1.5:
            time.sleep(0.002)
            if (row := screen.row()) != last:
                last, changed = row, time.monotonic()
        return changed - started

    medians = []
    for line, tell in [(f"{OURS} --web {port}", ours), (f"{MPV} --input-ipc-server=mpv.socket", theirs)]:
        wait_until(lambda: not any(screen.row()))
        with running(f"{line} seek.mp4"):
            wait_until(lambda: any(screen.row()))
            tell("pause", True)
            time.sleep(1)
            times = []
            for second in (41.9, 7.9, 53.9, 21.9, 33.9):
                tell("seek", second)
                times.append(settling())
            medians.append(1000 * statistics.median(times))
    report(f"Seek to a GOP's end: {medians[0]:.0f} ms, {medians[0] / medians[1]:.2f}x mpv's", medians[0] <= 300)


def hundredths() -> int:
    return round(time.monotonic() * 100) % (1 << BITS)


@contextlib.contextmanager
def sender(to: str) -> Iterator[subprocess.Popen[bytes]]:
    """Sends the time at 30 fps, in 1280x720."""
    source = f"-probesize 32 -f rawvideo -pix_fmt gray -s {BITS}x1 -r 30 -i -"
    with running(
        f"ffmpeg {source} -vf scale=1280:720:flags=neighbor,setsar=1 {ENCODER} -g 30 {to}", subprocess.PIPE
    ) as ffmpeg:

        def write() -> None:
            with contextlib.suppress(OSError):
                while ffmpeg.stdin:
                    time.sleep(1 / 30 - time.monotonic() % (1 / 30))
                    now = hundredths()
                    os.write(ffmpeg.stdin.fileno(), bytes(255 * (now >> bit & 1) for bit in range(BITS)))

        threading.Thread(target=write, daemon=True).start()
        yield ffmpeg


def age(screen: Screen) -> float:
    """Of the picture on the screen, in milliseconds."""
    row = screen.row()
    shown = sum((row[(2 * bit + 1) * WIDTH // (2 * BITS)] > 127) << bit for bit in range(BITS))
    return 10.0 * ((hundredths() - shown) % (1 << BITS))


def usual_age(screen: Screen, seconds: float) -> float:
    ages = []
    for _ in range(int(seconds / 0.007)):
        time.sleep(0.007)
        ages.append(age(screen))
    return statistics.median(ages)


def watch(screen: Screen, line: str, phase: float, stalls: bool = False) -> tuple[float, float]:
    """The delay of a player that starts at `phase` of a second, and that after a stall."""
    wait_until(lambda: not any(screen.row()))
    time.sleep((phase - time.monotonic()) % 1)
    with running(line) as player:
        wait_until(lambda: age(screen) < 20_000 and any(screen.row()))
        time.sleep(4)
        before = usual_age(screen, 3)
        for stop, pause in [(signal.SIGSTOP, 8.0), (signal.SIGCONT, 4.5)] if stalls else []:
            for member in family(player.pid):
                os.kill(member, stop)
            time.sleep(pause)
        return before, usual_age(screen, 0.5)


def delay(screen: Screen) -> None:
    with server() as ports:
        rtsp = f"rtsp://127.0.0.1:{ports['rtsp']}/a"
        udp = f"udp://127.0.0.1:{free_port()}"
        publish = f"-f rtsp -rtsp_transport tcp {rtsp}"
        for name, url, to in [
            ("RTSP", rtsp, publish),
            ("SRT", f"srt://127.0.0.1:{ports['srt']}?streamid=read:a", publish),
            ("RTMP", f"rtmp://127.0.0.1:{ports['rtmp']}/a", publish),
            ("HLS", f"http://127.0.0.1:{ports['hls']}/a/index.m3u8", publish),
            ("UDP", udp, f"-f mpegts -flush_packets 1 {udp}?pkt_size=1316"),
        ]:
            with sender(to):
                time.sleep(4 if name == "HLS" else 1)
                # An HLS player's delay depends on when it joins, within a segment.
                joins = [number / 5 for number in range(5 if name == "HLS" else 1)]
                peer = statistics.median(watch(screen, f"{MPV} --profile=low-latency {url}", at)[0] for at in joins)
                runs = [watch(screen, f"{OURS} {url}", at, stalls=True) for at in joins]
                ours, after = (statistics.median(figures) for figures in zip(*runs, strict=True))
            text = f"{name}: {ours:.0f} ms, mpv {peer:.0f}; {after:.0f} ms 5 s after a stall of 8 s"
            report(text, max(ours, after) <= peer + 100)


def wall(screen: Screen) -> None:
    with server() as ports, contextlib.ExitStack() as senders:
        urls = [f"rtsp://127.0.0.1:{ports['rtsp']}/{number}" for number in range(16)]
        subprocess.run(
            f"ffmpeg -v error -f lavfi -i color=white:s=640x360:d=20 {ENCODER} -g 25 a.mp4".split(), check=True
        )

        def publish(some: list[str]) -> None:
            for url in some:
                senders.enter_context(running(f"ffmpeg -re -stream_loop -1 -i a.mp4 -c copy -f rtsp {url}"))

        places = [(number % 4 * 480, number // 4 * 270) for number in range(16)]
        outputs = [
            f"{{ source = '{url}', size = '480x270', position = [{x}, {y}] }}"
            for url, (x, y) in zip(urls, places, strict=True)
        ]
        Path("wall.toml").write_text(f"version = 1\nclips.a.source = '{urls[0]}'\noutputs = [{', '.join(outputs)}]")
        publish(urls[:12])
        time.sleep(3)
        with running("framefan show wall.toml"):
            # A feed that is not there yet shows a notice.
            up = wait_until(
                lambda: all(any(any(screen.row(y + dy)[x : x + 480]) for dy in range(0, 270, 6)) for x, y in places)
            )
            live = up + wait_until(lambda: all(screen.row(y + 5)[x + 475] > 200 for x, y in places[:12]))
            publish(urls[12:])
            late = wait_until(lambda: all(screen.row(y + 5)[x + 475] > 200 for x, y in places))
        text = f"windows after {up:.1f} s, 12 live after {live:.1f} s, the rest {late:.1f} s after they came"
        report(f"16 streams, 4 down: {text}", up <= 2)


def main() -> None:
    cases = {case.__name__: case for case in [file, seek, delay, wall, flow, restream, record, capture]}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        screen = Screen(Path(folder))
        try:
            for name in sys.argv[1:] or cases:
                cases[name](screen)
        finally:
            screen.server.terminate()
    sys.exit(1 if missed else 0)


main()
