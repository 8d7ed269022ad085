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


@pytest.mark.parametrize("header", ["its own", "today's"])
def test_a_program_from_the_first_release_works(prefix: Path, header: str) -> None:
    folder, linking = Path(__file__).with_name("first-release"), f"-Wl,-rpath,{prefix}/lib"
    includes = [f"-I{folder}"] if header == "its own" else flags(prefix, "--cflags")
    run("cc", *STRICT, *includes, folder / "program.c", "-o", prefix / "first", *flags(prefix, "--libs"), linking)
    run(prefix / "first")


def test_all_that_the_first_header_declared_is_still_declared(prefix: Path) -> None:
    def declarations(header: Path) -> set[str]:
        code = run("cc", "-E", "-P", header)
        lines = {" ".join(line.split()) for line in re.split(r"[;{}]", code)}
        return set(re.findall(r"FRAMEFAN_\w+ = \d+", code)) | {line for line in lines if "FRAMEFAN_" not in line}

    first = declarations(Path(__file__).with_name("first-release") / "framefan.h")
    assert "FRAMEFAN_STATUS_OK = 0" in first and any("framefan_engine_push" in line for line in first)
    assert first - declarations(prefix / "include/framefan.h") == set()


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
