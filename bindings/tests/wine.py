import contextlib
import os
import subprocess
from collections.abc import Iterator

from support import PATIENCE_S

SETTINGS = [
    (r"HKCU\Control Panel\Desktop", "LogPixels", "REG_DWORD", "144"),
    # WPF's own Direct3D rendering does not work under Wine.
    (r"HKCU\Software\Microsoft\Avalon.Graphics", "DisableHWAcceleration", "REG_DWORD", "1"),
    # A crash must end the program, and not wait in a debugger.
    (r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\AeDebug", "Debugger", "REG_SZ", "false"),
]


@contextlib.contextmanager
def running() -> Iterator[None]:
    """Keeps the Windows session that scripts/test-wine names alive, at 150% scaling."""
    # The override stops Wine from fetching its own .NET and browser.
    _call("env", "WINEDLLOVERRIDES=mscoree,mshtml=", "wine", "wineboot")
    for key, name, kind, value in SETTINGS:
        _call("wine", "reg", "add", key, "/f", "/v", name, "/t", kind, "/d", value)
    _stop()
    _call("wineserver", "--persistent")
    try:
        _call("wine", "wineboot")
        yield
    finally:
        _stop()


def _stop() -> None:
    assert os.environ["WINEPREFIX"], "it would end the user's own Wine programs"
    subprocess.run(["wineserver", "--kill"], check=False)
    _call("wineserver", "--wait")


def _call(*command: str) -> None:
    # Wine's services outlive the command, and would hold a pipe open.
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True, timeout=5 * PATIENCE_S)
