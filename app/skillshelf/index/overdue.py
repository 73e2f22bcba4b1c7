"""Keeps the time since which hooks have wanted a refresh, so that they all share one wait for it.

It is an empty file for each purpose, which the refresh removes once it has succeeded.
"""

import contextlib
import math
import os
import time


def seconds_overdue(data_folder: str, purpose: str) -> float:
    """Returns how long a refresh has been wanted, and starts counting if it was not.

    It is infinite for a folder that takes no file, as that will take no index either.
    """
    path = _path(data_folder, purpose)
    try:
        os.makedirs(data_folder, mode=0o700, exist_ok=True)
        with contextlib.suppress(FileExistsError), open(path, "x"):
            return 0
        return abs(time.time() - os.stat(path).st_mtime)
    except FileNotFoundError:
        return 0  # a refresh has just succeeded
    except OSError:
        return math.inf


def mark_refreshed(data_folder: str, purpose: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_path(data_folder, purpose))


def _path(data_folder: str, purpose: str) -> str:
    return os.path.join(data_folder, f"refresh-{purpose}.wanted")
