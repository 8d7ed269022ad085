"""Builds the C tests against an installed library, as a user would, and runs each in a process of its own."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import REPOSITORY, run

SOURCES = sorted(Path(__file__).with_name("c").glob("*.c"))
NAMES = [name for source in SOURCES for name in re.findall(r"TEST\((\w+)\)", source.read_text())]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    prefix = tmp_path_factory.mktemp("a prefix")
    run(REPOSITORY / "scripts/install-library", prefix, os.environ["FRAMEFAN_BUILD"])
    yield prefix
    run("rm", "-r", prefix)


def flags(prefix: Path, *options: str) -> list[str]:
    return shlex.split(run("pkg-config", f"--with-path={prefix}/lib/pkgconfig", *options, "framefan"))


def build(prefix: Path, name: str, linking: list[str]) -> Path:
    language = ["-std=c11", "-D_POSIX_C_SOURCE=200809L", "-pthread", *STRICT]
    run("cc", *language, *SOURCES, "-o", prefix / name, *flags(prefix, "--cflags"), *linking, "-lX11", "-lXRes")
    return prefix / name


@pytest.fixture(scope="module")
def program(prefix: Path) -> Path:
    return build(prefix, "shared", [*flags(prefix, "--libs"), f"-Wl,-rpath,{prefix}/lib"])


@pytest.mark.parametrize("name", NAMES)
def test_from_c(program: Path, name: str) -> None:
    print(run(program, name))


def test_a_program_from_the_first_release_works(prefix: Path) -> None:
    source, linking = Path(__file__).with_name("compatibility.c"), f"-Wl,-rpath,{prefix}/lib"
    run("cc", *STRICT, source, "-o", prefix / "first", *flags(prefix, "--cflags", "--libs"), linking)
    run(prefix / "first")


def test_the_static_library_works_alone(prefix: Path) -> None:
    linking = [flag.replace("-lframefan_c", "-l:libframefan_c.a") for flag in flags(prefix, "--libs", "--static")]
    # GNU ld takes ten times as long over a debug build as the linker that Rust brings.
    linking += ["-fuse-ld=lld", f"-B{Path(run('rustc', '--print', 'target-libdir').strip()).parent}/bin/gcc-ld"]
    program = build(prefix, "static", [*linking, "-s", "-Wl,--gc-sections"])
    assert "framefan" not in run("ldd", program)
    run(program, "a_view_follows_its_parent_unless_it_has_a_size")


def test_the_header_suits_c99_and_cpp_and_lists_all_that_is_exported(prefix: Path) -> None:
    header = prefix / "include/framefan.h"
    run("cc", "-std=c99", "-fsyntax-only", *STRICT, header)
    run("c++", "-std=c++11", "-fsyntax-only", "-xc++", *STRICT, header)
    declarations = re.findall(r"^// Threads:.*\n(?://.*\n)*\w.*\b(framefan_\w+)\(", header.read_text(), re.M)
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", prefix / "lib/libframefan_c.so").split()
    assert sorted(exported) == sorted(declarations), "each function must be declared, with its thread rules"
