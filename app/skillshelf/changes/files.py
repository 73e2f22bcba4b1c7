"""Replaces a file unless somebody else has just changed it, and rebuilds its earlier bytes. None is no file."""

import contextlib
import errno
import os
import re
import signal
import stat
import sys
import time
from pathlib import Path

from skillshelf.changes.rename import rename_without_replacing
from skillshelf.disk.windows import patiently
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Patch

_PATIENCE_SECONDS = 3
_FRESH_SECONDS = 1  # a file that has been empty for longer is meant to be
_WORD = re.compile(rb"[^\s,:={}\[\]]+|.", re.DOTALL)


def wait_for_writer(file: str) -> bool:
    """True if it had to wait. A program that has emptied a file to write it again has its only copy."""
    deadline, waited = time.monotonic() + _PATIENCE_SECONDS, False
    while _is_being_written(file):
        if time.monotonic() > deadline:
            raise RefusalError(f"Another program is writing {file}. Try again when it has finished.")
        time.sleep(0.02)
        waited = True
    return waited


def _is_being_written(file: str) -> bool:
    try:
        with open(file, "rb") as opened:
            if sys.platform == "linux":
                import fcntl

                # No lease is given while the file is open for writing. Its usual signal would end this process.
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:
        pass  # missing, another user's, or on a file system without leases
    with contextlib.suppress(OSError):
        status = os.stat(file)
        return not status.st_size and 0 <= time.time() - status.st_mtime < _FRESH_SECONDS
    return False


def read(file: str) -> bytes | None:
    try:
        return Path(file).read_bytes()
    except FileNotFoundError:
        return None


def replace(file: str, expected: bytes | None, content: bytes | None) -> bool:
    """False, with nothing changed, if the file no longer holds what is expected."""
    if expected is not None and os.path.exists(file) and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", file)  # a rename would not mind
    if expected is not None and content is not None and os.path.exists(file) and os.stat(file).st_nlink > 1:
        return _overwrite(file, expected, content)
    try:
        if content is not None:
            _write_draft(file, content)
        return patiently(lambda: _swap(file, expected, content))
    finally:
        discard_draft(file)


def _swap(file: str, expected: bytes | None, content: bytes | None) -> bool:
    if read(file) != expected:  # as late as can be, and again after a wait: no lock of ours stops an agent
        return False
    if content is None:
        os.unlink(file)
    else:
        (rename_without_replacing if expected is None else os.replace)(_draft(file), file)
    return True


def _overwrite(file: str, expected: bytes, content: bytes) -> bool:
    """A rename would part the file from its hard links. Blank lines pad it, so it is valid after each step."""
    size = max(len(expected), len(content))
    with open(file, "r+b", buffering=0) as opened:
        if opened.read() != expected:
            return False
        if opened.write(b"\n" * (size - len(expected))) != size - len(expected):  # a full disk shows here
            opened.truncate(len(expected))
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file)
        opened.seek(0)
        opened.write(content.ljust(size, b"\n"))
        opened.truncate(len(content))
        os.fsync(opened.fileno())
    return True


def discard_draft(file: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_draft(file))


def _draft(file: str) -> str:
    """Always the same name, so that recovery finds one that a kill left behind."""
    folder, name = os.path.split(file)
    return os.path.join(folder, f".{name}.skillshelf")


def _write_draft(file: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(file), exist_ok=True)
    discard_draft(file)
    old = os.stat(file) if os.path.exists(file) else None
    with open(_draft(file), "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if old else 0o666)) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    if old:
        new = os.stat(_draft(file))
        if sys.platform != "win32" and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(_draft(file), old.st_uid, old.st_gid)
        os.chmod(_draft(file), stat.S_IMODE(old.st_mode))


def make_patch(base: bytes, wanted: bytes) -> Patch:
    """Any word that the base still has is only pointed at, so a patch copies no secret of a settings file."""
    places = {found[0]: found.start() for found in reversed(list(_WORD.finditer(base)))}
    patch: Patch = []
    for word in _WORD.findall(wanted):
        last = patch[-1] if patch else ""
        if isinstance(last, list) and base.startswith(word, last[1]):
            last[1] += len(word)
        elif word in places:
            patch.append([places[word], places[word] + len(word)])
        else:
            patch.append(word.decode("latin-1"))
    return patch


def patched(base: bytes, patch: Patch) -> bytes:
    return b"".join(part.encode("latin-1") if isinstance(part, str) else base[part[0] : part[1]] for part in patch)
