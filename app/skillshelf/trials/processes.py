"""One child process, within limits, and the end of all that it started."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillshelf.model.errors import RefusalError

RUN_SECONDS = 300
OUTPUT_LIMIT = 8_000_000  # bytes
_ASK_SECONDS = 30
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.03
_CAUSE_LENGTH = 500


class StoppedError(Exception):
    pass


def find_program(name: str, environment: Mapping[str, str]) -> str | None:
    """Never in the working directory, which can be a stranger's repository."""
    folders = filter(os.path.isabs, environment.get("PATH", "").split(os.pathsep))
    return next(filter(None, (shutil.which(os.path.join(folder, name)) for folder in folders)), None)


class Client(NamedTuple):
    program: str
    project: str
    environment: Mapping[str, str]

    def ask(self, arguments: Sequence[str]) -> str:
        lines: list[bytes] = []
        if failure := self.run(arguments, "", lines.append, threading.Event(), _ASK_SECONDS):
            raise RefusalError(f"No trial was started, because `{self.program} {arguments[0]}` failed. {failure}")
        return b"\n".join(lines).decode("utf-8", "replace")

    def run(
        self, arguments: Sequence[str], text: str, take: Callable[[bytes], object], stop: threading.Event, limit: float
    ) -> str:
        """Why it failed; empty if it did not. `take` gets each line of output, and ends the run by returning true."""
        # Files and not pipes: no read can block, even when a grandchild outlives the client.
        with tempfile.TemporaryDirectory(prefix="skillshelf-", ignore_cleanup_errors=True) as scratch:
            given, output, errors = (Path(scratch, name) for name in ("in", "out", "errors"))
            given.write_text(text, "utf-8")
            with given.open("rb") as stdin, output.open("ab") as stdout, errors.open("ab") as stderr:
                try:
                    child = subprocess.Popen(
                        [self.program, *arguments], stdin=stdin, stdout=stdout, stderr=stderr,
                        cwd=self.project, env=self.environment, start_new_session=True,
                    )  # fmt: skip
                except (OSError, ValueError) as error:
                    return f"It could not be started: {error}."
            try:
                return _follow(child, output, errors, take, stop, limit)
            finally:
                _end(child)


def _follow(
    child: "subprocess.Popen[bytes]",
    output: Path,
    errors: Path,
    take: Callable[[bytes], object],
    stop: threading.Event,
    limit: float,
) -> str:
    deadline, partial = time.monotonic() + limit, b""
    with output.open("rb") as stream:
        while True:
            status = child.poll()  # before reading, so that the last lines are not missed
            if output.stat().st_size + errors.stat().st_size > OUTPUT_LIMIT:
                return f"It printed more than {OUTPUT_LIMIT:,} bytes."
            *lines, partial = (partial + stream.read(OUTPUT_LIMIT) + (b"" if status is None else b"\n")).split(b"\n")
            if any(map(take, lines)) or status == 0:
                return ""
            if status is not None:
                said = errors.read_text("utf-8", "replace").strip()[-_CAUSE_LENGTH:]
                return f"It ended with status {status}. {said}".strip()
            if time.monotonic() > deadline:
                return f"It timed out after {limit:g} seconds."
            if stop.wait(_POLL_SECONDS):
                raise StoppedError


def _end(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True, check=False)
    else:
        for ending in (signal.SIGTERM, signal.SIGKILL):  # the first lets a client finish writing its own state
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(child.pid, ending)
                child.wait(_GRACE_SECONDS)
    child.wait()
