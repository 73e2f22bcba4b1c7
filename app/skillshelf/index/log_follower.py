"""Keeps reading the agents' logs in the background."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable

_SHORTEST_PAUSE = 1.0
_LONGEST_PAUSE = 120.0
_IDLE_SHARE = 0.001  # of one core, spent on looking for new lines


class LogFollower:
    """By a timer and not by events, which a running agent raises all the time."""

    def __init__(self, read_some: Callable[[], bool]) -> None:
        self._read_some = read_some
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="logs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        pause, costs = 0.0, deque([0.0], maxlen=3)
        while not self._stopping.wait(pause):
            started = time.thread_time()
            try:
                if self._read_some():
                    pause = 0
                    continue
                # The cheapest of a few rounds, so that one which found much does not delay the next.
                costs.append(time.thread_time() - started)
                pause = min(max(_SHORTEST_PAUSE, min(costs) / _IDLE_SHARE), _LONGEST_PAUSE)
            except Exception:
                logging.getLogger(__name__).exception("Could not read the agents' logs")
                pause = _LONGEST_PAUSE
