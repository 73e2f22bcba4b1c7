"""Replaces a file unless somebody else has just changed it. Throughout, a content of None means no file."""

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
    """Waits until no other program is writing the file, and returns whether it had to wait.

    A program that has emptied a file to write it again holds its only copy.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    waited = False
    while _is_open_for_writing(file) or _was_just_emptied(file):
        if time.monotonic() > deadline:
            raise RefusalError(f"Another program is writing {file}. Try again when it has finished.")
        time.sleep(0.02)
        waited = True
    return waited


def _is_open_for_writing(file: str) -> bool:
    """Only Linux can tell: it gives no read lease on a file that is open for writing."""
    try:
        with open(file, "rb") as opened:
            if sys.platform == "linux":
                import fcntl

                # A broken lease sends a signal, and the usual one would end this process.
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:
        pass  # missing, another user's, or on a file system without leases
    return False


def _was_just_emptied(file: str) -> bool:
    try:
        status = os.stat(file)
    except OSError:
        return False
    age = time.time() - status.st_mtime
    return status.st_size == 0 and 0 <= age < _FRESH_SECONDS


def read(file: str) -> bytes | None:
    try:
        return Path(file).read_bytes()
    except FileNotFoundError:
        return None


def replace(file: str, expected: bytes | None, content: bytes | None) -> bool:
    """Gives the file its new content. Returns False, with nothing changed, if it does not hold what is expected."""
    if expected is not None and os.path.exists(file):
        if not os.access(file, os.W_OK):  # a rename would not mind
            raise PermissionError(errno.EACCES, "The file is read-only", file)
        has_hard_links = os.stat(file).st_nlink > 1
        if has_hard_links and content is not None:
            return _overwrite(file, expected, content)
    try:
        if content is not None:
            _write_draft(file, content)
        return patiently(lambda: _swap(file, expected, content))
    finally:
        discard_draft(file)


def _swap(file: str, expected: bytes | None, content: bytes | None) -> bool:
    """Puts the draft in the file's place, or deletes the file, if it still holds what is expected."""
    # Checked as late as can be, and again after each wait, since no lock of ours stops an agent.
    if read(file) != expected:
        return False
    if content is None:
        os.unlink(file)
    elif expected is None:
        rename_without_replacing(_draft(file), file)
    else:
        os.replace(_draft(file), file)
    return True


def _overwrite(file: str, expected: bytes, content: bytes) -> bool:
    """Writes the file in place, as a rename would part it from its hard links.

    Blank lines pad it to the longer of its two sizes meanwhile, so that it is valid after each step.
    """
    size = max(len(expected), len(content))
    padding = b"\n" * (size - len(expected))
    with open(file, "r+b", buffering=0) as opened:
        if opened.read() != expected:
            return False
        # The file grows first, so that a full disk shows before any of the old content is gone.
        if opened.write(padding) != len(padding):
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
    """Returns where the new content is written first. The name is fixed, so that recovery finds one left by a kill."""
    folder, name = os.path.split(file)
    return os.path.join(folder, f".{name}.skillshelf")


def _write_draft(file: str, content: bytes) -> None:
    """Writes the content beside the file, with the file's owner and permissions if it exists."""
    os.makedirs(os.path.dirname(file), exist_ok=True)
    discard_draft(file)
    original = os.stat(file) if os.path.exists(file) else None
    mode = 0o600 if original else 0o666  # private until it has the permissions of the original
    with open(_draft(file), "xb", opener=lambda path, flags: os.open(path, flags, mode)) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    if original:
        _take_owner_and_mode(_draft(file), original)


def _take_owner_and_mode(path: str, original: os.stat_result) -> None:
    own = os.stat(path)
    has_other_owner = (own.st_uid, own.st_gid) != (original.st_uid, original.st_gid)
    if sys.platform != "win32" and has_other_owner:
        os.chown(path, original.st_uid, original.st_gid)
    os.chmod(path, stat.S_IMODE(original.st_mode))


def make_patch(base: bytes, wanted: bytes) -> Patch:
    """Returns the patch that builds `wanted` from `base`.

    Any word that the base has is only pointed at, so a patch copies no secret of a settings file.
    """
    first_places: dict[bytes, int] = {}
    for found in _WORD.finditer(base):
        first_places.setdefault(found[0], found.start())
    patch: Patch = []
    for word in _WORD.findall(wanted):
        last = patch[-1] if patch else ""
        if isinstance(last, list) and base.startswith(word, last[1]):
            last[1] += len(word)  # the word comes next in the base too, so the last range grows
        elif word in first_places:
            start = first_places[word]
            patch.append([start, start + len(word)])
        else:
            patch.append(word.decode("latin-1"))
    return patch


def patched(base: bytes, patch: Patch) -> bytes:
    """Returns what the patch builds from `base`."""
    pieces = []
    for part in patch:
        if isinstance(part, str):
            pieces.append(part.encode("latin-1"))
        else:
            start, end = part
            pieces.append(base[start:end])
    return b"".join(pieces)
