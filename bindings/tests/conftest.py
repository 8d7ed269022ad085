import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

import wine
from screen import Screen


@pytest.fixture(scope="session", autouse=True)
def screen() -> Iterator[Screen]:
    """Keeps every test away from the user's own display and senders."""
    with tempfile.TemporaryDirectory() as folder:
        screen = Screen()
        # Made under Wine, it would be open to others, which the Linux build refuses.
        Path(folder, "senders").mkdir(mode=0o700)
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ.update(DISPLAY=screen.name, XDG_RUNTIME_DIR=folder, FRAMEFAN_SHARE_DIR=f"{folder}/senders")
        yield screen


@pytest.fixture(scope="session", autouse=True)
def windows(request: pytest.FixtureRequest, screen: Screen) -> Iterator[None]:
    is_needed = any(test.get_closest_marker("wine") for test in request.session.items)
    with wine.running() if is_needed else contextlib.nullcontext():
        yield


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
