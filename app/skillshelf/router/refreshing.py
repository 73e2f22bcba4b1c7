"""Starts the process that brings the index up to date, which is far more work than a hook may do itself."""

import contextlib
import os
import sys
import time

from skillshelf.index.queries import Context
from skillshelf.model.notes import PYTHON_OPTIONS

_OLD_SECONDS = 6 * 3600


def is_old(made: float) -> bool:
    """Returns whether a result is due to be worked out again. Rankings fade with time, though no file changes."""
    return not 0 <= time.time() - made < _OLD_SECONDS


def start_refresh(purpose: str, data_folder: str, context: Context, wait: float) -> None:
    """Waits for it for so many seconds at most. It outlives the hook, and holds none of the agent's pipes."""
    import subprocess  # slow to import, and most prompts need no refresh

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        process = subprocess.Popen(
            [sys.executable, *PYTHON_OPTIONS, "-m", "skillshelf.refresh", purpose, data_folder, *context],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=os.path.abspath(os.sep),
            start_new_session=True,
            creationflags=flags,
        )
        process.wait(max(0, wait))
