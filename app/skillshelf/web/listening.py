"""Gets a port to listen on."""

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
    """A dashboard with the same data folder is listening on the port."""

    def __init__(self, port: int) -> None:
        self.port = port


@contextmanager
def listening(folder: Path, bind: str, port: int | None) -> Iterator[socket.socket]:
    """Yields a listening socket, and holds the lock in `folder` that marks its port as a dashboard's."""
    listener = _open_listener(folder, bind, port)
    _, port_taken = listener.getsockname()
    with listener, _lock(folder, port_taken):
        # Without this, each small response waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def _open_listener(folder: Path, bind: str, port: int | None) -> socket.socket:
    """Listens on the port. With none given, it takes the usual one, or else one of the next few."""
    if port is None:
        candidates = list(range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED))
    else:
        candidates = [port]

    for candidate in candidates:
        try:
            return socket.create_server((bind, candidate))
        except OSError as error:
            is_in_use = error.errno == errno.EADDRINUSE
            if is_in_use and _is_ours(folder, candidate):
                raise AlreadyRunningError(candidate) from error
            cause = "another program is using it" if is_in_use else error.strerror
    raise RefusalError(f"Could not listen on port {candidates[-1]}: {cause}. Choose another with --port.")


def _lock(folder: Path, port: int) -> FileLock:
    return FileLock(folder / f"port-{port}.lock")


def _is_ours(folder: Path, port: int) -> bool:
    """Returns whether a dashboard holds the port.

    A lock tells that, and not a request to the port, so that the token never goes to another program.
    """
    try:
        with _lock(folder, port).acquire(blocking=False):
            return False
    except Timeout:
        return True
