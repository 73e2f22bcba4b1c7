"""Shows on a terminal that a slow command is still at work. A pipe or a file gets none of it."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

WORKING = "Working"
_QUIET_SECONDS = 1.0  # a command that answers sooner shows no progress
_REDRAW_SECONDS = 0.2


class ProgressLine:
    """Keeps one line of standard error up to date, from a thread of its own, until the answer is printed."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._stopped = threading.Event()
        self._activity: Callable[[], str] = lambda: WORKING
        self._width = 0  # of the text that is on the screen

    def start(self) -> None:
        if sys.stderr and sys.stderr.isatty():
            self._stopped.clear()
            threading.Thread(target=self._draw_until_stopped, daemon=True).start()

    def stop(self) -> None:
        with self.set_aside():
            self._stopped.set()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Erases the line, and keeps it away while something else uses the terminal."""
        with self._lock:
            if self._width:
                _write(f"\r{' ' * self._width}\r")
                self._width = 0
            yield

    @contextmanager
    def saying(self, activity: Callable[[], str]) -> Iterator[None]:
        """Has the line show what `activity` returns, for the length of the block."""
        earlier = self._activity
        self._activity = activity
        try:
            yield
        finally:
            self._activity = earlier

    def _draw_until_stopped(self) -> None:
        start = time.monotonic()
        self._stopped.wait(_QUIET_SECONDS)
        while not self._stopped.is_set():
            self._draw(f"{self._activity()}… {time.monotonic() - start:.0f} s")
            self._stopped.wait(_REDRAW_SECONDS)

    def _draw(self, text: str) -> None:
        with self._lock:
            if self._stopped.is_set():  # it was stopped while this thread waited for the lock
                return
            _write(f"\r{text.ljust(self._width)}")
            self._width = max(self._width, len(text))


def _write(text: str) -> None:
    with suppress(OSError):  # a terminal that was closed must not stop a change halfway
        sys.stderr.write(text)
        sys.stderr.flush()


progress_line = ProgressLine()
