"""Shares the reading of thousands of files among the machine's cores.

Each helper is `python -m skillshelf.disk.cores`, which answers on its pipes and ends when they close. The pools of
`multiprocessing` are no use here: their processes import from the working directory, which may be a stranger's pack.
"""

import contextlib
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
_WORTH_HELPERS_SECONDS = 0.3  # of work still to do; starting a helper takes a third of that
_MOST_HELPERS = 3


class SharedWork(Generic[Item, Result]):
    """Does some work on the first items at once, and starts helpers if that was slow. `results` does what is left.

    The work must write nothing, and `pickle` must be able to send it. The share of a helper that fails is done here.
    """

    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self._work = work
        self._waiting = deque(items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK))
        # Each chunk that a helper has taken, with its pickled results; or with None if the helper failed.
        self._answers: SimpleQueue[tuple[Sequence[Item], bytes | None]] = SimpleQueue()

        started = time.perf_counter()
        self._first_results = self._do_here(self._take())
        self._chunks_left = len(self._waiting)
        seconds_left = (time.perf_counter() - started) * self._chunks_left
        if seconds_left > _WORTH_HELPERS_SECONDS:
            self._start_helpers()

    def results(self) -> Iterator[tuple[Item, Result]]:
        """Yields each item with its result, in no order."""
        try:
            yield from self._first_results
            for _ in range(self._chunks_left):
                yield from self._next_results()
        finally:
            self._waiting.clear()  # which ends the helpers, if the caller has stopped early

    def _next_results(self) -> list[tuple[Item, Result]]:
        """Returns the results of one chunk. It waits for a helper only when no chunk is left to take."""
        if self._answers.empty() and (chunk := self._take()):
            return self._do_here(chunk)
        chunk, pickled = self._answers.get()
        if pickled is None:
            return self._do_here(chunk)
        return list(zip(chunk, pickle.loads(pickled), strict=True))

    def _take(self) -> Sequence[Item]:
        try:
            return self._waiting.popleft()
        except IndexError:
            return ()

    def _do_here(self, chunk: Sequence[Item]) -> list[tuple[Item, Result]]:
        return [(item, self._work(item)) for item in chunk]

    def _start_helpers(self) -> None:
        other_cores = (os.cpu_count() or 1) - 1
        for _ in range(min(other_cores, _MOST_HELPERS)):
            threading.Thread(target=self._run_helper, name="helper", daemon=True).start()

    def _run_helper(self) -> None:
        command = [sys.executable, *PYTHON_OPTIONS, "-m", __name__]
        pipe = subprocess.PIPE
        with (
            contextlib.suppress(OSError, EOFError, pickle.UnpicklingError),
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as helper,
        ):
            self._feed(helper)

    def _feed(self, helper: "subprocess.Popen[bytes]") -> None:
        """Gives the helper one chunk after another. Each chunk that is taken gets an answer, whatever goes wrong."""
        self._ask(helper, ())  # it takes no chunk until it has started, so that nothing waits for that
        while chunk := self._take():
            try:
                pickled = self._ask(helper, chunk)
            except BaseException:
                self._answers.put((chunk, None))
                raise
            self._answers.put((chunk, pickled))

    def _ask(self, helper: "subprocess.Popen[bytes]", chunk: Sequence[Item]) -> bytes:
        assert helper.stdin
        assert helper.stdout
        pickle.dump((self._work, chunk), helper.stdin)
        helper.stdin.flush()
        pickled: bytes = pickle.load(helper.stdout)
        return pickled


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
