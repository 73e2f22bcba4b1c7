"""A rename that never replaces. `os.rename` would silently replace a file, a link or an empty folder."""

import ctypes
import errno
import os
import sys

from skillshelf.disk.letter_case import differ_only_in_case, is_spelled_so
from skillshelf.disk.windows import patiently

_AT_FDCWD = -100
_RENAME_NOREPLACE = 1  # Linux
_RENAME_EXCL = 4  # macOS
_FLAG_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)


def rename_without_replacing(source: str, destination: str) -> None:
    """Raises `OSError` if the destination is taken, and also across file systems: nothing is ever copied."""
    if _only_respells(source, destination):
        _respell(source, destination)
    else:
        _rename_to_free_name(source, destination)


def halfway_name(destination: str) -> str:
    """Returns the name that a file can have for a moment while its case changes. Recovery looks for it."""
    return f"{destination}.skillshelf-renaming"


def _only_respells(source: str, destination: str) -> bool:
    """Returns whether the destination seems taken only because the disk takes it for the source's own name."""
    if not differ_only_in_case(source, destination):
        return False
    return is_spelled_so(source) and os.path.lexists(destination) and not is_spelled_so(destination)


def _respell(source: str, destination: str) -> None:
    """Changes the case of a name, on a disk that ignores case."""
    patiently(lambda: os.rename(source, destination))
    if is_spelled_so(destination):
        return
    # Some drivers see one file under both names, and report success without doing anything.
    halfway = halfway_name(destination)
    _rename_to_free_name(source, halfway)
    try:
        _rename_to_free_name(halfway, destination)
    except OSError:
        _rename_to_free_name(halfway, source)
        raise


def _rename_to_free_name(source: str, destination: str) -> None:
    if sys.platform == "win32":
        patiently(lambda: os.rename(source, destination))  # refuses to replace there
    elif not _rename_with_flag(source, destination):
        _claim_then_rename(source, destination)


def _rename_with_flag(source: str, destination: str) -> bool:
    """Has the system refuse a taken name. Returns False, with nothing done, where it has no flag for that."""
    library = ctypes.CDLL(None, use_errno=True)
    old = os.fsencode(source)
    new = os.fsencode(destination)
    if hasattr(library, "renameat2"):
        failed = library.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE)
    elif hasattr(library, "renamex_np"):
        failed = library.renamex_np(old, new, _RENAME_EXCL)
    else:
        return False
    if not failed:
        return True
    code = ctypes.get_errno()
    if code in _FLAG_UNSUPPORTED:
        return False
    raise OSError(code, os.strerror(code), source)


def _claim_then_rename(source: str, destination: str) -> None:
    """Creates the destination, which fails if the name is taken, and renames over it. For file systems such as NFS."""
    is_folder = os.path.isdir(source) and not os.path.islink(source)
    if is_folder:
        os.mkdir(destination)
    else:
        os.close(os.open(destination, os.O_CREAT | os.O_EXCL))
    try:
        os.rename(source, destination)
    except OSError:
        if is_folder:
            os.rmdir(destination)
        else:
            os.unlink(destination)
        raise
