"""Getting a port to listen on."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from skillshelf.model.errors import RefusalError

DEFAULT_PORT = 7545
_PORTS_TRIED = 10


class AlreadyRunningError(Exception):
    def __init__(self, port: int) -> None:
        self.port = port


@contextmanager
def listening(folder: Path, bind: str, port: int | None) -> Iterator[socket.socket]:
    """With no port given, the usual one, or else one of the next few."""
    for candidate in range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            listener = socket.create_server((bind, candidate))
            break
        except OSError as error:
            if error.errno == errno.EADDRINUSE and _is_ours(folder, candidate):
                raise AlreadyRunningError(candidate) from error
            cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
    else:
        raise RefusalError(f"Could not listen on port {candidate}: {cause}. Choose another with --port.")
    with listener, _lock(folder, listener.getsockname()[1]):
        # Without this, each small response waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def _lock(folder: Path, port: int) -> FileLock:
    return FileLock(folder / f"port-{port}.lock")


def _is_ours(folder: Path, port: int) -> bool:
    """Told by a lock and not by asking the port, so that the token never goes to another program."""
    try:
        with _lock(folder, port).acquire(blocking=False):
            return False
    except Timeout:
        return True
