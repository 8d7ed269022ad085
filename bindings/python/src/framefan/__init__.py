"""Renders a GPU picture once and shows it in many panels of your own application.

Start an `Engine`, and give it to the widgets in `framefan.qt` or `framefan.tk`, or attach it to any native window.
Everything may be called from any thread, and releases the GIL while it waits. Sizes are physical pixels.
"""

from ._choices import Fit, Format, Route, Size, Smoothing, Timing, Transport
from ._engine import Engine, senders
from ._errors import FramefanError, Status
from ._mount import Mount
from ._outputs import Outputs, Reader, Sender, View

__all__ = [
    "Engine",
    "Fit",
    "Format",
    "FramefanError",
    "Mount",
    "Outputs",
    "Reader",
    "Route",
    "Sender",
    "Size",
    "Smoothing",
    "Status",
    "Timing",
    "Transport",
    "View",
    "senders",
]
