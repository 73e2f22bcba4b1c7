"""Works out what installing a pack would do to the skills that the user has."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from skillshelf.analysis.duplicates.grouping import Kinship, group_skills
from skillshelf.analysis.duplicates.sketch import SKETCH
from skillshelf.analysis.findings.pack import open_pack
from skillshelf.analysis.findings.simulated_home import HOME, OverlaidDisk, in_home
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import WITH_TEXT, State
from skillshelf.model.wording import count

_RELATIONS = {
    Kinship.IDENTICAL: "is identical to",
    Kinship.SIMILAR: "is similar to",
    Kinship.SAME_NAME: "has the name of",
}


class Loss(NamedTuple):
    """Tells which of the user's skills an install would cut in one window."""

    window: Window
    described: int  # of the user's skills, now
    entries: Sequence[Entry]  # those that would lose all or part of their description, as they are now

    @property
    def names(self) -> list[str]:
        return [entry.placement.name for entry in self.entries]

    @property
    def sentence(self) -> str:
        where = f"At {self.window.label}" if self.window.tokens else "In any window"
        if not self.described:
            return f"{where}, none of your skills has a description to lose."
        outcome = f"of your {count(self.described, 'described skill')} would lose all or part of their description"
        if not self.entries:
            return f"{where}, none {outcome}."
        return f"{where}, {len(self.entries)} {outcome}:"


class Overlap(NamedTuple):
    theirs: str
    relation: str  # between the two names, as in "is identical to"
    mine: Skill

    @property
    def sentence(self) -> str:
        return f"Its {self.theirs} {self.relation} your {self.mine.name} ({self.mine.placements[0].source.label})."


class Impact(NamedTuple):
    losses: Sequence[Loss]  # one for each window; none for an agent whose catalog is not known
    overlaps: Sequence[Overlap]


def impact_of(view: View, path: str) -> Impact:
    """Returns the impact by real discovery, on the user's disk with the install laid over it."""
    disk = view.inventory.disk
    pack = open_pack(disk, path)
    installation = view.agent.checks.install(disk, pack.folder, pack.installable, HOME)
    files = {}
    for name, content in installation.files.items():
        file = disk.resolve(_in_real_home(view, name))
        files[file] = _merged(disk, file, content)
    links: dict[str, str] = {}
    for name, target in installation.links.items():
        links |= _links(disk, _in_real_home(view, name), target)
    after = view.on(view.inventory.on(OverlaidDisk(disk, files, links)))

    replaced = list(_replaced(view, links))
    gone = {overlap.mine.file for overlap in replaced}
    losses = [_loss(catalog, after.catalog_at(catalog.window), gone) for catalog in view.catalogs if catalog.known]
    overlaps = [*replaced, *_overlaps(view, after, pack.folder)]
    return Impact(losses, list(dict.fromkeys(overlaps)))


def _in_real_home(view: View, name: str) -> str:
    """Returns where a path of an `Installation` lies for this user. One outside the agent's folder stays simulated."""
    personal_folder = view.agent.checks.personal_folder
    simulated_folder = os.path.dirname(personal_folder(Workspace(HOME, HOME)))
    real_folder = os.path.dirname(personal_folder(view.inventory.workspace))
    path = in_home(name)
    if not is_within(path, simulated_folder):
        return path
    return view.inventory.disk.locate(real_folder + path.removeprefix(simulated_folder))


def _links(disk: Disk, path: str, target: str) -> dict[str, str]:
    """Returns one link, or one for each file where a folder of commands joins the user's own."""
    is_skill = disk.kind(join(target, SKILL_FILE)) is not Kind.MISSING
    if is_skill or disk.kind(path) is not Kind.FOLDER:
        return {path: target}
    folder = disk.resolve(path)
    return {join(folder, name): join(target, name) for name in disk.children(target)}


def _merged(disk: Disk, file: str, content: bytes) -> bytes:
    """Returns the user's JSON file with the install's content added, or that content alone if there is none."""
    try:
        merged = _merged_values(json.loads(disk.content(file)), json.loads(content))
        return json.dumps(merged).encode()
    except (UnreadableError, ValueError, RecursionError):
        return content


def _merged_values(old: Any, new: Any) -> Any:
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return old | {key: _merged_values(old.get(key), value) for key, value in new.items()}


def _loss(now: Catalog, then: Catalog, gone: set[str]) -> Loss:
    """Compares the catalog before and after. `gone` holds the files that the install replaces, which do not count."""
    described = [entry for entry in now.own if entry.state in WITH_TEXT and not entry.contested]
    losing = []
    for entry in described:
        if entry.placement.file in gone:
            continue
        later = then.by_file.get(entry.placement.file)
        if not later or later.state not in WITH_TEXT or len(later.sent_text) < len(entry.sent_text):
            losing.append(entry)
    return Loss(now.window, len(described), losing)


def _replaced(view: View, links: Mapping[str, str]) -> Iterator[Overlap]:
    """Yields the user's skills whose place the install would take."""
    disk = view.inventory.disk
    for path, target in links.items():
        old = _skill_file_at(disk, path)
        new = _skill_file_at(disk, target)
        mine = view.inventory.by_file.get(old)
        if old == new or mine is None:
            continue
        relation = _RELATIONS[Kinship.IDENTICAL] if _are_identical(disk, old, new) else "would replace"
        yield Overlap(mine.name, relation, mine)


def _skill_file_at(disk: Disk, path: str) -> str:
    if disk.kind(path) is Kind.FOLDER:
        path = join(path, SKILL_FILE)
    return disk.resolve(path)


def _are_identical(disk: Disk, one: str, other: str) -> bool:
    try:
        return disk.read(one, SKETCH).digest == disk.read(other, SKETCH).digest
    except UnreadableError:
        return False


def _overlaps(now: View, then: View, pack: str) -> Iterator[Overlap]:
    """Yields each pair of a skill of the pack and one of the user's that would be duplicates."""
    before = now.inventory.by_file
    for group in group_skills(then.inventory).groups:
        theirs = [skill for skill in group.skills if skill.file not in before and is_within(skill.file, pack)]
        mine = [skill for skill in group.skills if skill.file in before]
        for new, old in product(theirs, mine):
            relation = _RELATIONS[group.kind] + _shadowing(now, then, new, old)
            yield Overlap(new.name, relation, before[old.file])


def _shadowing(now: View, then: View, new: Skill, old: Skill) -> str:
    """Returns a clause if one of two skills, both as they are in `then`, would shadow the other."""
    new_placement = new.placement(now.agent.id)
    old_placement = old.placement(now.agent.id)
    if not new_placement or not old_placement or new_placement.name != old_placement.name:
        return ""
    was_shadowed = now.state(now.inventory.by_file[old.file]) is State.SHADOWED
    if then.state(old) is State.SHADOWED and not was_shadowed:
        return ", and would shadow,"
    if then.state(new) is State.SHADOWED:
        return ", and would be shadowed by,"
    return ""
