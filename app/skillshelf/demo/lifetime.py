"""Builds the demo in a temporary folder, and removes it again."""

import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from skillshelf.actions.session import Shelf
from skillshelf.demo.files import write_home
from skillshelf.demo.habits import live_in
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import is_within
from skillshelf.model.errors import RefusalError
from skillshelf.store.choices import FolderKind, UserFolders
from skillshelf.store.stored import data_folder

# Each platform has only some of them.
_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
_REFRESH_SECONDS = 20


class DemoShelf(Shelf):
    """A demo's shelf keeps to its made-up home."""

    is_demo = True

    def __init__(self, home: str, project: str) -> None:
        super().__init__(Workspace(home, project), data_folder(home))
        self.user_folders = _FoldersWithin(self.folder, home)

    def close(self) -> None:
        """Also waits for any refresh that a check of the hooks began, as it would write to the removed home."""
        super().close()
        for lock_file in self.folder.glob("refresh-*.lock"):
            with suppress(OSError), FileLock(lock_file, timeout=_REFRESH_SECONDS):
                pass


class _FoldersWithin(UserFolders):
    """Refuses a folder outside the home. A real project could be switched, and its history would go with the demo."""

    def __init__(self, folder: Path, home: str) -> None:
        super().__init__(folder)
        self._home = home

    def add(self, kind: FolderKind, path: str) -> None:
        if not is_within(os.path.realpath(path), self._home):
            raise RefusalError("The demo keeps to its made-up home. For your own folders, start without --demo.")
        super().add(kind, path)


@contextmanager
def demo_shelf() -> Iterator[DemoShelf]:
    """Yields the shelf of a fresh demo.

    While it is in use, every signal to stop acts as Ctrl-C does. During the removal they are ignored, so it finishes.
    """
    with _on_stop(signal.SIG_IGN), ExitStack() as stack, _on_stop(_interrupt):
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="skillshelf-"))
            home = Path(folder).resolve() / "demo"
            project = write_home(home)
        except OSError as error:
            raise RefusalError(f"Could not write the demo to the temporary folder: {error.strerror}.") from error
        shelf = DemoShelf(str(home), project)
        stack.callback(shelf.close)
        live_in(shelf)
        yield shelf


def _interrupt(stop: int, _frame: object) -> None:
    """Handles a signal as if it were Ctrl-C."""
    if stop == signal.SIGINT:
        raise KeyboardInterrupt
    signal.raise_signal(signal.SIGINT)  # a running server has its own handler, which stops it in good order


@contextmanager
def _on_stop(handler: Callable[..., Any] | signal.Handlers) -> Iterator[None]:
    """Gives every signal to stop this handler, and afterwards the one that it had."""
    with ExitStack() as stack:
        for stop in _STOPS:
            earlier_handler = signal.signal(stop, handler)
            stack.callback(signal.signal, stop, earlier_handler)
        yield
