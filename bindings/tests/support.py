import subprocess
import time
from collections.abc import Callable
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
# Only a hang takes this long.
PATIENCE_S = 60


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def run(*command: str | Path, status: int = 0) -> str:
    """What the command printed, once it has ended with `status`."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=2 * PATIENCE_S
    )
    printed = result.stdout.decode(errors="replace")
    assert result.returncode == status, printed
    return printed
