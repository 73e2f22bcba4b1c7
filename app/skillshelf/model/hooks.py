"""The protocol for an agent that can run skillshelf's hooks."""

import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.checks import Obstacle
from skillshelf.model.disk import Disk
from skillshelf.model.notes import ALERTS, PROMPT_EVENT, PYTHON_OPTIONS, ROUTER, START_EVENT

HOOK_MODULE = "skillshelf.router"
EVENTS = {ROUTER: (START_EVENT, PROMPT_EVENT), ALERTS: (START_EVENT,)}  # by purpose
TIMEOUT_SECONDS = 5
CONTAINER_VARIABLE = "SKILLSHELF_IN_CONTAINER"  # the Dockerfile sets it
# An agent blocks the prompt if its hook exits 2, and shows an error for any other failure, as after an uninstall.
NEVER_FAIL = " 2>/dev/null || true"

SetupType = TypeVar("SetupType", bound=Setup)
HookEntry = Mapping[str, Any]  # one hook, as the agent's file holds it


class InstalledHook(NamedTuple):
    """One of skillshelf's hooks in an agent's file, which lists groups of hooks for each event."""

    purpose: str
    event: str
    group: Mapping[str, Any]
    group_index: int
    hook_index: int  # in the group

    @property
    def entry(self) -> HookEntry:
        entry: HookEntry = self.group["hooks"][self.hook_index]
        return entry

    @property
    def python(self) -> str:
        """Returns the absolute path of the program that it runs, or "" if an edit has made that unclear."""
        program, _, _ = str(self.entry.get("command")).partition(f" {shlex.join(PYTHON_OPTIONS)} ")
        if os.name == "nt":
            words = [program.strip('"')]
        else:
            try:
                words = shlex.split(program)
            except ValueError:
                return ""
        is_plain_path = len(words) == 1 and os.path.isabs(words[0]) and "$" not in words[0]
        return words[0] if is_plain_path else ""


class Hooks(ABC, Generic[SetupType]):
    shows_paths: ClassVar[bool] = False  # whether its model loads a skill by reading the file
    # A group that holds the place of a removed one, for an agent that knows the user's hooks by their position.
    placeholder: ClassVar[Mapping[str, Any] | None] = None
    consent: ClassVar[str] = ""  # a sentence for the plan, if the agent asks before it runs a new hook
    busy_folders: ClassVar[Sequence[str]] = ()  # the names of those in which it keeps notes on its own processes

    def __init__(self, disk: Disk, workspace: Workspace, setup: SetupType) -> None:
        self.disk = disk
        self.workspace = workspace
        self.setup = setup

    @property
    @abstractmethod
    def file(self) -> str:
        """Returns the JSON file that holds the user's hooks for every project."""

    @abstractmethod
    def obstacle(self, installed: Sequence[InstalledHook]) -> Obstacle | None:
        """Returns the setting or policy that keeps the agent from running these hooks in this project."""

    def missing_consent(self, installed: Sequence[InstalledHook]) -> Obstacle | None:
        """Returns what the user has yet to allow in the agent itself."""
        return None

    def busy_files(self) -> Mapping[str, Sequence[Sequence[str]]]:
        """Returns the JSON files that the agent rewrites all the time, each with the keys that bear on its catalog."""
        return {}

    @staticmethod
    def is_unattended(environment: Mapping[str, str], log_start: bytes) -> bool:
        """Returns whether a script runs the conversation, going by a hook's variables and the start of the log."""
        return False

    def entry(self, words: Sequence[str]) -> HookEntry:
        """Returns the hook that runs this program with these arguments."""
        if os.name == "nt":
            from subprocess import list2cmdline  # slow to import

            command = list2cmdline(words)
        else:
            command = shlex.join(words) + NEVER_FAIL
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
