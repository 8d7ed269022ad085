import numpy as np
from numpy.typing import NDArray

from ._choices import Format, number_of, unsigned
from ._errors import FramefanError
from ._library import Frame, call

# The first format of each depth is its default.
_CHANNELS: dict[Format, int] = {"rgba": 4, "bgra": 4, "bgrx": 4, "rgb": 3, "bgr": 3, "gray": 1}


def push(engine: int, pixels: NDArray[np.uint8], format: Format | None) -> None:
    pixels = np.asarray(pixels)
    if pixels.ndim == 2:
        pixels = pixels[..., np.newaxis]
    fitting = [name for name, channels in _CHANNELS.items() if pixels.shape[2:] == (channels,)]
    if pixels.dtype != np.uint8 or not fitting or not pixels.size:
        wanted = "uint8 of the shape (height, width) or (height, width, 1, 3 or 4)"
        raise FramefanError(f"a frame must be {wanted}, not {pixels.dtype} of the shape {pixels.shape}")
    if format is not None and format not in fitting:
        raise FramefanError(f"{format!r} does not fit the shape {pixels.shape}; choose {' or '.join(fitting)}")

    height, width, channels = pixels.shape
    row = width * channels
    # A crop needs no copy, but a flip, a transposition or a step does.
    if not pixels[0].flags.c_contiguous or pixels.strides[0] < row:
        pixels = np.ascontiguousarray(pixels)
    stride = pixels.strides[0] if height > 1 else row
    frame = Frame(
        pixels=pixels.ctypes.data,
        length=stride * (height - 1) + row,
        width=unsigned(width),
        height=unsigned(height),
        stride=unsigned(stride),
        format=number_of(format or fitting[0], Format),
    )
    call("engine_push", engine, frame)
