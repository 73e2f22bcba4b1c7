"""Finds which skills belong together. That depends on their text and names, and on no agent or window."""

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

# Two skills of one name are copies if their bodies, or their descriptions, are this much alike.
NAMESAKE_BODY = 0.7
NAMESAKE_DESCRIPTION = 0.8
TEMPLATE_NAMES = 5  # this many like bodies, under as many names, were generated rather than copied
_NAMESAKES_COMPARED = 8  # with each skill, so that a common name does not cost a comparison of all pairs

Node = TypeVar("Node", bound=Hashable)


class Kinship(StrEnum):
    """Says what the skills of a group have in common."""

    IDENTICAL = "identical"
    SIMILAR = "similar"
    SAME_NAME = "same-name"


class SkillGroup(NamedTuple):
    """Holds two or more skills that belong together."""

    kind: Kinship
    skills: Sequence[Skill]
    name: str = ""  # the one that a same-name group shares


class Grouping(NamedTuple):
    """Holds all groups. A skill is in at most one group of copies, and may also be in groups of namesakes."""

    groups: Sequence[SkillGroup]
    texts: Mapping[Skill, SkillText]
    by_name: Mapping[str, Sequence[Skill]]  # by `bare_name`, whether they are in a group or not


def bare_name(placement: Placement) -> str:
    """Returns the name without case or a plugin's prefix. A command's folder, as in `frontend:build`, is part of it."""
    name = placement.name
    if placement.source.plugin:
        name = name.split(":", 1)[-1]
    return name.casefold()


def group_skills(inventory: Inventory) -> Grouping:
    """Returns the groups of copies, followed by the groups of unrelated skills that share a name."""
    texts = _read_texts(inventory)
    by_name = _by_bare_name(texts)
    namesakes = {name: skills for name, skills in by_name.items() if len(skills) > 1}

    # Each link is a few skills that are copies of each other. Links that share a skill make one family.
    links = _with_same_text(texts)
    links.extend(_with_like_bodies(inventory.disk, texts))
    for skills in namesakes.values():
        links.extend(_like_namesakes(inventory.disk, skills, texts))
    families = _connected(links)

    groups = [SkillGroup(_kinship(family, texts), family) for family in families]
    groups.extend(_same_name_groups(namesakes, families))
    return Grouping(groups, texts, by_name)


def _read_texts(inventory: Inventory) -> dict[Skill, SkillText]:
    """Returns the text of each readable skill. Files that never load, such as marketplace clones, are left out."""
    with_files = [skill for skill in inventory.skills if skill.has_file]
    skills = [skill for skill in with_files if skill.placements[0].state is not State.NOT_LOADED]
    inventory.disk.read_ahead((skill.file for skill in skills), SKETCH)

    texts = {}
    for skill in skills:
        try:
            sketch = inventory.disk.own_reading(skill.file, SKETCH)
        except UnreadableError:
            continue
        texts[skill] = SkillText(skill.file, sketch)
    return texts


def _by_bare_name(skills: Iterable[Skill]) -> dict[str, list[Skill]]:
    by_name = defaultdict(list)
    for skill in skills:
        names = {bare_name(placement) for placement in skill.placements if placement.state is not State.NOT_LOADED}
        for name in names:
            by_name[name].append(skill)
    return by_name


def _with_same_text(texts: Mapping[Skill, SkillText]) -> list[list[Skill]]:
    by_digest = defaultdict(list)
    for skill, text in texts.items():
        by_digest[text.sketch.digest].append(skill)
    return [skills for skills in by_digest.values() if len(skills) > 1]


def _with_like_bodies(disk: Disk, texts: Mapping[Skill, SkillText]) -> Iterator[list[Skill]]:
    """Yields sets of skills whose bodies are the same or nearly so, whatever their names."""
    by_body: dict[int, list[Skill]] = defaultdict(list)
    for skill, text in texts.items():
        if text.sketch.size >= SHORTEST:
            by_body[text.sketch.body].append(skill)

    for skills in by_body.values():
        if len(skills) > 1:
            yield skills

    # One skill stands for all that have the same body.
    text_by_body = {body: texts[skills[0]] for body, skills in by_body.items()}
    for bodies in _connected(alike_bodies(disk, text_by_body)):
        skills = [by_body[body][0] for body in bodies]
        names = {bare_name(skill.placements[0]) for skill in skills}
        if len(names) < TEMPLATE_NAMES:
            yield skills


def _like_namesakes(disk: Disk, namesakes: Sequence[Skill], texts: Mapping[Skill, SkillText]) -> Iterator[list[Skill]]:
    """Yields the pairs of namesakes that are copies. A shared name is evidence, so less likeness is enough."""
    one_for_each_text = {texts[skill].sketch.digest: skill for skill in namesakes}
    versions = sorted(one_for_each_text.values(), key=lambda skill: texts[skill].sketch)
    description_words = {skill: set(words(skill.placements[0].description)) for skill in versions}

    for position, skill in enumerate(versions):
        first_compared = max(0, position - _NAMESAKES_COMPARED)
        for other in versions[first_compared:position]:
            descriptions_alike = overlap(description_words[skill], description_words[other]) >= NAMESAKE_DESCRIPTION
            if descriptions_alike or likeness(disk, texts[skill], texts[other]) >= NAMESAKE_BODY:
                yield [skill, other]


def _kinship(family: Sequence[Skill], texts: Mapping[Skill, SkillText]) -> Kinship:
    digests = {texts[skill].sketch.digest for skill in family}
    return Kinship.SIMILAR if len(digests) > 1 else Kinship.IDENTICAL


def _same_name_groups(namesakes: Mapping[str, Sequence[Skill]], families: Iterable[list[Skill]]) -> list[SkillGroup]:
    """Returns a group for each name that is shared by skills that are not all copies of each other."""
    first_in_family = {}
    for family in families:
        for skill in family:
            first_in_family[skill] = family[0]

    groups = {}  # by their members, as the same skills can share several names
    for name, skills in sorted(namesakes.items()):
        unrelated = {first_in_family.get(skill, skill) for skill in skills}
        if len(unrelated) > 1:
            groups[tuple(skills)] = SkillGroup(Kinship.SAME_NAME, skills, name)
    return list(groups.values())


def _connected(links: Iterable[Sequence[Node]]) -> list[list[Node]]:
    """Returns the connected components, by merging the links that have a node in common."""
    neighbours: dict[Node, list[Node]] = defaultdict(list)
    for first, *rest in links:
        neighbours[first].extend(rest)
        for node in rest:
            neighbours[node].append(first)

    components = []
    seen = set()
    for start in neighbours:
        if start in seen:
            continue
        seen.add(start)
        component = [start]
        for node in component:  # it grows on the way
            for neighbour in neighbours[node]:
                if neighbour not in seen:
                    seen.add(neighbour)
                    component.append(neighbour)
        components.append(component)
    return components
