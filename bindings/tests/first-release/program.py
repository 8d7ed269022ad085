"""A program from the first release. It must keep working, so it is never changed."""

import time
from pathlib import Path

import numpy as np

import framefan
from framefan import Engine, FramefanError, Status

NAMES = "Engine Fit Format FramefanError Mount Reader Route Sender Size Smoothing Status Timing Transport View senders"
assert set(NAMES.split()) <= set(framefan.__all__)


def reads(reader, rgb):
    deadline = time.monotonic() + 60
    while not (reader.read(timeout=60)[..., :3] == rgb).all():
        assert time.monotonic() < deadline


with Engine(source=None, canvas=(2, 1), fps=30, smoothing="off", depth=2, timing="cadence", adapter=None) as pushed:
    pushed.push(pixels=np.array([[[1, 2, 3], [4, 5, 6]]], np.uint8), format="bgr")
    with pushed.send(name="first", transport="shm"), Engine("share:first", timing="latest") as received:
        [sender] = framefan.senders()
        assert {"name", "size", "fps", "transport", "process", "receivers"} <= set(sender)
        reads(received.open_reader(size=(2, 1)), [[3, 2, 1], [6, 5, 4]])
    assert pushed.stats()["version"] == 1 and "fps_mean" in pushed.stats()["overall"]
    pushed.restart_stats()
    try:
        pushed.attach(parent=0x7777777, size=(2, 1), fit="fill", route="bitmap", name="nowhere")
    except FramefanError as error:
        assert error.status == Status.DISPLAY
    else:
        raise AssertionError("there is no such window")
assert pushed.closed

Path("tint.wgsl").write_text(
    "//@param tint: vec3f = 1, 0, 0\n@fragment fn main() -> @location(0) vec4f { return vec4f(frame.tint, 1.0); }"
)
Path("show.toml").write_text("""version = 1
canvas = "2x1"
clips.first = { source = "tint.wgsl" }
clips.second = { source = "tint.wgsl", set = { tint = "1,1,1" } }
links = [{ from = "first", to = "second", cue = "go" }]
outputs = [{ share = "not opened" }]
""")
show = Engine(Path("show.toml"), settings={"tint": (0, 1, 0)})
reader = show.open_reader((2, 1))
reads(reader, (0, 255, 0))
show.set(name="tint", value=[0, 0, 1])
reads(reader, (0, 0, 255))
show.cue(name="go")
reads(reader, (255, 255, 255))
show.blackout(black=True)
reads(reader, (0, 0, 0))
show.pause(paused=True)
assert show.state()["paused"] and show.state()["timeline"]["clip"] == "second" and show.error() is None
assert framefan.senders() == []
reader.close()
show.close()
