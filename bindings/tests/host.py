"""Drives a test host: a borderless green window of a real toolkit, which takes one order a line on its UI thread.

    scale              answers with the toolkit's scaling
    play SOURCE        closes the engine, and starts another
    open [W H]         adds the panel: of that physical size and away from the edges, or else stretched over the window
    close              removes the panel in the toolkit's way
    resize W H         resizes the window, in physical pixels
    block              answers, then blocks the UI thread for 2 s and until the next order
    orphan             destroys a window under a bare view, and answers with the status that the view then fails with
    rounds N           opens and closes a panel N times, each time until it has a view
    outputs            answers with the number of the engine's outputs

Each answer is a line that starts with "ok". The host also prints "click" and "key" when its panel gets them.
At the end of its input it exits, with whatever is still open.
"""

import queue
import subprocess
import threading
from pathlib import Path

from support import PATIENCE_S

GREEN = (0x20, 0x80, 0x40)


class Host:
    def __init__(self, command: list[str]) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self._answers = queue.Queue[str | None]()
        self.events: list[str] = []
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, *words: object) -> str:
        print(*words, file=self._process.stdin)
        answer = self._answers.get(timeout=2 * PATIENCE_S)
        assert answer is not None, "the host has ended"
        return answer

    def count(self, kind: str) -> int:
        """Its open files for "fd", and its threads for "task"."""
        return len(list(Path(f"/proc/{self._process.pid}/{kind}").iterdir()))

    def end(self) -> int:
        assert self._process.stdin
        try:
            self._process.stdin.close()
            return self._process.wait(PATIENCE_S)
        finally:
            self._process.kill()

    def _listen(self) -> None:
        for line in self._process.stdout or []:
            if line.startswith("ok"):
                self._answers.put(line.removeprefix("ok").strip())
            else:
                self.events.append(line.strip())
        self._answers.put(None)
