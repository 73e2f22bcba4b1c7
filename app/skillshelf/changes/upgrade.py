"""Mends two things that changes of format version 1 left in the user's folders, by which a skill could be lost."""

import os
import re

from skillshelf.changes import files
from skillshelf.disk.git import Repositories, linked_worktrees, repository_folders
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.disk import Disk
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Move
from skillshelf.plans.history import History

_LINE = re.compile(rb"^# skillshelf\r?\n(/[^\r\n]*)(?:\r?\n|\Z)", re.MULTILINE)


def exclude_files(inventory: Inventory, history: History) -> list[str]:
    """Those of git's exclude files that have our lines: of the history's repositories, this project and the home."""
    written = [rewrite.file for change in history.changes for rewrite in change.rewrites if not rewrite.edits]
    folders = (inventory.workspace.project, inventory.workspace.home)
    near = [os.path.join(repository_folders(inventory.disk, f)[-1], ".git", "info", "exclude") for f in folders]
    return [
        file for file in dict.fromkeys(written + near) if os.path.isfile(file) and _LINE.search(files.read(file) or b"")
    ]


def remove_exclude_lines(disk: Disk, git: Repositories, file: str) -> bool:
    """Git deletes an excluded file without asking. A line stays only while it keeps an ignored skill ignored."""
    main = os.path.dirname(os.path.dirname(os.path.dirname(file)))
    roots = [main, *linked_worktrees(disk, main)]

    def stays(line: re.Match[bytes]) -> bool:
        parked = os.fsdecode(re.sub(rb"\\(.)", rb"\1", line[1]))
        live = parking.original(parked.replace(parking.SUFFIX + "/", "/"))
        there = [root for root in roots if parked != live and os.path.lexists(root + parked)]
        return bool(there) and all(
            git.ignored(root + live, [f"/{SKILL_FILE}" * os.path.isdir(root + parked)]) for root in there
        )

    old = files.read(file) or b""
    new = _LINE.sub(lambda line: line[0] if stays(line) else b"", old)
    return new != old and files.replace(file, old, new)


def parked_beside_plugins(inventory: Inventory, history: History) -> list[Move]:
    """The agent sweeps a folder that lies beside a plugin's installed copy, so what is parked there moves inside."""
    old = [change for change in history.changes if change.scope is None and change.moves]
    agents = {
        decision.agent for change in old for decision in change.decisions if decision.key.plugin
    } & inventory.agents.keys()
    return [
        Move(parked, os.path.join(plugin.folder, parking.INSIDE, os.path.basename(parked)))
        for agent in agents
        for plugin in inventory.switches(agent).plugins.values()
        for parked in {move.destination for change in old for move in change.moves}
        if os.path.dirname(parked) == plugin.folder + parking.SUFFIX and os.path.lexists(parked)
    ]
