"""skillshelf's own folder, and the small files in it that outlive the index."""

import os
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock


def data_folder(home: str | None) -> Path:
    """A home given by option keeps its own."""
    return Path(home, ".local", "share", "skillshelf") if home else platformdirs.user_data_path("skillshelf", False)


def locked(path: Path) -> FileLock:
    """A lock in the data folder. Every writer takes one, so a folder that was deleted comes back private."""
    if not (path.parent / ".gitignore").exists():  # a home can be a git repository, and the token is in this folder
        write_private(path.parent / ".gitignore", b"*\n")
    return FileLock(path)


def write_private(path: Path, content: bytes) -> None:
    """Replace one of our own files atomically. Only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
