"""Which alerts the user has been told. Each is an empty file, so of ten conversations that start at once, one tells."""

import contextlib
import os
from collections.abc import Iterable

_TO_A_SCRIPT = ".script"  # ends the name of the file for news that only a script's output has had


def was_told(data_folder: str, news: str) -> bool:
    """Returns whether a person has been told."""
    return os.path.exists(os.path.join(_folder(data_folder), news))


def claim(data_folder: str, news: str, to_script: bool) -> bool:
    """Marks a piece of news as told, and returns False if it already was. Telling a script does not tell the user."""
    name = news + _TO_A_SCRIPT if to_script else news
    try:
        os.makedirs(_folder(data_folder), mode=0o700, exist_ok=True)
        with open(os.path.join(_folder(data_folder), name), "x"):
            return True
    except FileExistsError:
        return False
    except OSError:
        return True  # on a full disk, telling it again is better than never


def forget(data_folder: str, settled: Iterable[str]) -> None:
    """Forgets news that no longer holds, so that it is told again if it recurs."""
    for news in settled:
        for name in (news, news + _TO_A_SCRIPT):
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(_folder(data_folder), name))


def _folder(data_folder: str) -> str:
    return os.path.join(data_folder, "alerts-told")
