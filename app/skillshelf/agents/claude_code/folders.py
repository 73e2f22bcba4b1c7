"""Skills and commands in one folder, the parked ones included."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from skillshelf.agents.claude_code.fields import FIELDS, Fields
from skillshelf.agents.claude_code.fitting import Forms
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.disk.walk import SKILL_FILE, skill_file_among
from skillshelf.formats.collation import collated
from skillshelf.model import parking
from skillshelf.model.agent_setup import Problem, children_or_problem
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, Source, State

_NOT_IN_PLUGIN_NAMES = re.compile(r"[^A-Za-z0-9_-]")
_COMMAND_DEPTH = 32


class Found(NamedTuple):
    """A file where the client looks, before names are settled."""

    name: str
    source: Source
    path: str
    file: str
    entry: str
    parked: bool
    is_command: bool
    fields: Fields | None
    cause: str  # why there are no fields
    is_workflow: bool = False  # which counts as a command too
    distrust: str = ""  # a sentence, if it lies in a folder that the user has not trusted
    usual: Forms | None = None  # its entry, unless a setting or another skill bears on it

    def placement(
        self, state: State, reason: str = "", alias: str = "", description: str = "", text: str = ""
    ) -> Placement:
        return Placement(
            AGENT_ID, self.name, self.source, self.path, self.file, state, reason, self.entry, self.parked,
            alias, description, text,
        )  # fmt: skip


def plugin_skill_name(prefix: str, name: str) -> str:
    return prefix + _NOT_IN_PLUGIN_NAMES.sub("-", name.removeprefix(prefix))


def read_found(
    disk: Disk, name: str, source: Source, path: str, entry: str, parked: bool, is_command: bool = False
) -> Found:
    file = parking.follow(disk, path) if parked else disk.resolve(path)
    try:
        return Found(name, source, path, file, entry, parked, is_command, disk.own_reading(file, FIELDS), "")
    except UnreadableError as error:
        return Found(name, source, path, file, entry, parked, is_command, None, str(error))


class Batch:
    """Files that were found together, in catalog order, indexed so that a project need not go through them all."""

    def __init__(self, found: Iterable[Found]) -> None:
        self.found = found = list(found)
        self.by_name = {item.name: index for index, item in enumerate(found)}
        self.by_file = {item.file: index for index, item in enumerate(found)}
        self.paths = {item.name: item.path for item in found}
        self.plugins = {item.source.plugin for item in found}
        self.placements = [item.usual and item.usual.whole.placement for item in found]
        self.forms = {id(p): item.usual for p, item in zip(self.placements, found, strict=True) if item.usual}
        self.unusual = {index for index, placement in enumerate(self.placements) if not placement}
        for last, key in ((self.by_name, attrgetter("name")), (self.by_file, attrgetter("file"))):
            for index in set(range(len(found))).difference(last.values()):  # a later one has its name or its file
                self.unusual |= {index, last[key(found[index])]}


Preparer = Callable[[Found], Found]


class Folders:
    def __init__(self, disk: Disk, problems: list[Problem], ignores_case: bool, prepare: Preparer) -> None:
        """`prepare` is pure, and its result is kept with each skill."""
        self.disk = disk
        self.ignores_case = ignores_case
        self.problems = problems
        self._prepare = prepare

    def children(self, folder: str) -> Mapping[str, Kind]:
        return children_or_problem(self.disk, folder, self.problems)

    def skills(self, source: Source, prefix: str = "") -> Batch:
        """One level deep, in catalog order."""
        how = source, prefix, self.ignores_case, self._prepare
        found, problems = self.disk.remembered(self.disk.resolve(source.root), _skills_under, *how)
        self.problems += problems
        return found

    def commands(self, source: Source, prefix: str = "") -> list[Found]:
        """At any depth, in catalog order."""
        found = []
        for root, parked in parking.live_and_parked(self.disk, source):
            for parts in self._command_files(root, (), ()):
                named = parts[:-1] if len(parts) > 1 and _is_skill_file(parts[-1]) else (*parts[:-1], parts[-1][:-3])
                entry = os.path.join(*parts)
                name = prefix + ":".join(map(parking.original, named) if parked else named)
                found.append(read_found(self.disk, name, source, join(root, entry), entry, parked, True))
        found = collated(found, lambda command: command.name)
        # A plugin lists a folder's own files before those of its subfolders.
        return sorted(found, key=lambda command: command.entry.count(os.sep)) if prefix else found

    def _command_files(self, root: str, parts: tuple[str, ...], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        folder = self.disk.resolve(os.path.join(root, *parts))
        if folder in above or len(parts) > _COMMAND_DEPTH or parts[-1:] in ((".git",), ("node_modules",)):
            return
        files = []
        for name in self.children(folder):
            if self.disk.kind(join(folder, name)) is Kind.FOLDER:
                yield from self._command_files(root, (*parts, name), (*above, folder))
            elif name.endswith(".md"):
                files.append(name)
        # A skill file makes the other files in its folder mere attachments.
        for name in [name for name in files if _is_skill_file(name)][:1] or files:
            yield (*parts, name)


def _skills_under(
    disk: Disk, _real_root: str, source: Source, prefix: str, ignores_case: bool, prepare: Preparer
) -> tuple[Batch, Sequence[Problem]]:
    found: list[Found] = []
    problems: list[Problem] = []
    for root, parked in parking.live_and_parked(disk, source):
        real_root, how = disk.resolve(root), (root, source, prefix, parked, ignores_case, prepare)
        known = disk.remembered_each(real_root, _skill_in, *how)
        for entry in children_or_problem(disk, root, problems):
            skill = known[entry] if entry in known else _skill_in(disk, join(real_root, entry), *how)
            if isinstance(skill, Found):
                found.append(skill)
            elif skill:
                problems.append(skill)
    return Batch(collated(found, attrgetter("name"))), problems


def _skill_in(
    disk: Disk, folder: str, root: str, source: Source, prefix: str, parked: bool, ignores_case: bool, prepare: Preparer
) -> Found | Problem | None:
    """`folder` is under the real root, and `root` is how the client reaches that."""
    entry = os.path.basename(folder)
    try:
        file_name = skill_file_among(children := disk.children(folder), ignores_case)
        # A broken link counts, so that it is shown with its cause.
        if file_name not in children and disk.kind(folder) not in (Kind.MISSING, Kind.LINK):
            return None
    except UnreadableError as error:
        return Problem(join(root, entry), str(error))
    name = parking.original(entry) if parked else entry
    name = plugin_skill_name(prefix, name) if prefix else name
    found = read_found(disk, name, source, join(folder, file_name), entry, parked)
    return prepare(found if folder == join(root, entry) else found._replace(path=os.path.join(root, entry, file_name)))


def _is_skill_file(name: str) -> bool:
    return name.lower() == SKILL_FILE.lower()
