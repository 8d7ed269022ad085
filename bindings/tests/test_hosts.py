"""What must hold in every toolkit, judged by screenshots."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from host import GREEN, Host
from screen import Pixels, Screen, bounds, has_colour
from support import eventually, run
from toolkits import TOOLKITS, Toolkit

RED, BLUE, BLACK = (250, 20, 10), (10, 30, 240), (0, 0, 0)


@pytest.fixture(scope="module", params=TOOLKITS)
def toolkit(request: pytest.FixtureRequest) -> Toolkit:
    return request.param


@pytest.fixture(scope="module")
def host(toolkit: Toolkit) -> Iterator[Host]:
    host = Host(toolkit.host)
    try:
        yield host
        # A host may exit with its panel and its engine open.
        host.ask("open")
    finally:
        assert host.end() == 0


@pytest.fixture
def panel(host: Host, screen: Screen) -> Iterator[None]:
    """For a test that opens the panel. Closing it must give the window back to the host."""
    host.ask("resize", 1080, 660)
    eventually(lambda: is_bare(screen))
    yield
    host.ask("close")
    host.ask("resize", 1080, 660)
    eventually(lambda: is_bare(screen))
    assert host.ask("outputs") == "0"


def is_bare(screen: Screen) -> bool:
    return bool(has_colour(screen.look()[:660, :1080], GREEN).all())


def play_checkerboard(host: Host, width: int, height: int, other: tuple[int, int, int] = BLUE) -> Pixels:
    board = np.array([RED, other], np.uint8)[np.indices((height, width)).sum(axis=0) % 2]
    Image.fromarray(board).save("board.png")
    host.ask("play", Path("board.png").resolve())
    return board


def picture(pixels: Pixels) -> Pixels:
    return pixels[bounds(has_colour(pixels, RED) | has_colour(pixels, BLUE))]


@pytest.mark.usefixtures("panel")
@pytest.mark.parametrize("size", [(960, 540), (301, 201)], ids=str)
def test_a_scaled_view_is_exact(host: Host, toolkit: Toolkit, screen: Screen, size: tuple[int, int]) -> None:
    assert float(host.ask("scale")) == toolkit.scale
    board = play_checkerboard(host, *size)
    host.ask("open", *size)
    eventually(lambda: np.array_equal(picture(screen.look()), board))
    # A view that is too large could hold the exact picture between bars.
    assert not has_colour(screen.look(), BLACK).any()


@pytest.mark.usefixtures("panel")
def test_the_picture_moves_while_the_ui_thread_is_blocked(host: Host, screen: Screen) -> None:
    host.ask("play", "clock")
    host.ask("open", 320, 180)
    eventually(lambda: not is_bare(screen))
    host.ask("block")
    seen = set[bytes]()
    eventually(lambda: seen.add(screen.look()[:220, :360].tobytes()) or len(seen) > 20)


@pytest.mark.usefixtures("panel")
def test_resizing_never_shows_black(host: Host, toolkit: Toolkit, screen: Screen) -> None:
    play_checkerboard(host, 64, 64, other=RED)
    host.ask("open")
    eventually(lambda: picture(screen.look()).shape == (660, 1080, 3))

    def has_followed(old: tuple[int, int], new: tuple[int, int]) -> bool:
        width, height = new
        pixels = screen.look()
        kept = pixels[: min(old[1], height), : min(old[0], width)]
        assert not has_colour(kept if toolkit.grows_black else pixels, BLACK).any()
        assert has_colour(pixels[:120, :120], RED).all()
        return picture(pixels).shape == (height, width, 3) and bool(has_colour(picture(pixels), RED).all())

    sizes = [(1080, 660), (300, 300), (1200, 180), (240, 720), (120, 120), (900, 600), (906, 606), (912, 600)]
    for old, new in pairwise(sizes):
        host.ask("resize", *new)
        eventually(partial(has_followed, old, new))


@pytest.mark.usefixtures("panel")
def test_mouse_and_keyboard_reach_the_host(host: Host, screen: Screen) -> None:
    board = play_checkerboard(host, 300, 200)
    host.ask("open", 300, 200)
    eventually(lambda: np.array_equal(picture(screen.look()), board))
    run("xdotool", "mousemove", "150", "100", "click", "1")
    eventually(lambda: "click" in host.events)
    eventually(lambda: run("xdotool", "key", "a") or "key" in host.events)


@pytest.mark.usefixtures("panel")
def test_the_parent_or_the_engine_may_go_first(host: Host, screen: Screen) -> None:
    board = play_checkerboard(host, 300, 200)
    assert host.ask("orphan").upper() == "DISPLAY"
    host.ask("open", 300, 200)
    eventually(lambda: np.array_equal(picture(screen.look()), board))
    host.ask("play", "testcard")
    eventually(lambda: picture(screen.look()).size == 0)


def test_200_panels_come_and_go_and_leak_nothing(host: Host, screen: Screen) -> None:
    def usage() -> tuple[int, ...]:
        return host.count("fd"), host.count("task"), screen.count_windows()

    play_checkerboard(host, 64, 36)
    host.ask("rounds", 10)
    before = usage()
    host.ask("rounds", 200)
    eventually(lambda: all(now <= then for now, then in zip(usage(), before, strict=True)))
