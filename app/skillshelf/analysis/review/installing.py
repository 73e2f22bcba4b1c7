"""What installing a pack would do to the skills that the user has."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skillshelf.analysis.duplicates.grouping import Kinship, group_skills
from skillshelf.analysis.duplicates.sketch import SKETCH
from skillshelf.analysis.findings.pack import open_pack
from skillshelf.analysis.findings.simulated_home import HOME, OverlaidDisk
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
    window: Window
    described: int  # of the user's skills, now
    entries: Sequence[Entry]  # those that would lose all or part of their description, as they are now

    @property
    def sentence(self) -> str:
        where = f"At {self.window.label}, " if self.window.tokens else "In any window, "
        if not self.described:
            return f"{where}none of your skills has a description to lose."
        whose = f"{len(self.entries) or 'none'} of your {count(self.described, 'described skill')}"
        return f"{where}{whose} would lose all or part of their description{':' if self.entries else '.'}"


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
    """By real discovery, on the user's disk with the install laid over it."""
    inventory, disk, checks = view.inventory, view.inventory.disk, view.agent.checks
    pack, _, skills = open_pack(disk, path)
    installation = checks.install(disk, pack, skills, HOME)
    usual, real = (os.path.dirname(checks.personal_folder(w)) for w in (Workspace(HOME, HOME), inventory.workspace))

    def place(relative: str) -> str:
        simulated = os.path.join(HOME, *relative.split("/"))
        return disk.locate(real + simulated[len(usual) :]) if is_within(simulated, usual) else simulated

    files = {disk.resolve(place(name)): content for name, content in installation.files.items()}
    links = dict(link for name, target in installation.links.items() for link in _links(disk, place(name), target))
    merged = {file: _merged(disk, file, content) for file, content in files.items()}
    after = view.on(inventory.on(OverlaidDisk(disk, merged, links)))
    replaced = list(_replaced(view, links))
    gone = {overlap.mine.file for overlap in replaced}
    losses = [_loss(catalog, after.catalog_at(catalog.window), gone) for catalog in view.catalogs if catalog.known]
    return Impact(losses, list(dict.fromkeys([*replaced, *_overlaps(view, after, pack)])))


def _links(disk: Disk, path: str, target: str) -> Iterator[tuple[str, str]]:
    """A folder of commands joins the user's own."""
    if disk.kind(path) is Kind.FOLDER and disk.kind(join(target, SKILL_FILE)) is Kind.MISSING:
        yield from ((join(disk.resolve(path), name), join(target, name)) for name in disk.children(target))
    else:
        yield path, target


def _merged(disk: Disk, file: str, content: bytes) -> bytes:
    """An install adds to the user's settings and records."""

    def merge(old: Any, new: Any) -> Any:
        both = isinstance(old, dict) and isinstance(new, dict)
        return old | {key: merge(old.get(key), value) for key, value in new.items()} if both else new

    try:
        return json.dumps(merge(json.loads(disk.content(file)), json.loads(content))).encode()
    except (UnreadableError, ValueError, RecursionError):
        return content


def _loss(now: Catalog, then: Catalog, gone: set[str]) -> Loss:
    def loses(entry: Entry) -> bool:
        later = then.by_file.get(entry.placement.file)
        return not later or later.state not in WITH_TEXT or len(later.sent_text) < len(entry.sent_text)

    described = [entry for entry in now.own if entry.state in WITH_TEXT and not entry.contested]
    return Loss(now.window, len(described), [e for e in described if e.placement.file not in gone and loses(e)])


def _replaced(view: View, links: Mapping[str, str]) -> Iterator[Overlap]:
    disk = view.inventory.disk
    for path, target in links.items():
        old, new = (disk.resolve(join(p, SKILL_FILE) if disk.kind(p) is Kind.FOLDER else p) for p in (path, target))
        if old != new and (mine := view.inventory.by_file.get(old)):
            try:
                same = disk.read(old, SKETCH).digest == disk.read(new, SKETCH).digest
            except UnreadableError:
                same = False
            yield Overlap(mine.name, _RELATIONS[Kinship.IDENTICAL] if same else "would replace", mine)


def _overlaps(now: View, then: View, pack: str) -> Iterator[Overlap]:
    before, agent = now.inventory.by_file, now.agent.id
    for group in group_skills(then.inventory).groups:
        theirs = [skill for skill in group.skills if skill.file not in before and is_within(skill.file, pack)]
        for new, old in ((new, old) for new in theirs for old in group.skills if old.file in before):
            mine, relation = before[old.file], _RELATIONS[group.kind]
            rivals = (placed := new.placement(agent)) and (other := old.placement(agent)) and placed.name == other.name
            if rivals and then.state(old) is State.SHADOWED and now.state(mine) is not State.SHADOWED:
                relation += ", and would shadow,"
            elif rivals and then.state(new) is State.SHADOWED:
                relation += ", and would be shadowed by,"
            yield Overlap(new.name, relation, mine)
