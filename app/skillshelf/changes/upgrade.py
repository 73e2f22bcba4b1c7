"""Mends two things that changes of format version 1 left in the user's folders, by which a skill could be lost.

They listed parked skills in git's exclude file, and parked some beside a plugin's installed copy.
"""

import os
import re

from skillshelf.changes import files
from skillshelf.disk.git import Repositories, linked_worktrees, repository_folders
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parked_names, parking
from skillshelf.model.disk import Disk
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Move
from skillshelf.plans.history import History

# Our comment, and the pattern on the line after it: a parked skill's path from the repository's root.
_OUR_LINES = re.compile(rb"^# skillshelf\r?\n(/[^\r\n]*)(?:\r?\n|\Z)", re.MULTILINE)
_ESCAPED_CHARACTER = re.compile(rb"\\(.)")


def exclude_files(inventory: Inventory, history: History) -> list[str]:
    """Returns git's exclude files that have our lines, of the history's repositories, this project and the home."""
    candidates = []
    for change in history.changes:
        # Only an exclude file was rewritten without edits of settings.
        candidates += [rewrite.file for rewrite in change.rewrites if not rewrite.edits]
    for folder in (inventory.workspace.project, inventory.workspace.home):
        main_checkout = repository_folders(inventory.disk, folder)[-1]
        candidates.append(os.path.join(main_checkout, ".git", "info", "exclude"))
    return [file for file in dict.fromkeys(candidates) if _has_our_lines(file)]


def _has_our_lines(file: str) -> bool:
    return os.path.isfile(file) and bool(_OUR_LINES.search(files.read(file) or b""))


def remove_exclude_lines(disk: Disk, git: Repositories, file: str) -> bool:
    """Takes our lines out of an exclude file, as git deletes what they name without asking. Returns whether it did."""
    git_folder = os.path.dirname(os.path.dirname(file))
    main_checkout = os.path.dirname(git_folder)
    checkouts = [main_checkout, *linked_worktrees(disk, main_checkout)]

    def replacement(lines: re.Match[bytes]) -> bytes:
        parked = os.fsdecode(_ESCAPED_CHARACTER.sub(rb"\1", lines[1]))
        return lines[0] if _keeps_a_skill_ignored(git, checkouts, parked) else b""

    old = files.read(file) or b""
    new = _OUR_LINES.sub(replacement, old)
    return new != old and files.replace(file, old, new)


def _keeps_a_skill_ignored(git: Repositories, checkouts: list[str], parked: str) -> bool:
    """Returns whether a skill is parked at this path that git would ignore if it were on. Its line must stay."""
    live = parked_names.original(parked.replace(parked_names.SUFFIX + "/", "/"))
    if live == parked:
        return False
    holders = [checkout for checkout in checkouts if os.path.lexists(checkout + parked)]
    for checkout in holders:
        ending = f"/{SKILL_FILE}" if os.path.isdir(checkout + parked) else ""
        if not git.ignored(checkout + live, [ending]):
            return False
    return bool(holders)


def parked_beside_plugins(inventory: Inventory, history: History) -> list[Move]:
    """Returns the moves that take skills from beside a plugin's installed copy, where the agent sweeps, into it."""
    agents: set[str] = set()
    destinations: set[str] = set()
    for change in history.changes:
        if change.is_version_1 and change.moves:
            agents.update(decision.agent for decision in change.decisions if decision.key.plugin)
            destinations.update(move.destination for move in change.moves)
    moves = []
    for agent in agents & inventory.agents.keys():
        for plugin in inventory.switches(agent).plugins.values():
            for parked in destinations:
                folder, name = os.path.split(parked)
                if folder == plugin.folder + parked_names.SUFFIX and os.path.lexists(parked):
                    moves.append(Move(parked, os.path.join(plugin.folder, parking.INSIDE, name)))
    return moves
