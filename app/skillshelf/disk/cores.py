"""Spreads the reading of thousands of files over the machine's cores.

Each helper is `python -m skillshelf.disk.cores`, which answers on its pipes and ends when they close. The pools of
`multiprocessing` are no use here: their processes import from the working directory, which may be a stranger's pack.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import Generic, TypeVar

from skillshelf.model.notes import PYTHON_OPTIONS

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 50  # items
_WORTH_HELPERS_SECONDS = 0.3  # of work still to do; a helper takes a third of that to start
_MOST_HELPERS = 3


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """Yields each item with the result of the work on it, in no order.

    The work must write nothing, and `pickle` must be able to send it. If a helper fails, its share is done here.
    """
    chunks = _Chunks(work, items)
    started = time.perf_counter()
    first_results = chunks.do_one()
    seconds_left = (time.perf_counter() - started) * len(chunks.waiting)

    helpers = 0
    if seconds_left > _WORTH_HELPERS_SECONDS:
        other_cores = (os.cpu_count() or 1) - 1
        helpers = min(other_cores, _MOST_HELPERS)
    for _ in range(helpers):
        threading.Thread(target=chunks.feed_helper, name="helper", daemon=True).start()

    try:
        yield from first_results
        yield from chunks.other_results(helpers)
    finally:
        chunks.waiting.clear()  # which ends the helpers, if the caller has stopped early


class _Chunks(Generic[Item, Result]):
    """Holds the work that is left. This process and each helper take the next chunk whenever they are free."""

    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self._work = work
        self.waiting = deque(items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK))
        # Each chunk that a helper has done, with its pickled results; and None for each helper that has ended.
        self._answers: SimpleQueue[tuple[Sequence[Item], bytes] | None] = SimpleQueue()

    def _take(self) -> Sequence[Item]:
        try:
            return self.waiting.popleft()
        except IndexError:
            return ()

    def do_one(self) -> list[tuple[Item, Result]]:
        return [(item, self._work(item)) for item in self._take()]

    def other_results(self, helpers: int) -> Iterator[tuple[Item, Result]]:
        """Yields results until no chunk is waiting and every helper has ended."""
        while self.waiting or helpers:
            if self.waiting and self._answers.empty():
                yield from self.do_one()
            elif answer := self._answers.get():
                chunk, results = answer
                yield from zip(chunk, pickle.loads(results), strict=True)
            else:
                helpers -= 1

    def feed_helper(self) -> None:
        """Starts a helper, and gives it one chunk after another."""
        command = [sys.executable, *PYTHON_OPTIONS, "-m", __name__]
        pipe = subprocess.PIPE
        chunk: Sequence[Item] = ()
        try:
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as helper:
                assert helper.stdin
                assert helper.stdout
                while chunk := self._take():
                    pickle.dump((self._work, chunk), helper.stdin)
                    helper.stdin.flush()
                    self._answers.put((chunk, pickle.load(helper.stdout)))
        except (OSError, EOFError, pickle.UnpicklingError):
            self.waiting.append(chunk)
        finally:
            self._answers.put(None)


def _help() -> None:
    """Does each chunk that comes in. The results go back as bytes, which take little memory while they wait."""
    while True:
        try:
            work, chunk = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        results = [work(item) for item in chunk]
        pickle.dump(pickle.dumps(results), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _help()
