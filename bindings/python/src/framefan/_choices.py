"""Checks arguments that ctypes would pass on in silence. Each choice is in the order of the C ABI's numbers."""

import operator
import os
from typing import Literal, get_args

from ._errors import FramefanError

Size = tuple[int, int]
Smoothing = Literal["off", "auto", "candidate", "flow", "blend"]
Timing = Literal["cadence", "latest"]
Fit = Literal["fit", "fill", "stretch", "1:1"]
Route = Literal["auto", "gpu", "bitmap"]
Transport = Literal["auto", "gpu", "shm", "thumbnail"]
Format = Literal["rgba", "bgra", "rgb", "bgr", "bgrx", "gray"]


def number_of(choice: str, kind: object) -> int:
    names: tuple[str, ...] = get_args(kind)
    if choice not in names:
        raise FramefanError(f"{choice!r} is not one of {', '.join(names)}")
    return names.index(choice)


def unsigned(value: int, bits: int = 32) -> int:
    if not 0 <= operator.index(value) < 1 << bits:
        raise FramefanError(f"{value} is out of range")
    return operator.index(value)


def sides(size: Size | None) -> Size:
    width, height = (0, 0) if size is None else size
    return unsigned(width), unsigned(height)


def encoded(text: str | os.PathLike[str]) -> bytes:
    data = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in data:
        raise FramefanError(f"{text!r} contains a zero character")
    return data
