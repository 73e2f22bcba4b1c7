"""Starts a client, and ends it when skillshelf is gone or the time is up.

    python guard.py SECONDS SCRATCH_FOLDER COMMAND...

This runs as a process of its own, so it still acts when skillshelf is killed, suspended or loses its terminal. Its
standard input is a pipe that skillshelf never writes to, and that the system closes when skillshelf ends. It imports
only the standard library.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

INPUT_FILE = "in"  # in the scratch folder: the client's standard input
GRACE_SECONDS = 2  # for a client to finish writing its own state
_POLL_SECONDS = 0.03


def end_windows_tree(pid: int) -> None:
    """Ends a process and all that it started."""
    taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
    subprocess.run([taskkill, "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)


def _guard(seconds: float, scratch: str, command: list[str]) -> int:
    """Runs the command, and returns its exit status."""
    # The signal goes to the whole process group. The guard outlasts it, to see the client out.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        with open(os.path.join(scratch, INPUT_FILE), "rb") as stdin:
            client = subprocess.Popen(command, stdin=stdin)
    except OSError as error:
        sys.exit(f"It could not be started: {error}.")

    orphaned = threading.Event()
    threading.Thread(target=_wait_for_end_of_input, args=(orphaned,), daemon=True).start()
    deadline = time.monotonic() + seconds
    while client.poll() is None:
        if orphaned.wait(_POLL_SECONDS):
            _end(client, leftovers=scratch)
        elif time.monotonic() > deadline:
            _end(client, leftovers=None)
    if client.returncode < 0:
        return 128 - client.returncode  # as a shell reports a signal
    return client.returncode


def _wait_for_end_of_input(ended: threading.Event) -> None:
    with suppress(OSError):
        os.read(0, 1)
    ended.set()


def _end(client: "subprocess.Popen[bytes]", leftovers: str | None) -> None:
    """Ends the client with all that it started, and deletes the folder that nobody else is left to delete."""
    if sys.platform == "win32":
        end_windows_tree(client.pid)
    else:
        os.killpg(os.getpid(), signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        client.wait(GRACE_SECONDS)
    if leftovers:
        shutil.rmtree(leftovers, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)  # the guard leads the group, so it goes too


if __name__ == "__main__":
    sys.exit(_guard(seconds=float(sys.argv[1]), scratch=sys.argv[2], command=sys.argv[3:]))
