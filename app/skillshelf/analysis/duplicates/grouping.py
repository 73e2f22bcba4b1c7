"""Which skills belong together. It depends on their text and names, and on no agent or window."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeVar

from skillshelf.analysis.duplicates.bodies import SHORTEST, SkillText, alike_bodies, likeness
from skillshelf.analysis.duplicates.sketch import SKETCH, overlap, words
from skillshelf.model.disk import Disk
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import Placement, State

NAMESAKE_BODY = 0.7
NAMESAKE_DESCRIPTION = 0.8
TEMPLATE_NAMES = 5  # this many like bodies, under as many names, were generated rather than copied
_NAMESAKES_COMPARED = 8

Node = TypeVar("Node", bound=Hashable)


class Kinship(StrEnum):
    IDENTICAL = "identical"
    SIMILAR = "similar"
    SAME_NAME = "same-name"


class SkillGroup(NamedTuple):
    kind: Kinship
    skills: Sequence[Skill]
    name: str = ""  # the one that a same-name group shares


class Grouping(NamedTuple):
    """A skill is in at most one group of copies, and may also share its name with unrelated skills."""

    groups: Sequence[SkillGroup]
    texts: Mapping[Skill, SkillText]
    by_name: Mapping[str, Sequence[Skill]]


def bare_name(placement: Placement) -> str:
    """Without a plugin's prefix. A command's folder, as in `frontend:build`, is part of its name."""
    return (placement.name.split(":", 1)[-1] if placement.source.plugin else placement.name).casefold()


def group_skills(inventory: Inventory) -> Grouping:
    texts = dict(_texts(inventory))
    by_name: dict[str, list[Skill]] = defaultdict(list)
    by_digest: dict[str, list[Skill]] = defaultdict(list)
    for skill, text in texts.items():
        by_digest[text.sketch.digest].append(skill)
        for name in {bare_name(p) for p in skill.placements if p.state is not State.NOT_LOADED}:
            by_name[name].append(skill)
    namesakes = {name: skills for name, skills in by_name.items() if len(skills) > 1}
    links = [skills for skills in by_digest.values() if len(skills) > 1]
    links += _by_body(inventory.disk, texts)
    links += (pair for skills in namesakes.values() for pair in _drifted(inventory.disk, skills, texts))

    families = _connected(links)
    family_of = {skill: family[0] for family in families for skill in family}
    groups = [
        SkillGroup(Kinship.SIMILAR if len({texts[s].sketch.digest for s in family}) > 1 else Kinship.IDENTICAL, family)
        for family in families
    ]
    unrelated = {
        tuple(skills): SkillGroup(Kinship.SAME_NAME, skills, name)
        for name, skills in sorted(namesakes.items())
        if len({family_of.get(skill, skill) for skill in skills}) > 1
    }
    return Grouping([*groups, *unrelated.values()], texts, by_name)


def _texts(inventory: Inventory) -> Iterator[tuple[Skill, SkillText]]:
    """Files that never load, such as marketplace clones, are nobody's duplicate."""
    for skill in inventory.skills:
        if skill.has_file and skill.placements[0].state is not State.NOT_LOADED:
            try:
                yield skill, SkillText(skill.file, inventory.disk.read(skill.file, SKETCH))
            except UnreadableError:
                continue


def _by_body(disk: Disk, texts: Mapping[Skill, SkillText]) -> Iterator[list[Skill]]:
    """Copies under any name."""
    holders: dict[int, list[Skill]] = defaultdict(list)
    for skill, text in texts.items():
        if text.sketch.size >= SHORTEST:
            holders[text.sketch.body].append(skill)
    yield from (skills for skills in holders.values() if len(skills) > 1)
    for bodies in _connected(alike_bodies(disk, {body: texts[skills[0]] for body, skills in holders.items()})):
        skills = [holders[body][0] for body in bodies]
        if len({bare_name(skill.placements[0]) for skill in skills}) < TEMPLATE_NAMES:
            yield skills


def _drifted(disk: Disk, namesakes: Sequence[Skill], texts: Mapping[Skill, SkillText]) -> Iterator[list[Skill]]:
    """A shared name is evidence, so less likeness is enough."""
    versions = sorted({texts[s].sketch.digest: s for s in namesakes}.values(), key=lambda s: texts[s].sketch)
    described = [(skill, set(words(skill.placements[0].description))) for skill in versions]
    for position, (skill, description) in enumerate(described):
        for other, other_description in described[max(0, position - _NAMESAKES_COMPARED) : position]:
            if (
                overlap(description, other_description) >= NAMESAKE_DESCRIPTION
                or likeness(disk, texts[skill], texts[other]) >= NAMESAKE_BODY
            ):
                yield [skill, other]


def _connected(links: Iterable[Sequence[Node]]) -> list[list[Node]]:
    """Merges the links that have a node in common."""
    neighbours: dict[Node, list[Node]] = defaultdict(list)
    for first, *rest in links:
        neighbours[first] += rest
        for node in rest:
            neighbours[node].append(first)
    components, seen = [], set()
    for start in neighbours:
        if start not in seen:
            seen.add(start)
            component = [start]
            for node in component:  # it grows on the way
                fresh = [other for other in dict.fromkeys(neighbours[node]) if other not in seen]
                seen.update(fresh)
                component += fresh
            components.append(component)
    return components
