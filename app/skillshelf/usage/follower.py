"""Has a running dashboard read the agents' logs as they grow."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable

_SHORTEST_PAUSE = 1.0  # seconds
_LONGEST_PAUSE = 120.0
_IDLE_SHARE = 0.001  # of one core, spent on looking for new lines


class LogFollower:
    """Reads new lines in the background. It goes by a timer, as a running agent raises file events all the time."""

    def __init__(self, read_some: Callable[[], bool]) -> None:
        self._read_some = read_some  # returns True if more is waiting
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="logs", daemon=True)
        self._recent_costs = deque([0.0], maxlen=3)  # seconds of processor time

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = self._read_once()
            except Exception:
                logging.getLogger(__name__).exception("Could not read the agents' logs")
                pause = _LONGEST_PAUSE

    def _read_once(self) -> float:
        """Reads some lines, and returns how long to pause so that looking takes only `_IDLE_SHARE` of a core."""
        started = time.thread_time()
        if self._read_some():
            return 0
        self._recent_costs.append(time.thread_time() - started)
        # The cheapest of a few rounds, so that one which found much does not delay the next.
        pause = min(self._recent_costs) / _IDLE_SHARE
        return min(max(_SHORTEST_PAUSE, pause), _LONGEST_PAUSE)
