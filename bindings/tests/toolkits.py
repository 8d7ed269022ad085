"""How to start each toolkit's test host and sample, at 150% scaling."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass(frozen=True)
class Toolkit:
    host: list[str]
    sample: list[str]
    scale: float = 1.5
    # Under Wine, the area that a window gains is black at first, even with no view in it.
    grows_black: bool = False


def _python(name: str, *scaling: str, scale: float = 1.5) -> Toolkit:
    python = ["env", "NO_AT_BRIDGE=1", *scaling, sys.executable]
    host = Path(__file__).with_name("hosts") / f"{name}_host.py"
    return Toolkit([*python, str(host)], [*python, "-m", f"framefan.samples.{name}"], scale)


def dotnet(program: str) -> list[str]:
    """Runs a .NET program that scripts/test-wine has built."""
    folder = os.environ.get("FRAMEFAN_DOTNET_BUILD", "")
    return ["wine", os.environ.get("FRAMEFAN_DOTNET_EXE", ""), f"{folder}/bin/{program}/debug/{program}.dll"]


def _dotnet(name: str) -> object:
    toolkit = Toolkit(dotnet(f"{name}Host"), dotnet(f"{name}Sample"), grows_black=True)
    return pytest.param(toolkit, id=name.lower(), marks=pytest.mark.wine)


TOOLKITS = [
    pytest.param(_python("qt", "QT_QPA_PLATFORM=xcb", "QT_FONT_DPI=96", "QT_SCALE_FACTOR=1.5"), id="qt"),
    pytest.param(_python("tk"), id="tk"),
    # GTK 3 scales windows by whole numbers. At 150% they are doubled, and text is shrunk.
    pytest.param(_python("gtk", "GDK_SCALE=2", "GDK_DPI_SCALE=0.75", scale=2), id="gtk"),
    _dotnet("WinForms"),
    _dotnet("Wpf"),
]
