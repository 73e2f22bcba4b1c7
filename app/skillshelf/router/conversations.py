"""What each conversation already has, so that nothing is said twice. It holds skills' names, and never a prompt.

Each conversation has a small file of its own, so ten at once need no lock, and a busy index loses nothing.
"""

import contextlib
import json
import os
import re
import time

_UNSAFE_IN_A_NAME = re.compile(r"[^A-Za-z0-9-]")
_KEPT_SECONDS = 30 * 86400  # after its last note; about as long as the agents keep a conversation to resume


class Conversation:
    def __init__(self, data_folder: str, agent: str, session: str, cwd: str) -> None:
        """Reads the conversation's file. With no `session`, it is a new conversation that is never saved."""
        name = _UNSAFE_IN_A_NAME.sub("_", f"{agent}-{session[:100]}")
        self._path = os.path.join(_folder(data_folder), f"{name}.json") if session else ""
        self.project = os.path.realpath(cwd)  # where it began, as the agent may change folders later
        self.model = ""  # empty until the agent names one
        self.has_begun = False  # whether it has had its pins
        self.described: set[str] = set()  # by the catalog or by a note
        with contextlib.suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            self.project, self.model, self.has_begun, described = json.load(file)
            self.described = set(described)

    def begin_again(self) -> None:
        """Forgets the earlier notes, as the model has after a compaction."""
        self.has_begun = False
        self.described = set()

    def save(self) -> None:
        """Writes the file. If that fails, as on a full disk, a skill may be offered a second time."""
        if not self._path:
            return
        content = [self.project, self.model, self.has_begun, sorted(self.described)]
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            with open(self._path, "w", encoding="ascii") as file:
                json.dump(content, file)


def forget_old_conversations(data_folder: str) -> None:
    oldest = time.time() - _KEPT_SECONDS
    with contextlib.suppress(OSError), os.scandir(_folder(data_folder)) as files:
        for file in files:
            if file.stat().st_mtime < oldest:
                os.unlink(file)


def _folder(data_folder: str) -> str:
    return os.path.join(data_folder, "conversations")
