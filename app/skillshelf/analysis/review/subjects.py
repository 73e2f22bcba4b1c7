"""Gathers the skills and plugins that a review covers, as they are on the disk."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.contents.folder import (
    FOLDER_BYTES,
    PAST_FOLDER_BYTES,
    Folder,
    folder_of,
    list_folder,
    reach_of,
)
from skillshelf.analysis.contents.running import PluginRuns, plugin_runs, plugins_of
from skillshelf.analysis.contents.secrets import Privacy, masked_file, why_own_file_is_withheld
from skillshelf.analysis.findings.load_failures import is_misnamed_skill
from skillshelf.analysis.packs import Pack, is_installed, pack_of, pack_of_plugin
from skillshelf.analysis.review.dates import Deadline
from skillshelf.analysis.review.marks import (
    Mark,
    digest_of,
    is_manifest,
    mark_of,
    read_marks_ahead,
    read_text,
    text_digest,
)
from skillshelf.disk.walk import SKILL_FILE, is_skill_file
from skillshelf.model.disk import Disk, is_within
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import ENABLED, IN_PROJECT, State, is_switchable
from skillshelf.model.switches import Plugin

TEXT_LIMIT = 200_000  # bytes of one other file that the baseline keeps a copy of
TEXTS_LIMIT = 1_000_000  # and of all of a skill's
RUNS = "what it runs"  # the name under which a plugin's hooks and servers are compared as one text
_MARKETPLACE_SERVERS = "its servers in marketplace.json"  # by its ending, the text is masked as JSON
_BOOKKEEPING = re.compile(r"\.orphaned_at|\.in_use/\d+|\.[\w-]+-install\.json")


class TextFile(NamedTuple):
    path: str  # real
    mark: Mark


class Content(NamedTuple):
    """Holds a subject's files by relative path. A skill's own file is SKILL.md, whatever it is called."""

    digests: dict[str, str]
    texts: Mapping[str, TextFile]
    unread: Mapping[str, str]  # why
    deadlines: Sequence[tuple[str, Deadline]]
    declared: Mapping[str, str] = {}  # a plugin's hooks and servers, as texts that are compared like files


class Subject(NamedTuple):
    """Stands for a skill, or for all of a plugin but its skills."""

    key: SkillKey
    name: str
    path: str  # of the skill's file, or of the plugin's folder
    folder: str
    content: Content
    skill: Skill | None = None  # None for a plugin
    owner: str = ""  # the project folder that it belongs to; empty if it loads everywhere

    def why_withheld(self, disk: Disk, name: str) -> str:
        """Returns why the text of this file is neither shown nor copied, or nothing."""
        file = self.content.texts.get(name)
        if file is None:
            return ""
        if self.skill and name == SKILL_FILE:
            return why_own_file_is_withheld(file.path)
        return Privacy(disk, self.folder).why_withheld(name, file.path, file.mark.is_program)

    def safe_text(self, disk: Disk, name: str) -> str | None:
        """Returns the text that may be shown and copied, or None if the file is withheld, no text or unreadable."""
        if name in self.content.declared:
            return masked_file(name, self.content.declared[name])
        if name not in self.content.texts or self.why_withheld(disk, name):
            return None
        text = read_text(disk, self.content.texts[name].path)
        if text is None or digest_of(name, text) != self.content.digests[name]:  # it can have changed meanwhile
            return None
        return masked_file(name, text)

    def copies(self, disk: Disk) -> Iterator[tuple[str, str]]:
        """Yields the digest and the text of each file that the baseline keeps a copy of."""
        names = list(self.content.declared)
        room = TEXTS_LIMIT
        for name, file in self.content.texts.items():
            if name == SKILL_FILE:
                names.append(name)
            elif file.mark.size <= min(TEXT_LIMIT, room):
                names.append(name)
                room -= file.mark.size
        for name in names:
            text = self.safe_text(disk, name)
            if text is not None:
                yield self.content.digests[name], text

    def pack(self, inventory: Inventory) -> Pack | None:
        if self.skill:
            return pack_of(inventory, self.skill)
        return pack_of_plugin(inventory, inventory.plugins[self.key])

    def pack_name(self, inventory: Inventory) -> str:
        pack = self.pack(inventory)
        return pack.name if pack else self.key.plugin

    def version(self, inventory: Inventory) -> str:
        """Returns the version that its installer recorded, or else the one in its own files, or nothing."""
        pack = self.pack(inventory)
        if pack and pack.version:
            return pack.version
        if self.skill and self.key.plugin:
            plugin = subjects_of(inventory).get(self.key._replace(place=""))
            if plugin:
                return plugin.version(inventory)
        for name, file in self.content.texts.items():
            if file.mark.version and (name == SKILL_FILE or is_manifest(name)):
                return file.mark.version
        return ""

    def costs(self, inventory: Inventory) -> dict[str, int]:
        """Returns what its whole entry costs in each agent in which it is on."""
        placements = self.skill.placements if self.skill else ()
        states = {placement.state for placement in placements}
        if states.isdisjoint(ENABLED) and State.REJECTED not in states:
            return {}
        costs = {}
        for agent in sorted({placement.agent for placement in placements if placement.state is not State.OFF}):
            catalog = inventory.catalog(agent, inventory.setup(agent).window())
            entry = catalog.by_file.get(self.path)
            costs[agent] = entry.full_cost if entry else 0
        return costs


def subjects_of(inventory: Inventory) -> Mapping[SkillKey, Subject]:
    """Returns every installed skill and plugin, on or off."""

    def work() -> dict[SkillKey, Subject]:
        installed = list(filter(is_installed, inventory.skills))
        read_marks_ahead(inventory.disk, (skill.file for skill in installed if skill.file.endswith(SKILL_FILE)))
        subjects = [_of_skill(inventory, skill) for skill in installed]
        skill_paths = _skill_paths_by_plugin(inventory)
        for plugin in inventory.plugins.values():
            subject = _of_plugin(inventory, plugin, frozenset(skill_paths[plugin.key]))
            if subject.content.digests:
                subjects.append(subject)
        return {subject.key: subject for subject in subjects}

    return inventory.cached(Subject, work)


def misnamed_subjects(inventory: Inventory) -> list[Subject]:
    """Returns the skills that do not load because their file is skill.md or the like.

    They are never news. The baseline records them, so that one that was there all along is not new after its repair.
    """
    subjects = []
    for skill in inventory.skills:
        if skill.file.endswith(SKILL_FILE) or not is_skill_file(skill.file) or is_installed(skill):
            continue
        if is_misnamed_skill(inventory.disk, skill.file):
            subjects.append(_of_skill(inventory, skill))
    return subjects


def _of_skill(inventory: Inventory, skill: Skill) -> Subject:
    disk = inventory.disk
    folder = folder_of(disk, skill)
    if folder:
        reach = reach_of(folder, inventory.workspace.home)
        content = disk.remembered(folder, _skill_content, reach, skill.file, bool(skill.key.plugin))
    else:
        content = _content(disk, os.path.dirname(skill.file), Folder({SKILL_FILE: skill.file}, {}))
    return Subject(
        key=skill.key,
        name=skill.name,
        path=skill.file,
        folder=folder,
        content=content,
        skill=skill,
        owner=_owner(inventory, skill),
    )


def _owner(inventory: Inventory, skill: Skill) -> str:
    """Returns the project whose own skill this is, or nothing."""
    plugins = plugins_of(inventory, skill)
    if plugins:
        return _plugin_owner(inventory, plugins[0])
    loading = [placement for placement in skill.placements if is_switchable(placement)]
    sources = [placement.source for placement in loading or skill.placements]
    if not all(source.kind in IN_PROJECT for source in sources):
        return ""
    return os.path.dirname(os.path.dirname(sources[0].root))  # from PROJECT/AGENT/skills


def _plugin_owner(inventory: Inventory, plugin: Plugin) -> str:
    """Returns the project for a plugin that lies in PROJECT/AGENT/skills, and nothing for any other."""
    workspace = inventory.workspace
    parent = os.path.dirname(plugin.folder)
    project = os.path.dirname(os.path.dirname(parent))
    if os.path.basename(parent) != "skills" or project == workspace.home:
        return ""
    is_in_reach = any(is_within(folder, project) for folder in (workspace.project, *workspace.added))
    return project if is_in_reach else ""


def _skill_content(disk: Disk, folder: str, reach: str, file: str, is_in_plugin: bool) -> Content:
    others = list_folder(disk, folder, reach, without=frozenset([file]))
    if is_in_plugin:  # its folder can be the plugin's
        others = _without_bookkeeping(others)
    left_out = {name: why for name, why in others.left_out.items() if name != SKILL_FILE}
    return _content(disk, folder, Folder({SKILL_FILE: file, **others.files}, left_out))


def _skill_paths_by_plugin(inventory: Inventory) -> dict[SkillKey, set[str]]:
    """Returns the folders of each plugin's skills and the files of its commands, which are reviewed on their own."""
    paths = defaultdict(set)
    for skill in inventory.skills:
        for placement in skill.placements:
            if placement.source.plugin and (is_installed(skill) or skill.superseded):
                plugin = SkillKey("", placement.source.plugin, placement.agent)
                paths[plugin].add(folder_of(inventory.disk, skill) or skill.file)
    return paths


def called_files(found: PluginRuns) -> dict[str, str]:
    """Returns the paths of a plugin's agents, and of the scripts that it runs without asking, by relative path."""
    paths = (*found.calls.scripts, *found.runs.agents)
    return {os.path.relpath(path, found.folder).replace(os.sep, "/"): path for path in paths}


def _of_plugin(inventory: Inventory, plugin: Plugin, skill_paths: frozenset[str]) -> Subject:
    disk = inventory.disk
    found = plugin_runs(inventory, plugin)
    # What it runs counts wherever it lies, also in a skill's folder or in one that is not looked into.
    called = tuple((name, disk.resolve(path)) for name, path in called_files(found).items())
    content = disk.remembered(found.folder, _plugin_content, skill_paths, called)
    declared = _declared(found)
    if declared:
        digests = {name: text_digest(text) for name, text in declared.items()}
        content = content._replace(digests=digests | content.digests, declared=declared)
    return Subject(
        key=plugin.key,
        name=plugin.name,
        path=found.folder,
        folder=found.folder,
        content=content,
        owner=_plugin_owner(inventory, plugin),
    )


def _declared(found: PluginRuns) -> dict[str, str]:
    """Returns a plugin's hooks and servers as texts by name. Its files lack those that the marketplace declares."""
    runs = "\n".join((*found.runs.hooks, *found.runs.servers))
    texts = {
        RUNS: runs.encode("utf-8", "replace").decode().strip(),
        _MARKETPLACE_SERVERS: found.runs.marketplace_servers,
    }
    return {name: text for name, text in texts.items() if text}


def _plugin_content(
    disk: Disk, folder: str, skill_paths: frozenset[str], called: tuple[tuple[str, str], ...]
) -> Content:
    files = dict(called)
    if folder in skill_paths:  # the plugin is one skill, which has all its files
        return _content(disk, folder, Folder(files, {}))
    rest = _without_bookkeeping(list_folder(disk, folder, folder, without=skill_paths))
    return _content(disk, folder, Folder({**files, **rest.files}, rest.left_out))


def is_bookkeeping(name: str) -> bool:
    """Returns whether an agent writes a file of this relative name into a plugin's folder, to keep track of it."""
    return bool(_BOOKKEEPING.fullmatch(name))


def _without_bookkeeping(folder: Folder) -> Folder:
    return folder._replace(files={name: path for name, path in folder.files.items() if not is_bookkeeping(name)})


def _content(disk: Disk, top: str, folder: Folder) -> Content:
    """Reads the mark of each file. For one that is not read, the reason counts, as it gives a size or a target."""
    privacy = Privacy(disk, top)
    unread = dict(folder.left_out)
    digests = {name: text_digest(ascii(why)) for name, why in unread.items()}
    texts = {}
    deadlines = []
    bytes_read = 0
    for name, path in folder.files.items():
        try:
            if bytes_read > FOLDER_BYTES:
                raise UnreadableError(PAST_FOLDER_BYTES)
            mark = mark_of(disk, name, path, is_private=privacy.is_closed)
        except UnreadableError as error:
            unread[name] = str(error)
            digests[name] = text_digest(str(error))
            continue
        digests[name] = mark.digest
        bytes_read += mark.size
        deadlines += [(name, Deadline(*fields)) for fields in mark.deadlines]
        if mark.is_text:
            texts[name] = TextFile(path, mark)
    return Content(digests, texts, unread, deadlines)
