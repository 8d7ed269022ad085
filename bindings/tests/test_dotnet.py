"""The .NET library, taken from its package, on Windows under Wine and on Linux."""

import os
import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from support import run
from toolkits import dotnet

pytestmark = pytest.mark.wine
CHECKS = re.findall(r'\["(\w+)"\] = \(\)', (Path(__file__).parent / "dotnet/LibraryChecks/Program.cs").read_text())


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("system", ["windows", "linux"])
def test_from_dotnet(system: str, check: str) -> None:
    command = dotnet("LibraryChecks")
    run(*(command if system == "windows" else ["dotnet", command[-1]]), check)


@pytest.mark.parametrize("name", ["Framefan", "Framefan.WinForms", "Framefan.Wpf"])
def test_a_package_has_its_reference_and_only_the_library_has_native_code(name: str) -> None:
    [package] = Path(os.environ["FRAMEFAN_DOTNET_BUILD"], "package/debug").glob(f"{name}.[0-9]*.nupkg")
    with ZipFile(package) as archive:
        files = {Path(file).name for file in archive.namelist()}
    assert {f"{name}.dll", f"{name}.xml"} <= files
    assert ("framefan_c.dll" in files) == (name == "Framefan")
