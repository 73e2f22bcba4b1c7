"""A rename that never replaces. `os.rename` would silently replace a file, a link or an empty folder."""

import ctypes
import errno
import os
import sys

from skillshelf.disk.windows import patiently

_AT_FDCWD = -100
_RENAME_NOREPLACE = 1  # Linux
_RENAME_EXCL = 4  # macOS


def rename_without_replacing(source: str, destination: str) -> None:
    """Raises `OSError`, also across file systems: nothing is ever copied."""
    if sys.platform == "win32":
        patiently(lambda: os.rename(source, destination))  # refuses to replace there
        return
    library = ctypes.CDLL(None, use_errno=True)
    old, new = os.fsencode(source), os.fsencode(destination)
    if hasattr(library, "renameat2"):
        failed = library.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE)
    elif hasattr(library, "renamex_np"):
        failed = library.renamex_np(old, new, _RENAME_EXCL)
    else:
        _claim_then_rename(source, destination)
        return
    if failed:
        code = ctypes.get_errno()
        if code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
            raise OSError(code, os.strerror(code), source)
        _claim_then_rename(source, destination)


def _claim_then_rename(source: str, destination: str) -> None:
    """For file systems without the flag, such as NFS. The claim fails if the name is taken."""
    is_folder = os.path.isdir(source) and not os.path.islink(source)
    if is_folder:
        os.mkdir(destination)
    else:
        os.close(os.open(destination, os.O_CREAT | os.O_EXCL))
    try:
        os.rename(source, destination)
    except OSError:
        (os.rmdir if is_folder else os.unlink)(destination)
        raise
