"""Finds the skills and commands in one folder, the parked ones included."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from skillshelf.agents.claude_code.fields import FIELDS, Fields
from skillshelf.agents.claude_code.fitting import Forms
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.disk.walk import SKILL_FILE, skill_file_among
from skillshelf.formats.collation import collated
from skillshelf.model import parked_names, parking
from skillshelf.model.agent_setup import Problem, children_or_problem
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, Source, State

_NOT_IN_PLUGIN_NAMES = re.compile(r"[^A-Za-z0-9_-]")
_COMMAND_DEPTH = 32
_SKIPPED_FOLDERS = (".git", "node_modules")


class Found(NamedTuple):
    """Holds a file where the client looks, before names are settled."""

    name: str
    source: Source
    path: str  # how the client reaches it
    file: str  # the real path
    entry: str  # what a switch moves, relative to the source's root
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
        """Returns this file's placement in a state.

        `alias` is a second name that the frontmatter gives it, and `text` is the description after the client's cap.
        """
        return Placement(
            agent=AGENT_ID,
            name=self.name,
            source=self.source,
            path=self.path,
            file=self.file,
            state=state,
            reason=reason,
            entry=self.entry,
            parked=self.parked,
            alias=alias,
            description=description,
            text=text,
        )


def plugin_skill_name(prefix: str, name: str) -> str:
    """Returns the name after the plugin's prefix, with a dash for each character that the client does not allow."""
    return prefix + _NOT_IN_PLUGIN_NAMES.sub("-", name.removeprefix(prefix))


def real_file(disk: Disk, path: str, parked: bool) -> str:
    """Returns the file that a path leads to. A parked link is followed from the place where it belongs."""
    return parking.follow(disk, path) if parked else disk.resolve(path)


def read_found(
    disk: Disk, name: str, source: Source, path: str, entry: str, parked: bool, is_command: bool = False
) -> Found:
    """Reads a skill or a command. One that cannot be read comes with the cause, and no fields."""
    file = real_file(disk, path, parked)
    try:
        fields = disk.own_reading(file, FIELDS)
        cause = ""
    except UnreadableError as error:
        fields = None
        cause = str(error)
    return Found(name, source, path, file, entry, parked, is_command, fields, cause)


class Batch:
    """Holds files that were found together, in catalog order, indexed so that a project need not go through all."""

    def __init__(self, found: Iterable[Found]) -> None:
        self.found = list(found)
        names = [item.name for item in self.found]
        files = [item.file for item in self.found]
        usuals = [item.usual for item in self.found]

        self.by_name = _last_places(names)
        self.by_file = _last_places(files)
        self.paths = {item.name: item.path for item in self.found}
        self.plugins = {item.source.plugin for item in self.found}
        # The usual placement of each file that has one, and its forms by that placement's `id`.
        self.placements = [usual.whole.placement if usual else None for usual in usuals]
        self.forms = {id(usual.whole.placement): usual for usual in usuals if usual}
        # The places of those with no usual entry, or with a rival in this batch.
        self.unusual = {place for place, usual in enumerate(usuals) if not usual}
        self.unusual |= _repeated_places(names, self.by_name) | _repeated_places(files, self.by_file)


def _last_places(keys: Sequence[str]) -> dict[str, int]:
    return dict(zip(keys, range(len(keys)), strict=True))


def _repeated_places(keys: Sequence[str], last_places: Mapping[str, int]) -> set[int]:
    """Returns the places of the keys that occur more than once."""
    places: set[int] = set()
    if len(last_places) == len(keys):
        return places
    for place, key in enumerate(keys):
        if last_places[key] != place:
            places |= {place, last_places[key]}
    return places


Preparer = Callable[[Found], Found]


class _Reading(NamedTuple):
    """Holds all but the disk that the skills of a folder depend on. The disk remembers them under it."""

    source: Source
    prefix: str
    ignores_case: bool
    prepare: Preparer


class Folders:
    """Reads folders for one setup, and gathers the problems that it meets."""

    def __init__(self, disk: Disk, problems: list[Problem], ignores_case: bool, prepare: Preparer) -> None:
        """`prepare` is pure, and its result is kept with each skill."""
        self.disk = disk
        self.ignores_case = ignores_case
        self.problems = problems
        self._prepare = prepare

    def children(self, folder: str) -> Mapping[str, Kind]:
        return children_or_problem(self.disk, folder, self.problems)

    def skills(self, source: Source, prefix: str = "") -> Batch:
        """Returns the skills that lie one level deep, in catalog order."""
        reading = _Reading(source, prefix, self.ignores_case, self._prepare)
        batch, problems = self.disk.remembered(self.disk.resolve(source.root), _skills_under, reading)
        self.problems += problems
        return batch

    def commands(self, source: Source, prefix: str = "") -> list[Found]:
        """Returns the commands at any depth, in catalog order."""
        found = []
        for root, parked in parking.live_and_parked(self.disk, source):
            for parts in self._command_files(root, parts=(), above=()):
                entry = os.path.join(*parts)
                name = prefix + _command_name(parts, parked)
                found.append(read_found(self.disk, name, source, join(root, entry), entry, parked, is_command=True))
        if prefix:
            return _in_plugin_order(found)
        return collated(found, lambda command: command.name)

    def _command_files(self, root: str, parts: tuple[str, ...], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """Yields each command under `root/parts`, as the parts of its path from the root.

        `above` holds the real folders on the way here, so that a circle of links ends.
        """
        folder = self.disk.resolve(os.path.join(root, *parts))
        is_skipped = bool(parts) and parts[-1] in _SKIPPED_FOLDERS
        if is_skipped or folder in above or len(parts) > _COMMAND_DEPTH:
            return
        files = []
        for name in self.children(folder):
            if self.disk.kind(join(folder, name)) is Kind.FOLDER:
                yield from self._command_files(root, (*parts, name), (*above, folder))
            elif name.endswith(".md"):
                files.append(name)
        # A skill file makes the other files in its folder mere attachments.
        if skill_file := next(filter(_is_skill_file, files), None):
            files = [skill_file]
        for name in files:
            yield (*parts, name)


def _in_plugin_order(commands: list[Found]) -> list[Found]:
    """Returns a plugin's commands sorted by path, but with all of a folder's own files in the place of its first."""
    by_folder: dict[str, list[Found]] = {}
    for command in collated(commands, lambda command: command.entry.replace(os.sep, "/")):
        by_folder.setdefault(os.path.dirname(command.entry), []).append(command)
    return list(chain.from_iterable(by_folder.values()))


def _command_name(parts: Sequence[str], parked: bool) -> str:
    """Returns `git:push` for `git/push.md`, and for `git/push/SKILL.md`."""
    *names, file_name = parts
    goes_by_folder = bool(names) and _is_skill_file(file_name)
    if not goes_by_folder:
        names.append(file_name.removesuffix(".md"))
    if parked:
        names = [parked_names.original(name) for name in names]
    return ":".join(names)


def _skills_under(disk: Disk, _real_root: str, reading: _Reading) -> tuple[Batch, Sequence[Problem]]:
    """Returns the live and parked skills of a source, and the folders there that cannot be read."""
    found: list[Found] = []
    problems: list[Problem] = []
    for root, parked in parking.live_and_parked(disk, reading.source):
        real_root = disk.resolve(root)
        remembered = disk.remembered_each(real_root, _skill_in, root, parked, reading)
        for entry in children_or_problem(disk, root, problems):
            if entry in remembered:
                skill = remembered[entry]
            else:
                skill = _skill_in(disk, join(real_root, entry), root, parked, reading)
            if isinstance(skill, Found):
                found.append(skill)
            elif skill:
                problems.append(skill)
    return Batch(collated(found, attrgetter("name"))), problems


def _skill_in(disk: Disk, folder: str, root: str, parked: bool, reading: _Reading) -> Found | Problem | None:
    """Returns the skill in a folder, if it has one. `folder` is under the real root, which the client calls `root`."""
    _, _, entry = folder.rpartition(os.sep)
    try:
        children = disk.children(folder)
        file_name = skill_file_among(children, reading.ignores_case)
        # A broken link counts, so that it is shown with its cause.
        if file_name not in children and disk.kind(folder) not in (Kind.MISSING, Kind.LINK):
            return None
    except UnreadableError as error:
        return Problem(join(root, entry), str(error))
    name = parked_names.original(entry) if parked else entry
    if reading.prefix:
        name = plugin_skill_name(reading.prefix, name)
    found = read_found(disk, name, reading.source, join(folder, file_name), entry, parked)
    if folder != join(root, entry):
        found = found._replace(path=os.path.join(root, entry, file_name))
    return reading.prepare(found)


def _is_skill_file(name: str) -> bool:
    return name.lower() == SKILL_FILE.lower()
