"""Nodes on loopback, each behind a link that jitters and with a wall clock that is wrong."""

import asyncio
import contextlib
import csv
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from common import free_port, missed, report
from screen import Screen, running

NODES = 8
CUES = 200
FPS = 60
JITTER = 0.020
SHOW = f"""version = 2
canvas = "{64 * NODES}x36"
fps = {FPS}
clips = {{ a.source = "color:#ff0000", b.source = "color:#0000ff" }}
links = [{{ from = "a", to = "b", cue = "flip" }}, {{ from = "b", to = "a", cue = "flip" }}]
outputs = [{{ grid = "{NODES}x1", nodes = {json.dumps([f"n{index}" for index in range(NODES)])}, size = "64x36" }}]
"""


async def delay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    """Each packet takes up to JITTER, and none overtakes another."""

    def deliver(packet: bytes) -> None:
        if not sink.is_closing():
            sink.write(packet)

    loop, due = asyncio.get_running_loop(), 0.0
    with contextlib.suppress(ConnectionError):
        while packet := await source.read(1 << 16):
            due = max(due + 1e-6, loop.time() + random.uniform(0, JITTER))
            loop.call_at(due, deliver, packet)
    loop.call_at(due + 1e-6, sink.close)


def jittery_link(to: int) -> int:
    async def join(near: asyncio.StreamReader, near_sink: asyncio.StreamWriter) -> None:
        far, far_sink = await asyncio.open_connection("127.0.0.1", to)
        await asyncio.gather(delay(near, far_sink), delay(far, near_sink))

    async def serve() -> None:
        await (await asyncio.start_server(join, "127.0.0.1", port)).serve_forever()

    port = free_port()
    threading.Thread(target=lambda: asyncio.run(serve()), daemon=True).start()
    return port


class Node:
    def __init__(self, index: int, link: int) -> None:
        self.name, self.link, self.port = f"n{index}", link, free_port()
        self.ahead = round(2 * index / (NODES - 1) - 1, 3)
        self.start()

    def start(self) -> None:
        call = f"faketime -m -f {self.ahead:+}s framefan show --cluster nats://127.0.0.1:{self.link} --node {self.name}"
        own = f"--cache {self.name} --web {self.port} --mute --play-log {self.name}.csv"
        environment = {**os.environ, "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FRAMEFAN_LOG": "error"}
        self.process = subprocess.Popen(
            f"{call} {own}".split(), env=environment, stdout=subprocess.DEVNULL, start_new_session=True
        )

    def stop(self, by: signal.Signals) -> None:
        os.killpg(self.process.pid, by)
        self.process.wait()

    def ask(self, route: str, command: object = None) -> dict[str, Any]:
        body = json.dumps(command).encode() if command else None
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/api/v1/{route}", body, timeout=10) as answer:
            return dict(json.loads(answer.read() or "{}"))

    def place(self) -> tuple[str, float] | None:
        """Once a picture has been displayed."""
        with contextlib.suppress(OSError):
            if self.ask("stats")["frames_rendered"]:
                timeline = self.ask("state")["timeline"]
                return timeline["clip"], timeline["entered"]
        return None

    def changes(self) -> list[float]:
        """When each clip came on air, by the true clock."""
        with Path(f"{self.name}.csv").open(encoding="utf-8-sig") as file:
            return [datetime.fromisoformat(row[0]).timestamp() - self.ahead for row in list(csv.reader(file))[1:]]


@contextlib.contextmanager
def nats() -> Iterator[int]:
    port = free_port()
    with running(f"nats-server -js -sd store{port} -a 127.0.0.1 -p {port}"):
        time.sleep(1)
        yield port


def cues() -> None:
    Path("show.toml").write_text(SHOW)
    screen = Screen(Path.cwd())
    with nats() as port:
        subprocess.run(["framefan", "cluster", "publish", "show.toml", "--cluster", f"127.0.0.1:{port}"], check=True)
        nodes = [Node(index, jittery_link(port)) for index in range(NODES)]
        try:
            time.sleep(10)
            fire(nodes)
            restart(nodes[3], nodes[0])
        finally:
            for node in nodes:
                node.stop(signal.SIGKILL)
            screen.server.terminate()


def fire(nodes: list[Node]) -> None:
    same, errors = 0, []
    for cue in range(CUES):
        before = nodes[0].place()
        nodes[cue % NODES].ask("commands", {"command": "cue", "name": "flip", "wait": True})
        time.sleep(0.1)
        places = {node.place() for node in nodes}
        same += len(places) == 1 and before not in places
        wrong = [node.ask("state")["cluster"]["node"]["offset"] - node.ahead for node in nodes]
        errors.append(1000 * (max(wrong) - min(wrong)))
    late = sum(node.ask("state")["cluster"]["node"]["late_commands"] for node in nodes)
    report(
        f"{same} of {CUES} cues on the same show frame on {NODES} nodes; {late} came late", (same, late) == (CUES, 0)
    )
    report(f"clocks apart: {statistics.median(errors):.1f} ms, at worst {max(errors):.1f}", max(errors) <= 4)
    spreads = [
        1000 * (max(times) - min(times)) for times in zip(*(node.changes()[1:CUES] for node in nodes), strict=True)
    ]
    print(f"first pictures apart, with no genlock: {statistics.median(spreads):.0f} ms, at worst {max(spreads):.0f}")


def restart(node: Node, other: Node) -> None:
    took = []
    for _ in range(5):
        node.stop(signal.SIGKILL)
        other.ask("commands", {"command": "cue", "name": "flip", "wait": True})
        time.sleep(random.uniform(0.2, 3))
        began = time.monotonic()
        node.start()
        while node.place() != other.place() and time.monotonic() < began + 20:
            time.sleep(0.02)
        took.append(time.monotonic() - began)
    report(f"killed and started again: on the right frame after {max(took):.2f} s at worst", max(took) <= 3)


def crowd() -> None:
    with nats() as port:
        call = f"measure-nodes 127.0.0.1:{port} 500"
        missed.extend(["crowd"] if subprocess.run(call.split(), check=False).returncode else [])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or ["cues", "crowd"]:
            {"cues": cues, "crowd": crowd}[name]()
    sys.exit(bool(missed))
