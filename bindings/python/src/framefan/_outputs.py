import time
from ctypes import c_uint32
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ._choices import Size, sides, unsigned
from ._errors import FramefanError, Status
from ._library import call, close_handle

# Between two such waits, Python handles Ctrl-C.
_WAIT_MS = 100


class _Output:
    _CLOSE: ClassVar[str]

    def __init__(self, engine: object, handle: int) -> None:
        # Keeps the engine running for as long as this is in use.
        self._engine = engine
        self._handle = handle

    def close(self) -> None:
        """Takes it from the engine, which waits for a frame. It may be called again."""
        close_handle(self._CLOSE, self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class View(_Output):
    """The picture in a native window, until this or its engine is closed. See `Engine.attach`."""

    _CLOSE = "view_detach"

    @property
    def size(self) -> Size:
        """Its present size. It raises `FramefanError` once the parent is destroyed."""
        width, height = c_uint32(), c_uint32()
        call("view_size", self._handle, width, height)
        return width.value, height.value

    def resize(self, size: Size | None) -> None:
        """Gives it a fixed size or, with `None`, makes it follow its parent."""
        call("view_resize", self._handle, *sides(size))


class Outputs(_Output):
    """The engine's own windows, monitors and senders, until this or it is closed. See `Engine.open_outputs`."""

    _CLOSE = "outputs_close"

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until the user ends the show. It returns `False` if that is still running after `timeout` seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while True:
            left_ms = _WAIT_MS if deadline is None else max(0, round((deadline - time.monotonic()) * 1000))
            try:
                call("outputs_wait", self._handle, min(left_ms, _WAIT_MS))
            except FramefanError as error:
                if error.status != Status.TIMEOUT:
                    raise
                if left_ms == 0:
                    return False
            else:
                return True


class Sender(_Output):
    """Offers the picture to other processes, until this or its engine is closed. See `Engine.send`."""

    _CLOSE = "sender_stop"


class Reader(_Output):
    """Brings pictures into memory, until this or its engine is closed. See `Engine.open_reader`."""

    _CLOSE = "reader_close"

    def __init__(self, engine: object, handle: int, size: Size) -> None:
        super().__init__(engine, handle)
        self._size = size

    def read(self, timeout: float = 5.0) -> NDArray[np.uint8]:
        """The newest unread picture as RGBA. After `timeout` seconds without one, it raises `FramefanError`."""
        width, height = self._size
        rgba = np.empty((height, width, 4), np.uint8)
        call("reader_read", self._handle, rgba.ctypes.data, rgba.nbytes, unsigned(round(timeout * 1000)))
        return rgba
