"""Which alerts the user has been told. Each is an empty file, so of ten conversations that start at once, one tells."""

import contextlib
import os
from collections.abc import Iterable


def claim(data_folder: str, news: str) -> bool:
    """Marks a piece of news as told. Returns False if it already was."""
    try:
        os.makedirs(_folder(data_folder), mode=0o700, exist_ok=True)
        with open(os.path.join(_folder(data_folder), news), "x"):
            return True
    except FileExistsError:
        return False
    except OSError:
        return True  # on a full disk, telling it again is better than never


def forget(data_folder: str, settled: Iterable[str]) -> None:
    """Forgets news that no longer holds, so that it is told again if it recurs."""
    for news in settled:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(_folder(data_folder), news))


def _folder(data_folder: str) -> str:
    return os.path.join(data_folder, "alerts-told")
