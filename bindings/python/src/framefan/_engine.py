import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._choices import Fit, Format, Route, Size, Smoothing, Timing, Transport, encoded, number_of, sides, unsigned
from ._errors import FramefanError, Status
from ._library import EngineOptions, OutputsOptions, ViewOptions, call, close_handle, open_handle, read_json
from ._outputs import Outputs, Reader, Sender, View

Value = str | os.PathLike[str] | bool | float | Sequence[float]


class Engine:
    """Plays one source on a render thread of its own.

    `source` is anything that `framefan show` takes. With none, the engine shows what you `push`.
    `settings` are parameters, or sources for image inputs. It stops when closed or collected, and at exit.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        canvas: Size | None = None,
        fps: float | None = None,
        smoothing: Smoothing = "off",
        depth: int | None = None,
        timing: Timing = "cadence",
        adapter: str | None = None,
        settings: Mapping[str, Value] | None = None,
    ) -> None:
        pairs = [encoded(name) + b"=" + _as_text(value) for name, value in (settings or {}).items()]
        width, height = sides(canvas)
        options = EngineOptions(
            source=None if source is None else encoded(source),
            adapter=None if adapter is None else encoded(adapter),
            settings=(c_char_p * len(pairs))(*pairs),
            setting_count=len(pairs),
            fps=fps or 0,
            canvas_width=width,
            canvas_height=height,
            smoothing=number_of(smoothing, Smoothing),
            depth=unsigned(depth or 0),
            timing=number_of(timing, Timing),
        )
        self._handle = open_handle("engine_create", options)
        self._close = weakref.finalize(self, close_handle, "engine_destroy", self._handle)

    def attach(
        self, parent: int, *, size: Size | None = None, fit: Fit = "fit", route: Route = "auto", name: str | None = None
    ) -> View:
        """Shows the picture in an X11 window or an HWND: at `size`, or else in all of it."""
        width, height = sides(size)
        options = ViewOptions(
            name=None if name is None else encoded(name),
            parent=unsigned(parent, 64),
            width=width,
            height=height,
            fit=number_of(fit, Fit),
            route=number_of(route, Route),
        )
        return View(self, open_handle("view_attach", self._handle, options))

    def open_outputs(
        self,
        *,
        windows: int | None = None,
        fullscreen: Sequence[str] = (),
        size: Size | None = None,
        fit: Fit = "fit",
        route: Route = "auto",
        hud: bool = False,
    ) -> Outputs:
        """Runs it as `framefan show` does: in a show file's outputs, which follow its edits, or else in windows."""
        monitors = [encoded(monitor) for monitor in ([fullscreen] if isinstance(fullscreen, str) else fullscreen)]
        width, height = sides(size)
        options = OutputsOptions(
            fullscreen=(c_char_p * len(monitors))(*monitors),
            fullscreen_count=len(monitors),
            windows=unsigned(windows or 0),
            width=width,
            height=height,
            fit=number_of(fit, Fit),
            route=number_of(route, Route),
            hud=hud,
        )
        return Outputs(self, open_handle("outputs_open", self._handle, options))

    def send(self, name: str, transport: Transport = "auto") -> Sender:
        """Offers the picture to other processes as the source `share:NAME`."""
        return Sender(self, open_handle("sender_start", self._handle, encoded(name), number_of(transport, Transport)))

    def open_reader(self, size: Size) -> Reader:
        """Starts keeping the newest picture, fitted into `size`."""
        return Reader(self, open_handle("reader_open", self._handle, *sides(size)), size)

    def push(self, pixels: NDArray[np.uint8], format: Format | None = None) -> None:
        """Shows a copy of an sRGB frame: grey, RGB or RGBA by its shape, unless `format` says otherwise."""
        _frames.push(self._handle, pixels, format)

    def set(self, name: str, value: Value, over: float = 0.0, ease: str = "in-out") -> None:
        """Sets a parameter of a shader or a show, or glides to the value `over` so many seconds."""
        call("engine_glide", self._handle, encoded(name), _as_text(value), over, encoded(ease))

    def cue(self, name: str) -> None:
        """Fires a cue of a show."""
        call("engine_cue", self._handle, encoded(name))

    def pause(self, paused: bool = True) -> None:
        """Stops or resumes the show's time."""
        call("engine_pause", self._handle, bool(paused))

    def blackout(self, black: bool = True) -> None:
        """Turns every output black, or brings the picture back."""
        call("engine_blackout", self._handle, bool(black))

    def command(self, command: str, name: str | None = None, value: Value | None = None) -> int:
        """Sends any command by the name that the HTTP API knows it by, and gives its number for `outcome`.

        For "blackout", "freeze", "record" and "stream", `name` may be an output's.
        """
        parts = [None if name is None else encoded(name), None if value is None else _as_text(value)]
        return open_handle("engine_submit", self._handle, encoded(command), *parts)

    def outcome(self, command: int, timeout: float = 2.0) -> dict[str, Any]:
        """Whether a command is applied, waits or is refused, and why. It waits for the command to be looked at."""
        return dict(read_json("engine_outcome", self._handle, command, round(min(max(timeout, 0), 3600) * 1000)))

    def health(self) -> list[dict[str, Any]]:
        """How each source, output and edit is doing."""
        return list(self.state()["health"])

    def error(self) -> FramefanError | None:
        """Why no new pictures are being made. The engine keeps its last one, and tries again by itself."""
        try:
            call("engine_check", self._handle)
        except FramefanError as error:
            if error.status == Status.INVALID_HANDLE:
                raise
            return error
        return None

    def stats(self) -> dict[str, Any]:
        """What `framefan show --stats` writes."""
        return dict(read_json("engine_stats", self._handle))

    def restart_stats(self) -> None:
        """Forgets the statistics so far, as after a warm-up."""
        call("engine_restart_stats", self._handle)

    def state(self) -> dict[str, Any]:
        """The engine's state, with its parameters, cues and health."""
        return dict(read_json("engine_state", self._handle))

    @property
    def closed(self) -> bool:
        """Whether it has been closed."""
        return not self._close.alive

    def close(self) -> None:
        """Stops it, and closes its views, senders, readers and outputs. It may be called again."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def senders() -> list[dict[str, Any]]:
    """This user's live senders, each with its name, size, fps, transport, process and receivers."""
    return list(read_json("senders"))


def _as_text(value: Value) -> bytes:
    if isinstance(value, str | os.PathLike):
        return encoded(value)
    return ",".join(str(part).lower() for part in np.ravel(value).tolist()).encode()
