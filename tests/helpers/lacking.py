"""Skips a test at the moment it asks for something that this system lacks. On Linux nothing counts as lacking."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
_TESTS = str(Path(__file__).parent.parent) + os.sep
_POSIX = (
    "POSIX permissions",
    "POSIX signals",
    "change times",
    "named pipes",
    "fork",
    "a rename that replaces",
    "scripts that start by their first line",
    "a name that Windows forbids",
    "to delete an open file",
)
_NO_WINDOWS_NAME = re.compile(r'[<>:"|?*\x00-\x1f\udc80-\udcff]|[^.][. ]$')


def _lacks():
    if sys.platform == "linux":
        return set()
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "link")
        Path(folder, "file").touch()
        try:
            link.symlink_to("file")
        except OSError:
            link = None
        has = {
            "symbolic links": link and link.is_symlink(),  # Wine reports success, and makes none
            "names that differ only in case": not Path(folder, "FILE").exists(),
        }
        Path(folder, "file").rename(Path(folder, "FILE"))
        has["a rename that changes only the case"] = "FILE" in os.listdir(folder)  # Wine does nothing
    has |= {program: shutil.which(program) for program in ("git", "prlimit")}
    has |= dict.fromkeys(_POSIX, not WINDOWS)
    return {what for what, present in has.items() if not present} | {"Linux"}


LACKING = _lacks()


def need(*things):
    if missing := [what for what in things if what in LACKING]:
        pytest.skip(f"Needs {' and '.join(missing)}")


def need_name(path, written):
    """Before a file is written: it must be possible here, and must not land on another spelling of one `written`."""
    if not LACKING:
        return
    if any(_NO_WINDOWS_NAME.search(part) for part in path.parts[1:]):
        need("a name that Windows forbids")
    if any(written.setdefault(name.lower(), name) != name for name in map(str, (path, *path.parents))):
        need("names that differ only in case")


def skip_on_demand():
    """So that no test has to declare its needs. The product's own calls go ahead, and meet the system as it is."""
    if LACKING:
        sys.addaudithook(_audit)
    if WINDOWS:
        os.mkfifo = lambda *_: need("named pipes")


def _audit(event, arguments):
    if event == "os.symlink":
        wanted = "symbolic links"
    elif event == "os.chmod" and (arguments[1] not in (0o444, 0o666) or os.path.isdir(arguments[0])):
        wanted = "POSIX permissions"  # all that Windows has is a file's read-only flag
    elif event == "os.remove" and str(arguments[0]).endswith("index.sqlite3"):
        wanted = "to delete an open file"
    elif event == "subprocess.Popen":
        wanted = str((arguments[1].split() if WINDOWS else arguments[1])[0])
    else:
        return
    caller = sys._getframe(1)
    if event == "os.chmod" and caller.f_globals["__name__"] == "shutil":
        return  # a copy carries over what there is
    while caller.f_globals["__name__"].startswith(("pathlib", "shutil", "subprocess")):
        caller = caller.f_back
    if caller.f_code.co_filename.startswith(_TESTS):
        need(wanted)
