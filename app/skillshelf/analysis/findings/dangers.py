"""Hidden text and downloads that are run, with a count of what was read in search of them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillshelf.analysis.contents.folder import FOLDER_BYTES, PAST_FOLDER_BYTES, list_folder, reach_of
from skillshelf.analysis.contents.invisible import hidden_text, hidden_text_in
from skillshelf.analysis.contents.running import Calls, follow, plugin_runs, plugins_of, skill_runs
from skillshelf.analysis.findings.facts import Facts, is_skill_file
from skillshelf.analysis.findings.texts import quoted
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
    files, left_out = list_folder(disk, top, reach, without)
    hidden, read, room = [], [], FOLDER_BYTES
    unread = {join(top, name): why for name, why in left_out.items()}
    for path in files.values():
        try:
            if room <= 0:
                raise UnreadableError(PAST_FOLDER_BYTES)
            size, detail = disk.own_reading(path, _HIDDEN)
        except UnreadableError as error:
            unread[path] = str(error)
            continue
        room -= size
        read.append(path)
        hidden += [Danger(Fault.HIDDEN_TEXT, path, detail)] if detail else []
    return _Search(hidden, read, unread)


def _has_more(disk: Disk, folder: str) -> bool:
    try:
        return len(disk.own_children(folder)) > 1
    except UnreadableError:
        return True  # the search names it as not read


class Dangers:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._home = inventory.workspace.home
        self.coverage = FilesRead()

    def of_skill(self, path: str, facts: Facts, skill: Skill | None) -> Iterator[Danger]:
        """The text of the skill's own file is searched with its facts."""
        disk, file = self._disk, self._disk.resolve(path)
        self.coverage.read.add(file)
        folder = disk.resolve(path.rpartition(os.sep)[0])
        if _has_more(disk, folder) and is_skill_file(path):
            yield from self._hidden(folder, reach_of(folder, self._home), frozenset([file]))
        if facts.may_run:
            plugins = plugins_of(self._inventory, skill) if skill else []
            bases = [folder, *(disk.resolve(plugin.folder) for plugin in plugins)]
            for _, runs in skill_runs(disk, file):
                yield from self._downloads(file, folder, follow(disk, runs, bases, reach_of(folder, self._home)))

    def of_plugin(self, plugin: Plugin, examined: frozenset[str]) -> Iterator[Danger]:
        """`examined` holds the folders and files that are searched as skills."""
        _, folder, runs, calls = plugin_runs(self._inventory, plugin)
        yield from self._hidden(folder, folder, examined)
        if detail := hidden_text("\n".join((*runs.hooks, *runs.servers))):  # JSON can spell the characters as escapes
            yield Danger(Fault.HIDDEN_TEXT, folder, f"In its hooks or servers: {detail.partition(' ')[2]}")
        yield from self._downloads(folder, folder, calls)

    def _hidden(self, folder: str, reach: str, without: frozenset[str]) -> Sequence[Danger]:
        search = self._disk.remembered(folder, _search, reach, without)
        self.coverage.read.update(search.read)
        self.coverage.unread.update(search.unread)
        return search.hidden

    def _downloads(self, path: str, folder: str, calls: Calls) -> Iterator[Danger]:
        self.coverage.read.update(calls.scripts)
        self.coverage.unread.update(calls.unread)
        for starter, words, script in calls.downloads:
            through = f" calls {os.path.relpath(script, folder)}, which" if script else ""
            yield Danger(Fault.RUNS_DOWNLOAD, path, f"{starter}{through} runs {quoted(words)}.")
