"""What Windows does differently with paths and open files."""

import ntpath
import re
import sys
import time
from collections.abc import Callable

from skillshelf.model.disk import Result

_PATIENCE_SECONDS = 2
_GIT_BASH_DRIVE = re.compile(r"^/([a-zA-Z])/")


def patiently(step: Callable[[], Result]) -> Result:
    """Runs the step, and on Windows tries it again for a while if it is denied.

    Windows moves and replaces nothing that is open, and virus scanners open every new file for a moment.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return step()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def absolute_path(word: str, home: str) -> str | None:
    """Returns the absolute path that a word in a script may stand for, or None. Its slashes must be forward ones.

    On Windows it is never on another share than the home's: a look at `//host/share` would sign in to that host.
    """
    if sys.platform != "win32":
        return word if word.startswith("/") else None
    path = _GIT_BASH_DRIVE.sub(r"\1:/", word)
    drive, rest = ntpath.splitdrive(ntpath.normpath(path))
    if not rest.startswith("\\"):
        return None
    is_local = len(drive) == 2 and drive[0].isalpha()
    is_at_home = bool(drive) and drive.lower() == ntpath.splitdrive(home)[0].lower()
    return drive + rest if is_local or is_at_home else None
