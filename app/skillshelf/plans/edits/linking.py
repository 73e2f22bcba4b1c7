"""The plan that makes an agent reach a skill, by a link to its folder."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillshelf.disk.git import Repositories, repository_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import widest
from skillshelf.model.placement import ACTIVE, ENABLED, Placement, SourceKind, is_switchable
from skillshelf.model.plan import Link, Plan, Skipped
from skillshelf.model.wording import count
from skillshelf.plans.switching.requests import home_scope

_MOVING = (SourceKind.PLUGIN, SourceKind.LEFTOVER, SourceKind.SYNCED)


def plan_links(inventory: Inventory, skills: Sequence[Skill], agent: str) -> Plan:
    """A project's skill is linked within that project, and any other into the agent's personal folder."""
    title, links, skipped, notes = inventory.agents[agent].title, dict[Skill, Link](), [], []
    for skill in dict.fromkeys(skills):
        try:
            if any(placement.state in ENABLED for placement in _placements(inventory, agent, skill)):
                notes.append(f"{title} already reaches {skill.name}.")
            else:
                link = _link(inventory, skill, agent, {link.path for link in links.values()})
                _confirm(inventory, skill, agent, Plan("", links=(*links.values(), link)))
                links[skill] = link
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))
    named = list(links) or list(skills)
    what = named[0].name if len(named) == 1 else count(len(named), "skill")
    plan = Plan(f"Link {what} into {title}", links=tuple(links.values()), skipped=tuple(skipped), notes=tuple(notes))
    if not links:
        return plan
    return replace(
        plan,
        cautions=tuple(_cautions(inventory, plan, links, agent)),
        scope=widest(home_scope(inventory.disk, _origin(skill)) for skill in links),
        projects=(inventory.workspace.project,),
    )


def _placements(inventory: Inventory, agent: str, skill: Skill) -> list[Placement]:
    """From the setup, as the agent need not be on this machine yet."""
    return [placement for placement in inventory.setup(agent).placements if placement.file == skill.file]


def _origin(skill: Skill) -> Placement:
    """The way to it that holds most widely."""
    return min(skill.placements, key=lambda placement: placement.source.kind is SourceKind.PROJECT)


def _link(inventory: Inventory, skill: Skill, agent: str, taken: set[str]) -> Link:
    disk, workspace, title = inventory.disk, inventory.workspace, inventory.agents[agent].title
    if own := next(filter(is_switchable, _placements(inventory, agent, skill)), None):
        raise RefusalError(f"{title} finds it, so a link would not help. It is {own.state}. {own.reason}")
    if not skill.has_file or skill.built_in:
        raise RefusalError("It comes with another agent, and has no folder of yours to link to.")
    if any(placement.source.kind in _MOVING for placement in skill.placements):
        raise RefusalError("Its folder is replaced by each update, which would break a link. Copy the folder instead.")
    if any(placement.parked for placement in skill.placements):
        raise RefusalError("It is switched off. Switch it on first.")
    folder, name = os.path.split(skill.file)
    if name != SKILL_FILE:
        raise RefusalError(f"Its file is named {name}, and an agent looks for a folder with a {SKILL_FILE}.")
    source, top = _origin(skill).source, workspace.home
    root = inventory.agents[agent].checks.personal_folder(workspace)
    if source.kind is SourceKind.PROJECT:
        top = os.path.dirname(os.path.dirname(source.root))
        root = os.path.normpath(join(top, inventory.switches(agent).project_roots[0]))
    path = join(disk.resolve(root), os.path.basename(os.path.dirname(_origin(skill).path)))
    if path in taken or disk.own_kind(path) is not Kind.MISSING:
        raise RefusalError(f"{workspace.shorten(path)} is taken.")
    # A relative link still holds when the home or the project is moved or cloned.
    together = is_within(folder, top) and is_within(path, top)
    return Link(path, os.path.relpath(folder, os.path.dirname(path)) if together else folder)


def _confirm(inventory: Inventory, skill: Skill, agent: str, plan: Plan) -> None:
    after, title = inventory.after(plan), inventory.agents[agent].title
    placements = _placements(after, agent, skill)
    if not any(p.state in ACTIVE for p in placements):
        why = f" It would be {placements[0].state}. {placements[0].reason}" if placements else ""
        raise RefusalError(f"{title} would not load it through a link.{why}")
    for other in inventory.present:
        was = {p.file for p in inventory.setup(other.id).placements if p.state in ACTIVE}
        now = {p.file for p in after.setup(other.id).placements if p.state in ACTIVE}
        for file in was - now:
            raise RefusalError(f"In {other.title} it would take the place of {inventory.workspace.shorten(file)}.")


def _cautions(inventory: Inventory, plan: Plan, links: dict[Skill, Link], agent: str) -> Iterator[str]:
    after, git = inventory.after(plan), Repositories(inventory.disk, inventory.workspace.home)
    for skill, link in links.items():
        for other in inventory.present:
            had, has = (any(p.state in ENABLED for p in _placements(i, other.id, skill)) for i in (inventory, after))
            if has and not had and other.id != agent:
                yield f"{other.title} reads that folder too, and then also has {skill.name}."
        if repository_of(inventory.disk, link.path) and not git.ignored(link.path, [""]):
            yield f"Git will show {inventory.workspace.shorten(link.path)} as a new file."
