"""Replaces a file atomically, unless somebody else has just changed it. None stands for no file."""

import contextlib
import errno
import os
import stat
import sys
from pathlib import Path

from skillshelf.changes.rename import rename_without_replacing


def read(file: str) -> bytes | None:
    try:
        return Path(file).read_bytes()
    except FileNotFoundError:
        return None


def replace(file: str, expected: bytes | None, content: bytes | None, mode: int = 0o666) -> bool:
    """False, with nothing changed, if the file no longer holds what is expected. `mode` is for a new file."""
    if expected is not None and os.path.exists(file) and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", file)  # a rename would not mind
    try:
        if content is not None:
            _write_draft(file, content, mode)
        if read(file) != expected:  # as late as can be: no lock of ours stops an agent
            return False
        if content is None:
            os.unlink(file)
        else:
            (rename_without_replacing if expected is None else os.replace)(_draft(file), file)
        return True
    finally:
        discard_draft(file)


def discard_draft(file: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_draft(file))


def _draft(file: str) -> str:
    """Always the same name, so that recovery finds one that a kill left behind."""
    folder, name = os.path.split(file)
    return os.path.join(folder, f".{name}.skillshelf")


def _write_draft(file: str, content: bytes, mode: int) -> None:
    os.makedirs(os.path.dirname(file), exist_ok=True)
    discard_draft(file)
    old = os.stat(file) if os.path.exists(file) else None
    with open(_draft(file), "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if old else mode)) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    if old:
        new = os.stat(_draft(file))
        if sys.platform != "win32" and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(_draft(file), old.st_uid, old.st_gid)
        os.chmod(_draft(file), stat.S_IMODE(old.st_mode))
