"""The C ABI, as `framefan.h` declares it."""

import ctypes
import functools
import json
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import FramefanError, Status


class _Versioned(ctypes.Structure):
    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class EngineOptions(_Versioned):
    _fields_ = (
        ("struct_size", c_size_t),
        ("source", c_char_p),
        ("adapter", c_char_p),
        ("settings", POINTER(c_char_p)),
        ("setting_count", c_size_t),
        ("fps", c_double),
        ("canvas_width", c_uint32),
        ("canvas_height", c_uint32),
        ("smoothing", c_uint32),
        ("depth", c_uint32),
        ("timing", c_uint32),
        ("reserved", c_uint32),
    )


class ViewOptions(_Versioned):
    _fields_ = (
        ("struct_size", c_size_t),
        ("name", c_char_p),
        ("parent", c_uint64),
        ("width", c_uint32),
        ("height", c_uint32),
        ("fit", c_uint32),
        ("route", c_uint32),
    )


class OutputsOptions(_Versioned):
    _fields_ = (
        ("struct_size", c_size_t),
        ("fullscreen", POINTER(c_char_p)),
        ("fullscreen_count", c_size_t),
        ("windows", c_uint32),
        ("width", c_uint32),
        ("height", c_uint32),
        ("fit", c_uint32),
        ("route", c_uint32),
        ("hud", c_uint32),
    )


class Frame(_Versioned):
    _fields_ = (
        ("struct_size", c_size_t),
        ("pixels", c_void_p),
        ("length", c_size_t),
        ("width", c_uint32),
        ("height", c_uint32),
        ("stride", c_uint32),
        ("format", c_uint32),
    )


_ARGUMENTS: dict[str, list[Any]] = {
    "engine_create": [POINTER(EngineOptions), POINTER(c_uint64)],
    "engine_destroy": [c_uint64],
    "engine_push": [c_uint64, POINTER(Frame)],
    "engine_glide": [c_uint64, c_char_p, c_char_p, c_double, c_char_p],
    "engine_cue": [c_uint64, c_char_p],
    "engine_pause": [c_uint64, c_int32],
    "engine_blackout": [c_uint64, c_int32],
    "engine_command": [c_uint64, c_char_p, c_char_p, c_char_p],
    "engine_submit": [c_uint64, c_char_p, c_char_p, c_char_p, POINTER(c_uint64)],
    "engine_outcome": [c_uint64, c_uint64, c_uint32, POINTER(c_char_p)],
    "engine_check": [c_uint64],
    "engine_stats": [c_uint64, POINTER(c_char_p)],
    "engine_restart_stats": [c_uint64],
    "engine_state": [c_uint64, POINTER(c_char_p)],
    "view_attach": [c_uint64, POINTER(ViewOptions), POINTER(c_uint64)],
    "view_resize": [c_uint64, c_uint32, c_uint32],
    "view_size": [c_uint64, POINTER(c_uint32), POINTER(c_uint32)],
    "view_detach": [c_uint64],
    "outputs_open": [c_uint64, POINTER(OutputsOptions), POINTER(c_uint64)],
    "outputs_wait": [c_uint64, c_uint32],
    "outputs_close": [c_uint64],
    "sender_start": [c_uint64, c_char_p, c_uint32, POINTER(c_uint64)],
    "sender_stop": [c_uint64],
    "senders": [POINTER(c_char_p)],
    "reader_open": [c_uint64, c_uint32, c_uint32, POINTER(c_uint64)],
    "reader_read": [c_uint64, c_void_p, c_size_t, c_uint32],
    "reader_close": [c_uint64],
}


@functools.cache
def _load() -> ctypes.CDLL:
    name = {"win32": "framefan_c.dll", "darwin": "libframefan_c.dylib"}.get(sys.platform, "libframefan_c.so")
    path = os.environ.get("FRAMEFAN_LIBRARY") or str(Path(__file__).with_name(name))
    try:
        library = ctypes.CDLL(path)
    except OSError as cause:
        remedy = f"Install the package with pip, or set FRAMEFAN_LIBRARY to the path of {name}"
        raise FramefanError(f"cannot load Framefan's library ({cause}). {remedy}", Status.SYSTEM) from cause
    for function, arguments in _ARGUMENTS.items():
        getattr(library, f"framefan_{function}").argtypes = arguments
    library.framefan_last_error.restype = c_char_p
    library.framefan_text_free.argtypes = [c_char_p]
    library.framefan_text_free.restype = None
    return library


def call(function: str, *arguments: object) -> None:
    library = _load()
    if status := getattr(library, f"framefan_{function}")(*arguments):
        raise FramefanError(library.framefan_last_error().decode(), Status(status))


def open_handle(function: str, *arguments: object) -> int:
    handle = c_uint64()
    call(function, *arguments, handle)
    return handle.value


def close_handle(function: str, handle: int) -> None:
    """A handle that is closed already, alone or with its engine, is no error."""
    getattr(_load(), f"framefan_{function}")(handle)


def read_json(function: str, *arguments: object) -> Any:  # noqa: ANN401
    text = c_char_p()
    call(function, *arguments, text)
    try:
        return json.loads(text.value or b"")
    finally:
        _load().framefan_text_free(text)
