"""What the cases share."""

import contextlib
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from screen import running

missed: list[str] = []


def report(text: str, is_met: bool) -> None:
    print(text if is_met else f"{text}  MISSED", flush=True)
    missed.extend([] if is_met else [text])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextlib.contextmanager
def server() -> Iterator[dict[str, int]]:
    ports = {name: free_port() for name in ["rtsp", "rtp", "rtmp", "srt", "hls"]}
    ports["rtp"] -= ports["rtp"] % 2
    ports["rtcp"] = ports["rtp"] + 1
    addresses = "".join(f"{name}Address: 127.0.0.1:{port}\n" for name, port in ports.items())
    Path("mediamtx.yml").write_text(f"{addresses}webrtc: no\nhlsAlwaysRemux: yes\npaths:\n  all_others:\n")
    with running("mediamtx mediamtx.yml"):
        time.sleep(1)
        yield ports
