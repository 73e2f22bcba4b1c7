"""Runs a client within limits, and ends all that it started."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from skillshelf.model.errors import RefusalError
from skillshelf.model.trials import Launch
from skillshelf.trials import guard

RUN_SECONDS = 300
OUTPUT_LIMIT = 8_000_000  # bytes
_ASK_SECONDS = 30
_POLL_SECONDS = 0.03
_CAUSE_LENGTH = 500
_OUTPUT_FILE = "out"
_ERRORS_FILE = "errors"


class StoppedError(Exception):
    """The trial was stopped while the client ran."""


class Listener(NamedTuple):
    """A listener is given each line that the client prints."""

    output: Callable[[str], object]
    log: Callable[[str], bool] = lambda line: False  # for standard error; True if the line explains no failure
    has_enough: Callable[[], bool] = lambda: False  # True ends the client


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields a private folder for the files of one run."""
    with tempfile.TemporaryDirectory(prefix="skillshelf-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


class Client(NamedTuple):
    """A client is an agent's program, with the folder and the environment that it starts in."""

    command: Sequence[str]
    folder: str
    environment: Mapping[str, str]

    def ask(self, arguments: Sequence[str]) -> str:
        """Returns what the client prints for these arguments. Refuses the trial if it fails."""
        lines: list[str] = []
        with scratch_folder() as scratch:
            failure = self.run(Launch(arguments, ""), scratch, Listener(lines.append), threading.Event(), _ASK_SECONDS)
        if failure:
            raise RefusalError(f"No trial was started, because `{self.command[-1]} {arguments[0]}` failed. {failure}")
        return "\n".join(lines)

    def run(self, launch: Launch, scratch: Path, listener: Listener, stop: threading.Event, seconds: float) -> str:
        """Runs the client, and returns why it failed, or nothing if it did not. Raises `StoppedError`."""
        try:
            child = self._start(launch, scratch, seconds)
        except (OSError, ValueError) as error:
            return f"It could not be started: {error}."
        with child:
            try:
                return _follow(child, scratch, listener, stop, seconds)
            finally:
                _end(child)

    def _start(self, launch: Launch, scratch: Path, seconds: float) -> "subprocess.Popen[bytes]":
        """Starts the client under its guard, in a process group of their own."""
        given = scratch / guard.INPUT_FILE
        given.write_text(launch.input, "utf-8")
        guard_command = [sys.executable, "-I", "-S", guard.__file__, str(seconds), str(scratch)]
        # Files and not pipes: no read can block, even when a grandchild outlives the client.
        output = scratch / _OUTPUT_FILE
        errors = scratch / _ERRORS_FILE
        with output.open("ab") as stdout, errors.open("ab") as stderr:
            return subprocess.Popen(
                [*guard_command, *self.command, *launch.arguments],
                stdin=subprocess.PIPE,  # its closing tells the guard that skillshelf is gone
                stdout=stdout,
                stderr=stderr,
                cwd=self.folder,
                env={**self.environment, **launch.variables},
                start_new_session=True,
            )


class _GrowingFile:
    """Reads the lines of a file that another process is writing."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._unfinished = b""

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def new_lines(self, is_complete: bool) -> list[str]:
        """Returns the lines since the last call. A line with no end is held back until the file is complete."""
        lines = (self._unfinished + self._file.read(OUTPUT_LIMIT)).split(b"\n")
        self._unfinished = b"" if is_complete else lines.pop()
        return [line.decode("utf-8", "replace") for line in lines]


def _follow(
    child: "subprocess.Popen[bytes]", scratch: Path, listener: Listener, stop: threading.Event, seconds: float
) -> str:
    """Passes the child's lines to the listener until one of them is done. Returns why it failed, if it did."""
    deadline = time.monotonic() + seconds
    complaints: list[str] = []
    with (scratch / _OUTPUT_FILE).open("rb") as output_file, (scratch / _ERRORS_FILE).open("rb") as errors_file:
        output = _GrowingFile(output_file)
        errors = _GrowingFile(errors_file)
        while True:
            status = child.poll()  # before reading, so that the last lines are not missed
            has_exited = status is not None
            if output.size + errors.size > OUTPUT_LIMIT:
                return f"It printed more than {OUTPUT_LIMIT:,} bytes."

            for line in errors.new_lines(has_exited):
                if not listener.log(line):
                    complaints.append(line)
            for line in output.new_lines(has_exited):
                listener.output(line)
                if listener.has_enough():
                    return ""

            if status == 0 or listener.has_enough():
                return ""
            if time.monotonic() > deadline:
                return f"It timed out after {seconds:g} seconds."
            if has_exited:
                cause = "\n".join(complaints).strip()[-_CAUSE_LENGTH:]
                return f"It ended with status {status}. {cause}".strip()
            if stop.wait(_POLL_SECONDS):
                raise StoppedError


def _end(child: "subprocess.Popen[bytes]") -> None:
    """Ends the guard, the client and all that the client started."""
    if sys.platform == "win32":
        if child.poll() is None:
            guard.end_windows_tree(child.pid)
    else:
        for ending in (signal.SIGTERM, signal.SIGKILL):  # the first lets a client finish writing its own state
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(child.pid, ending)
                child.wait(guard.GRACE_SECONDS)
    child.wait()
