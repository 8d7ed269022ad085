"""The half of a test host that is the same for every toolkit. `host.py` describes the orders."""

import abc
import os
import queue
import sys
import threading
import time
import traceback

from framefan import Engine, FramefanError, Size

TICK_MS = 5


def say(*words: object) -> None:
    print(*words, flush=True)


class Orders(abc.ABC):
    def __init__(self) -> None:
        self.engine = Engine()
        self._lines = queue.Queue[list[str]]()
        self._is_busy = False
        threading.Thread(target=self._read, daemon=True).start()

    @abc.abstractmethod
    def scale(self) -> float: ...

    @abc.abstractmethod
    def add_panel(self, size: Size | None) -> None: ...

    @abc.abstractmethod
    def close(self) -> None: ...

    @abc.abstractmethod
    def resize_window(self, size: Size) -> None: ...

    @abc.abstractmethod
    def open_bare_window(self) -> int:
        """Makes a native window that `close` destroys."""

    @abc.abstractmethod
    def handle_events(self) -> None: ...

    def tick(self) -> bool:
        """Carries out the next order. It returns false at the end of the input."""
        if self._is_busy or self._lines.empty():
            return True
        words = self._lines.get()
        if not words:
            return False
        self._is_busy = True
        try:
            answer = getattr(self, words[0])(*words[1:])
        except Exception:
            # Toolkits would print it and carry on.
            traceback.print_exc()
            os._exit(1)
        self._is_busy = False
        say("ok", "" if answer is None else answer)
        if words == ["block"]:
            time.sleep(2)
            while self._lines.empty():
                time.sleep(0.01)
        return True

    def play(self, source: str) -> None:
        self.engine.close()
        self.engine = Engine(source)

    def open(self, *size: str) -> None:
        self.add_panel((int(size[0]), int(size[1])) if size else None)

    def resize(self, width: str, height: str) -> None:
        self.resize_window((int(width), int(height)))

    def block(self) -> None:
        self.handle_events()

    def orphan(self) -> str:
        with self.engine.attach(self.open_bare_window()) as view:
            self.close()
            try:
                while view.size:
                    self.handle_events()
            except FramefanError as error:
                return error.status.name
        return ""

    def rounds(self, count: str) -> None:
        for _ in range(int(count)):
            self.add_panel((64, 36))
            while not self.outputs():
                self.handle_events()
            self.close()
            while self.outputs():
                self.handle_events()

    def outputs(self) -> int:
        return len(self.engine.stats()["outputs"])

    def _read(self) -> None:
        for line in sys.stdin:
            self._lines.put(line.split())
        self._lines.put([])
