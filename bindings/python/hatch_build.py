"""Builds the C library with Cargo and puts it into the wheel.

FRAMEFAN_LIBRARY names a library that is already built. FRAMEFAN_CARGO_ARGS replaces Cargo's arguments.
"""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).resolve().parents[1]
        library = Path(os.environ.get("FRAMEFAN_LIBRARY") or build(repository))
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["force_include"][str(library.resolve())] = f"framefan/{library.name}"
        build_data["extra_metadata"] |= {str(path): f"licenses/{path.name}" for path in repository.glob("LICENSE-*")}
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")


def build(repository: Path) -> str:
    if not shutil.which("cargo"):
        raise RuntimeError("Building Framefan needs Rust. Install it with rustup, or set FRAMEFAN_LIBRARY.")
    arguments = shlex.split(os.environ.get("FRAMEFAN_CARGO_ARGS", "--release -p framefan-ffi"))
    command = ["cargo", "build", "--locked", "--message-format=json-render-diagnostics", *arguments]
    messages = subprocess.run(command, cwd=repository, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    files: list[str] = [name for line in messages for name in json.loads(line).get("filenames", [])]
    return next(name for name in files if name.endswith(("framefan_c.so", "framefan_c.dll", "framefan_c.dylib")))
