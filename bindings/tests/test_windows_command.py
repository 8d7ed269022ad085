"""The Windows build of the command, under Wine."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import eventually, run

pytestmark = pytest.mark.wine
FRAMEFAN = ["wine", os.environ.get("FRAMEFAN_EXE", "")]


@pytest.mark.parametrize("transport", ["shm", "gpu"])
def test_frames_cross_between_processes_byte_for_byte(transport: str) -> None:
    Image.fromarray(np.random.default_rng(7).integers(0, 256, (180, 320, 4), np.uint8)).save("noise.png")
    run(*FRAMEFAN, "render", "noise.png", "--out", "direct.png")
    source = f"share:{transport}"
    sending = [*FRAMEFAN, "send", "noise.png", "--name", transport, "--transport", transport]
    with subprocess.Popen(sending, stdin=subprocess.DEVNULL) as sender:
        try:
            eventually(lambda: f"{source}, 320x180" in run(*FRAMEFAN, "list"))
            run(*FRAMEFAN, "render", source, "--out", "shared.png")
            assert Path("shared.png").read_bytes() == Path("direct.png").read_bytes()
            run(*FRAMEFAN, "show", source, "--duration", "4", "--warmup", "0", "--stats", "stats.json")
            assert json.loads(Path("stats.json").read_text())["overall"]["pictures"] > 0
            assert transport in run(*FRAMEFAN, "send", "clock", "--name", transport, "--duration", "1", status=1)
        finally:
            sender.kill()
