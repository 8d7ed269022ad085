import json
from pathlib import Path

import pytest

from support import run
from toolkits import TOOLKITS, Toolkit


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_a_sample_opens_its_views_and_writes_their_statistics(toolkit: Toolkit) -> None:
    flags = "clock --windows 20 --size 161x91 --canvas 320x180 --fps 30 --duration 1.5 --warmup 0 --stats stats.json"
    run(*toolkit.sample, *flags.split())
    stats = json.loads(Path("stats.json").read_text())
    assert (stats["version"], stats["canvas"]) == (1, {"width": 320, "height": 180})
    assert [output["size"] for output in stats["outputs"]] == [{"width": 161, "height": 91}] * 20
    assert stats["overall"]["pictures"] > 0

    assert "missing.png" in run(*toolkit.sample, "missing.png", status=1)
    assert "--windows" in run(*toolkit.sample, "clock", "--windows", "0", status=2)
