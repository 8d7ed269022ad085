from ._choices import Fit, Size
from ._engine import Engine
from ._outputs import View


class Mount:
    """Keeps a view attached while a widget has both an engine and a native window. Widgets are built on it."""

    def __init__(self, engine: Engine | None, size: Size | None = None, fit: Fit = "fit") -> None:
        self._engine = engine
        self._size = size
        self._fit = fit
        self._parent: int | None = None
        self._view: View | None = None

    @property
    def view(self) -> View | None:
        """The view, while there is one."""
        return self._view

    @property
    def size(self) -> Size | None:
        """The view's fixed size, or `None` if it fills the window."""
        return self._size

    def set_size(self, size: Size | None) -> None:
        """Changes `size`."""
        if self._view:
            self._view.resize(size)
        self._size = size

    def set_engine(self, engine: Engine | None) -> None:
        """Shows another engine's picture, or none."""
        if engine is not self._engine:
            self._engine = engine
            self._reattach()

    def set_parent(self, parent: int | None) -> None:
        """Gives the widget's native window, or `None` when it has lost it."""
        if parent != self._parent:
            self._parent = parent
            self._reattach()

    def _reattach(self) -> None:
        if self._view:
            self._view.close()
            self._view = None
        if self._engine and self._parent and not self._engine.closed:
            self._view = self._engine.attach(self._parent, size=self._size, fit=self._fit)
