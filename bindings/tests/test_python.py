"""The parts of the Python package that need no window."""

import gc
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import framefan
from framefan import Engine, Format, FramefanError, Reader, Status
from screen import Pixels
from support import REPOSITORY, eventually, run

NOISE = np.random.default_rng(7).integers(0, 256, (40, 60, 4), np.uint8)
NOISE[..., 3] = 255
SHADER = """//@param tint: vec3f = 1, 0, 0
@fragment fn main() -> @location(0) vec4f { return vec4f(frame.tint, 1.0); }
"""
SHOW = """version = 1
canvas = "16x16"
start = "red"
clips.red = { source = "tint.wgsl" }
clips.blue = { source = "tint.wgsl", set = { tint = "0,0,1" } }
links = [{ from = "red", to = "blue", cue = "go" }]
"""


@pytest.fixture(scope="module")
def engine() -> Iterator[Engine]:
    with Engine() as engine:
        yield engine


def reads(reader: Reader, rgb: Pixels | tuple[int, int, int]) -> None:
    eventually(lambda: (reader.read(timeout=60)[..., :3] == rgb).all())


def fails(call: Callable[[], object], status: Status, text: str) -> None:
    with pytest.raises(FramefanError, match=text) as failure:
        call()
    assert failure.value.status == status


def test_the_wheel_holds_the_library_and_is_typed() -> None:
    package = Path(framefan.__file__).parent
    assert not package.is_relative_to(REPOSITORY / "bindings")
    assert {"libframefan_c.so", "py.typed"} <= {path.name for path in package.iterdir()}


def test_the_numbers_are_those_of_the_header() -> None:
    header = (REPOSITORY / "crates/framefan-ffi/include/framefan.h").read_text()

    def constants(kind: str) -> dict[str, int]:
        return {name: int(number) for name, number in re.findall(rf"FRAMEFAN_{kind.upper()}_(\w+) = (\d+)", header)}

    assert constants("Status") == {status.name: status.value for status in Status}
    for kind in ["Fit", "Format", "Route", "Smoothing", "Timing", "Transport"]:
        names = [name.replace("1:1", "one_to_one").upper() for name in get_args(getattr(framefan, kind))]
        assert constants(kind) == {name: number for number, name in enumerate(names)}


@pytest.mark.parametrize(
    ("frame", "format", "rgb"),
    [
        pytest.param(NOISE, None, NOISE[..., :3], id="rgba"),
        pytest.param(NOISE, "bgra", NOISE[..., 2::-1], id="bgra"),
        pytest.param(NOISE[..., ::-1], "bgrx", NOISE[..., 1:], id="bgrx"),
        pytest.param(NOISE[..., :3], None, NOISE[..., :3], id="rgb"),
        pytest.param(NOISE[..., :3].copy(), "bgr", NOISE[..., 2::-1], id="bgr"),
        pytest.param(NOISE[..., 0], None, NOISE[..., :1], id="gray"),
        pytest.param(NOISE[5:-3, 7:-2], None, NOISE[5:-3, 7:-2, :3], id="cropped"),
        pytest.param(NOISE[::-1], None, NOISE[::-1, :, :3], id="flipped"),
        pytest.param(NOISE.swapaxes(0, 1), None, NOISE.swapaxes(0, 1)[..., :3], id="transposed"),
        pytest.param(np.broadcast_to(NOISE[0], NOISE.shape), None, NOISE[:1, :, :3], id="broadcast"),
    ],
)
def test_a_numpy_frame_comes_back_exactly(engine: Engine, frame: Pixels, format: Format | None, rgb: Pixels) -> None:
    with engine.open_reader((frame.shape[1], frame.shape[0])) as reader:
        engine.push(frame, format)
        reads(reader, rgb)


def test_bad_input_is_an_error(engine: Engine) -> None:
    invalid = Status.INVALID_ARGUMENT
    fails(lambda: engine.push(NOISE.astype(float)), invalid, "not float64")
    fails(lambda: engine.push(NOISE[..., :2]), invalid, "shape")
    fails(lambda: engine.push(NOISE[:0]), invalid, "shape")
    fails(lambda: engine.push(NOISE, "rgb"), invalid, "choose rgba")
    fails(lambda: engine.attach(-1), invalid, "out of range")
    fails(lambda: engine.attach(5, size=(1 << 32, 1)), invalid, "out of range")
    fails(lambda: engine.attach(0x7777777), Status.DISPLAY, "no window 0x7777777")
    fails(lambda: engine.cue("a\0b"), invalid, "zero character")
    fails(lambda: engine.cue("go"), invalid, "no cue 'go'")
    fails(lambda: Engine(smoothing="best"), invalid, "off, auto")
    fails(lambda: Engine("missing.png"), Status.SOURCE, "missing.png")


def test_parameters_are_set_at_the_start_and_later() -> None:
    Path("tint.wgsl").write_text(SHADER)
    with Engine(Path("tint.wgsl"), canvas=(16, 16), settings={"tint": (0, 1, 0)}) as engine:
        reader = engine.open_reader((16, 16))
        reads(reader, (0, 255, 0))
        engine.set("tint", np.array([0.0, 0.0, 1.0]))
        reads(reader, (0, 0, 255))
        assert engine.state()["parameters"][0]["value"] == [0, 0, 1]
        assert engine.error() is None
        fails(lambda: engine.push(NOISE), Status.INVALID_ARGUMENT, "plays a source")
    fails(reader.read, Status.INVALID_HANDLE, "no open reader")
    fails(engine.stats, Status.INVALID_HANDLE, "no open engine")
    reader.close()


def test_a_cue_moves_a_show_on() -> None:
    Path("tint.wgsl").write_text(SHADER)
    Path("show.toml").write_text(SHOW)
    with Engine("show.toml") as engine:
        reader = engine.open_reader((16, 16))
        reads(reader, (255, 0, 0))
        engine.cue("go")
        reads(reader, (0, 0, 255))


def test_smoothing_is_chosen() -> None:
    with Engine("clock", canvas=(64, 36), smoothing="blend", depth=1) as engine:
        engine.open_reader((64, 36)).read(timeout=60)
        eventually(lambda: engine.stats().get("smoothing"))


def test_frames_are_shared_until_the_sender_is_collected() -> None:
    sending = Engine()
    sending.push(NOISE)
    sending.send("from Python")
    assert [sender["name"] for sender in framefan.senders()] == ["from Python"]
    with Engine("share:from Python", timing="latest") as receiving:
        reads(receiving.open_reader((60, 40)), NOISE[..., :3])
        del sending
        gc.collect()
        eventually(lambda: (error := receiving.error()) and error.status == Status.NO_SIGNAL)
    assert framefan.senders() == []


def test_the_driver_stays_loaded_for_its_exit_handlers() -> None:
    script = "import framefan; framefan.Engine('clock').close(); print(open('/proc/self/maps').read())"
    assert re.search(r"libvulkan_\w+\.so|libGLX_nvidia", run(sys.executable, "-c", script))


def test_a_missing_library_says_what_to_do() -> None:
    script = "import framefan; framefan.Engine()"
    assert "with pip" in run("env", "FRAMEFAN_LIBRARY=/missing.so", sys.executable, "-c", script, status=1)


def test_a_program_from_the_first_release_works() -> None:
    run(sys.executable, Path(__file__).with_name("first-release") / "program.py")
