"""Plans the links by which an agent reaches skills that lie in another agent's folders."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from skillshelf.disk.git import Repositories, repository_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import widest
from skillshelf.model.placement import ACTIVE, ENABLED, Placement, SourceKind, is_switchable
from skillshelf.model.plan import Link, Plan, Skipped
from skillshelf.plans.edits.guards import name_or_count
from skillshelf.plans.safety.consequences import checked
from skillshelf.plans.switching.requests import home_scope

_REPLACED_BY_UPDATES = (SourceKind.PLUGIN, SourceKind.LEFTOVER, SourceKind.SYNCED)


def plan_links(inventory: Inventory, skills: Sequence[Skill], agent: str) -> Plan:
    """Returns a plan that links a project's skill within that project, and any other into the personal folder."""
    title = inventory.agents[agent].title
    links: dict[Skill, Link] = {}
    steps: list[Link] = []  # those links, each after the removal of any broken one in its place
    skipped = []
    notes = []
    for skill in dict.fromkeys(_meant_by(inventory, named) for named in skills):
        if _reaches(inventory, agent, skill):
            notes.append(f"{title} already reaches {skill.name}.")
            continue
        try:
            _refuse_unless_linkable(inventory, skill, agent)
            link = _link(inventory, skill, agent, taken={link.path for link in links.values()})
            more = [*_making_room(inventory, link.path), link]
            _confirm(inventory, skill, agent, Plan("", links=(*steps, *more)))
            links[skill] = link
            steps += more
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))

    plan = Plan(
        title=f"Link {name_or_count(list(links) or skills)} into {title}",
        links=tuple(steps),
        skipped=tuple(skipped),
        notes=tuple(notes),
    )
    if not links:
        return plan
    plan = replace(
        plan,
        cautions=(*_replacements(inventory, steps), *_cautions(inventory, plan, links, agent)),
        scope=widest(home_scope(inventory.disk, _widest_placement(skill)) for skill in links),
        projects=(inventory.workspace.project,),
    )
    return checked(inventory, plan)


def _meant_by(inventory: Inventory, skill: Skill) -> Skill:
    """Returns the skill itself, or for a broken link the one real skill of that name, which can take its place."""
    if not _is_broken(inventory, skill):
        return skill
    namesakes = []
    for other in inventory.skills:
        if other.name == skill.name and other.has_file and not _is_broken(inventory, other):
            namesakes.append(other)
    return namesakes[0] if len(namesakes) == 1 else skill


def _is_broken(inventory: Inventory, skill: Skill) -> bool:
    return skill.has_file and _leads_nowhere(inventory.disk.kind(skill.file))


def _placements(inventory: Inventory, agent: str, skill: Skill) -> list[Placement]:
    """Returns the agent's ways to the skill. They come from its setup, as it need not be on this machine yet."""
    return [placement for placement in inventory.setup(agent).placements if placement.file == skill.file]


def _reaches(inventory: Inventory, agent: str, skill: Skill) -> bool:
    return any(placement.state in ENABLED for placement in _placements(inventory, agent, skill))


def _widest_placement(skill: Skill) -> Placement:
    """Returns the first way to the skill that holds in every project, or else the first of all."""
    for placement in skill.placements:
        if placement.source.kind is not SourceKind.PROJECT:
            return placement
    return skill.placements[0]


def _refuse_unless_linkable(inventory: Inventory, skill: Skill, agent: str) -> None:
    if obstacle := inventory.agents[agent].checks.out_of_reach:
        raise RefusalError(f"{inventory.agents[agent].title} has no folder to link into. {obstacle.fix}")
    if _is_broken(inventory, skill):
        raise RefusalError("It is a broken link. Give the path of the skill that is to take its place.")
    for own in _placements(inventory, agent, skill):
        if is_switchable(own):
            title = inventory.agents[agent].title
            raise RefusalError(f"{title} finds it, so a link would not help. It is {own.state}. {own.reason}")
    if not skill.has_file or skill.built_in:
        raise RefusalError("It comes with another agent, and has no folder of yours to link to.")
    if any(placement.source.kind in _REPLACED_BY_UPDATES for placement in skill.placements):
        raise RefusalError("Its folder is replaced by each update, which would break a link. Copy the folder instead.")
    if any(placement.parked for placement in skill.placements):
        raise RefusalError("It is switched off. Switch it on first.")
    name = os.path.basename(skill.file)
    if name != SKILL_FILE:
        raise RefusalError(f"Its file is named {name}, and an agent looks for a folder with a {SKILL_FILE}.")


def _link(inventory: Inventory, skill: Skill, agent: str, taken: Collection[str]) -> Link:
    """Returns the link to make. Refuses if its path is `taken` by another link of the plan."""
    workspace = inventory.workspace
    placement = _widest_placement(skill)
    if placement.source.kind is SourceKind.PROJECT:
        top = os.path.dirname(os.path.dirname(placement.source.root))
        root = os.path.normpath(join(top, inventory.switches(agent).project_roots[0]))
    else:
        top = workspace.home
        root = inventory.agents[agent].checks.personal_folder(workspace)

    name = os.path.basename(os.path.dirname(placement.path))
    path = join(inventory.disk.resolve(root), name)
    if path in taken:
        raise RefusalError(f"{workspace.shorten(path)} is taken.")

    folder = os.path.dirname(skill.file)
    if is_within(folder, top) and is_within(path, top):
        # A relative link still holds when the home or the project is moved or cloned.
        return Link(path, os.path.relpath(folder, os.path.dirname(path)))
    return Link(path, folder)


def _making_room(inventory: Inventory, path: str) -> list[Link]:
    """Returns the removal of a broken link at the path, or no step if it is free. Refuses if anything else is there."""
    disk = inventory.disk
    shorten = inventory.workspace.shorten
    if disk.own_kind(path) is Kind.MISSING:
        return []
    if not _leads_nowhere(disk.kind(path)):
        raise RefusalError(f"{shorten(path)} is taken.")
    parked = parking.follow(disk, path)
    if not _leads_nowhere(disk.own_kind(parked)):
        raise RefusalError(f"{shorten(path)} is taken by a link to {shorten(parked)}, which is only switched off.")
    return [Link(path, disk.own_target(path), removed=True)]


def _leads_nowhere(kind_at_end: Kind) -> bool:
    return kind_at_end in (Kind.MISSING, Kind.LINK)  # only a loop ends in a link


def _replacements(inventory: Inventory, steps: Sequence[Link]) -> Iterator[str]:
    """Yields where each broken link led, as that may be on a disk that is only unplugged."""
    shorten = inventory.workspace.shorten
    for step in steps:
        if step.removed:
            yield (
                f"{shorten(step.path)} is a broken link to {shorten(step.target)}, and is replaced. "
                "An undo puts it back."
            )


def _confirm(inventory: Inventory, skill: Skill, agent: str, plan: Plan) -> None:
    """Refuses a link through which the agent would not load the skill, or which would shadow another."""
    after = inventory.after(plan)
    placements = _placements(after, agent, skill)
    if not any(placement.state in ACTIVE for placement in placements):
        why = f" It would be {placements[0].state}. {placements[0].reason}" if placements else ""
        raise RefusalError(f"{inventory.agents[agent].title} would not load it through a link.{why}")
    for other in inventory.present:
        displaced = _active_files(inventory, other.id) - _active_files(after, other.id)
        if displaced:
            where = inventory.workspace.shorten(min(displaced))
            raise RefusalError(f"In {other.title} it would take the place of {where}.")


def _active_files(inventory: Inventory, agent: str) -> set[str]:
    return {placement.file for placement in inventory.setup(agent).placements if placement.state in ACTIVE}


def _cautions(inventory: Inventory, plan: Plan, links: Mapping[Skill, Link], agent: str) -> Iterator[str]:
    """Yields who else sees each link: another agent, or git."""
    after = inventory.after(plan)
    git = Repositories(inventory.disk, inventory.workspace.home)
    others = [other for other in inventory.present if other.id != agent]
    for skill, link in links.items():
        for other in others:
            if _reaches(after, other.id, skill) and not _reaches(inventory, other.id, skill):
                yield f"{other.title} reads that folder too, and then also has {skill.name}."
        if git.tracks(link.path):
            yield f"Git will show {inventory.workspace.shorten(link.path)} as changed."
        elif repository_of(inventory.disk, link.path) and not git.ignored(link.path, [""]):
            yield f"Git will show {inventory.workspace.shorten(link.path)} as a new file."
