"""The skills and plugins that a review covers, as they are now."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skillshelf.analysis.contents.folder import (
    FOLDER_BYTES,
    PAST_FOLDER_BYTES,
    Folder,
    folder_of,
    list_folder,
    reach_of,
)
from skillshelf.analysis.contents.running import plugin_runs
from skillshelf.analysis.duplicates.sketch import as_text, digest
from skillshelf.analysis.packs import is_installed, pack_of
from skillshelf.analysis.review.dates import Deadline, find_deadlines
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.disk import FILE_LIMIT, SKILL_FILE_LIMIT, Disk, Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import ENABLED, IN_PROJECT, State, is_switchable
from skillshelf.model.review import Seen
from skillshelf.model.switches import Plugin

TEXT_LIMIT = 200_000  # bytes of one other file that the baseline keeps a copy of
TEXTS_LIMIT = 1_000_000  # and of all of a skill's
_RUNS = "what it runs"


class _Mark(NamedTuple):
    digest: str
    size: int
    is_text: bool
    deadlines: Sequence[Sequence[Any]] = ()


def _mark(content: bytes) -> _Mark:
    if b"\0" in content:
        return _Mark(hashlib.blake2b(content, digest_size=8).hexdigest(), len(content), False)
    return _Mark(text_digest(as_text(content)), len(content), True)


def _dated_mark(content: bytes) -> _Mark:
    mark = _mark(content)
    if not is_text(content) or mark.size > SKILL_FILE_LIMIT:
        return mark
    return mark._replace(deadlines=[list(found) for found in find_deadlines(decoded(content))])


def file_digest(content: bytes) -> str:
    return _mark(content).digest


def text_digest(text: str) -> str:
    return digest(text.encode("utf-8", "surrogateescape"))


_MARK = Reader("review mark", _Mark, _mark, FILE_LIMIT)
_DATED_MARK = Reader("review mark and dates", _Mark, _dated_mark, FILE_LIMIT)


class Content(NamedTuple):
    """By relative path. The skill's own file is SKILL.md, whatever it is called."""

    digests: dict[str, str]
    texts: Mapping[str, str]  # the real path of each file that is text
    kept: Sequence[str]  # the texts that the baseline keeps a copy of
    unread: Mapping[str, str]  # why
    deadlines: Sequence[tuple[str, Deadline]]
    made_up: Mapping[str, str] = {}  # texts that are no file


class Subject(NamedTuple):
    key: SkillKey
    name: str
    path: str
    content: Content
    skill: Skill | None = None  # None for a plugin
    owner: str = ""

    def text(self, disk: Disk, name: str) -> str | None:
        """None for a file that is no text, or cannot be read."""
        if name not in self.content.texts:
            return self.content.made_up.get(name)
        try:
            return disk.read(self.content.texts[name], _TEXT).text
        except UnreadableError:
            return None

    def seen(self, inventory: Inventory) -> Seen:
        pack = self.skill and pack_of(inventory, self.skill)
        name = pack.name if pack else self.key.plugin
        return Seen(self.key, self.name, self.path, self.content.digests, name, self.owner, self.costs(inventory))

    def costs(self, inventory: Inventory) -> dict[str, int]:
        placements = self.skill.placements if self.skill else ()
        agents = sorted({placement.agent for placement in placements if placement.state is not State.OFF})
        on = agents if self.skill and any(p.state in ENABLED or p.state is State.REJECTED for p in placements) else ()
        entries = {a: inventory.catalog(a, inventory.setup(a).window()).by_file.get(self.path) for a in on}
        return {agent: entry.full_cost if entry else 0 for agent, entry in entries.items()}


class _Text(NamedTuple):
    text: str


_TEXT = Reader("text", _Text, lambda content: _Text(as_text(content)), SKILL_FILE_LIMIT, bulky=True)


def subjects_of(inventory: Inventory) -> Mapping[SkillKey, Subject]:
    def work() -> dict[SkillKey, Subject]:
        found = [_of_skill(inventory, skill) for skill in filter(is_installed, inventory.skills)]
        found += (subject for plugin in inventory.plugins.values() for subject in _of_plugin(inventory, plugin))
        return {subject.key: subject for subject in found}

    return inventory.cached(Subject, work)


def _of_skill(inventory: Inventory, skill: Skill) -> Subject:
    disk, sources = inventory.disk, [placement.source for placement in skill.placements if is_switchable(placement)]
    if folder := folder_of(disk, skill):
        content = disk.remembered(folder, _in_folder, reach_of(folder, inventory.workspace.home), skill.file)
    else:
        content = _content(disk, Folder({SKILL_FILE: skill.file}, {}))
    is_local = all(source.kind in IN_PROJECT for source in sources)
    owner = os.path.dirname(os.path.dirname(sources[0].root)) if is_local else ""
    return Subject(skill.key, skill.name, skill.file, content, skill, owner)


def _in_folder(disk: Disk, folder: str, reach: str, file: str) -> Content:
    files, left_out = list_folder(disk, folder, reach, frozenset([file]))
    left_out = {name: why for name, why in left_out.items() if name != SKILL_FILE}
    return _content(disk, Folder({SKILL_FILE: file, **files}, left_out))


def _of_plugin(inventory: Inventory, plugin: Plugin) -> Iterator[Subject]:
    """Its hooks, servers and agents, and the scripts that they call. A new version number alone is no change."""
    _, folder, runs, calls = plugin_runs(inventory, plugin)
    files = {os.path.relpath(path, folder).replace(os.sep, "/"): path for path in (*calls.scripts, *runs.agents)}
    content = _content(inventory.disk, Folder({name: inventory.disk.resolve(p) for name, p in files.items()}, {}))
    if text := "\n".join((*runs.hooks, *runs.servers)).encode("utf-8", "replace").decode().strip():
        content = content._replace(digests={_RUNS: text_digest(text)} | content.digests, made_up={_RUNS: text})
    if content.digests:
        yield Subject(plugin.key, plugin.name, folder, content._replace(kept=[*content.kept, *content.made_up]))


def _content(disk: Disk, folder: Folder) -> Content:
    unread = dict(folder.left_out)
    digests = {name: text_digest(ascii(why)) for name, why in unread.items()}  # a link's target counts
    texts, kept, deadlines, read, copied = {}, [], [], 0, 0
    for name, path in folder.files.items():
        try:
            if read > FOLDER_BYTES:
                raise UnreadableError(PAST_FOLDER_BYTES)
            mark = disk.own_reading(path, _DATED_MARK if name.lower().endswith(".md") else _MARK)
        except UnreadableError as error:
            digests[name], unread[name] = text_digest(str(error)), str(error)  # of a large file, that gives the size
            continue
        digests[name], read = mark.digest, read + mark.size
        deadlines += [(name, Deadline(*found)) for found in mark.deadlines]
        if mark.is_text and not os.path.basename(name).startswith(".env"):  # secrets are neither copied nor shown
            texts[name] = path
            if name == SKILL_FILE or (mark.size <= TEXT_LIMIT and (copied := copied + mark.size) <= TEXTS_LIMIT):
                kept.append(name)
    return Content(digests, texts, kept, unread, deadlines)
