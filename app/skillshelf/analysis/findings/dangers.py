"""Searches for hidden text and for downloads that are run, and counts what it reads on the way."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillshelf.analysis.contents.folder import FOLDER_BYTES, PAST_FOLDER_BYTES, list_folder, reach_of
from skillshelf.analysis.contents.invisible import hidden_text, hidden_text_in
from skillshelf.analysis.contents.running import Calls, plugin_runs, plugins_of, skill_runs
from skillshelf.analysis.contents.secrets import masked
from skillshelf.analysis.findings.facts import Facts
from skillshelf.analysis.findings.texts import quoted
from skillshelf.disk.walk import is_skill_file
from skillshelf.model.checks import Fault
from skillshelf.model.disk import Disk, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import count


class Danger(NamedTuple):
    fault: Fault
    path: str
    detail: str


@dataclass
class FilesRead:
    read: set[str] = field(default_factory=set)
    unread: dict[str, str] = field(default_factory=dict)  # why, by path

    @property
    def summary(self) -> str:
        return (
            f"Read {count(len(self.read), 'file')} for hidden text, and for downloads that run without asking. "
            "That is no all-clear: it does not judge what the text tells the model to do, a disguised command, "
            "or programs from outside the skill and its plugin."
        )


class _Hidden(NamedTuple):
    size: int
    detail: str


class _Search(NamedTuple):
    hidden: Sequence[Danger]
    read: Sequence[str]
    unread: dict[str, str]


_HIDDEN = Reader("hidden text", _Hidden, lambda content: _Hidden(len(content), hidden_text_in(content)))


def _search(disk: Disk, top: str, reach: str, without: frozenset[str]) -> _Search:
    """Searches every file in and below a folder for hidden text."""
    folder = list_folder(disk, top, reach, without)
    hidden = []
    read = []
    unread = {join(top, name): why for name, why in folder.left_out.items()}
    room = FOLDER_BYTES
    for path in folder.files.values():
        if room <= 0:
            unread[path] = PAST_FOLDER_BYTES
            continue
        try:
            found = disk.own_reading(path, _HIDDEN)
        except UnreadableError as error:
            unread[path] = str(error)
            continue
        room -= found.size
        read.append(path)
        if found.detail:
            hidden.append(Danger(Fault.HIDDEN_TEXT, path, found.detail))
    return _Search(hidden, read, unread)


def has_other_files(disk: Disk, folder: str) -> bool:
    try:
        return len(disk.own_children(folder)) > 1
    except UnreadableError:
        return True  # the search names it as not read


class Dangers:
    """Finds the dangers of skills and plugins, and adds what it has read to `coverage`."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._home = inventory.workspace.home
        self.coverage = FilesRead()

    def of_skill(self, path: str, facts: Facts, skill: Skill | None) -> Iterator[Danger]:
        """Yields all but the hidden text in the skill's own file, which is among its facts."""
        file = self._disk.resolve(path)
        folder = self._disk.resolve(path.rpartition(os.sep)[0])
        self.coverage.read.add(file)
        if has_other_files(self._disk, folder) and is_skill_file(path):
            yield from self._hidden(folder, reach_of(folder, self._home), frozenset([file]))
        if not facts.may_run:
            return
        plugins = plugins_of(self._inventory, skill) if skill else []
        for found in skill_runs(self._inventory, file, folder, plugins):
            yield from self._downloads(file, folder, found.calls)

    def of_plugin(self, plugin: Plugin, examined: frozenset[str]) -> Iterator[Danger]:
        """Yields the dangers outside `examined`, which holds the folders and files that are searched as skills."""
        found = plugin_runs(self._inventory, plugin)
        yield from self._hidden(found.folder, found.folder, examined)
        # JSON can spell the characters as escapes, which a search of the file's bytes misses.
        detail = hidden_text("\n".join((*found.runs.hooks, *found.runs.servers)))
        if detail:
            yield Danger(Fault.HIDDEN_TEXT, found.folder, f"In its hooks or servers: {detail.removeprefix('Line ')}")
        yield from self._downloads(found.folder, found.folder, found.calls)

    def _hidden(self, folder: str, reach: str, without: frozenset[str]) -> Sequence[Danger]:
        search = self._disk.remembered(folder, _search, reach, without)
        self.coverage.read.update(search.read)
        self.coverage.unread.update(search.unread)
        return search.hidden

    def _downloads(self, path: str, folder: str, calls: Calls) -> Iterator[Danger]:
        self.coverage.read.update(calls.scripts)
        self.coverage.unread.update(calls.unread)
        for starter, words, script in calls.downloads:
            runner = starter
            if script:
                runner = f"{starter} calls {os.path.relpath(script, folder)}, which"
            yield Danger(Fault.RUNS_DOWNLOAD, path, f"{runner} runs {quoted(masked(words))}.")
