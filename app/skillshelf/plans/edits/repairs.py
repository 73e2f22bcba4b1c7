"""The plan that mends what an agent misreads or rejects. It keeps only the repairs that simulation shows to work."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from skillshelf.analysis.findings.load_failures import is_misnamed_skill
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.disk.git import Repositories
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.mending import Mended
from skillshelf.model.checks import TRIGGER_FIELD, Fault
from skillshelf.model.disk import join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ENABLED, State
from skillshelf.model.plan import Move, Plan, Skipped, Splice, splice_between
from skillshelf.model.wording import count
from skillshelf.plans.edits.descriptions import meant_description
from skillshelf.plans.edits.guards import (
    content_of,
    edit_plan,
    file_after,
    misreaders,
    refuse_harm,
    refuse_unless_editable,
)

# The findings that a repair may clear. Only `plan_repair` can tell that it does.
REPAIRABLE = frozenset(
    {Fault.FILE_NAME, Fault.ENCODING, Fault.NO_FRONTMATTER, Fault.DASHES, Fault.INVALID_YAML,
     Fault.YAML_SYNTAX_IN_TEXT, Fault.BYTE_ORDER_MARK, Fault.REJECTED}
)  # fmt: skip
_PROSE = ("description", TRIGGER_FIELD)
_TEXTS = ("description", "name", "argument-hint")  # an agent rejects a file in which one is a list or a number


class _Repair(NamedTuple):
    skill: Skill
    splices: tuple[Splice, ...]
    moves: tuple[Move, ...]
    description: str  # as its author meant it
    done: Sequence[str]
    guess: str


def plan_repair(inventory: Inventory, skills: Sequence[Skill]) -> Plan:
    """A skill with no safe repair is skipped, with the reason. One that needs none adds only a note."""
    repairs, skipped, notes = [], [], []
    for skill in dict.fromkeys(skills):
        try:
            if repair := _repair(inventory, skill):
                repairs.append(repair)
            else:
                _refuse_if_faulty(inventory, skill)
                notes.append(f"{skill.name} needs no repair.")
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))
    tried, kept, cautions = _steps(repairs), [], []
    after = inventory.after(tried)
    for repair in repairs:
        try:
            cautions += _confirmed(inventory, after, repair, file_after(tried, repair.skill.file))
            kept.append(repair)
        except RefusalError as refusal:
            skipped.append(Skipped(repair.skill.name, str(refusal)))
    named = [repair.skill for repair in kept] or list(skills)
    notes = [f"{repair.skill.name}: {', '.join(dict.fromkeys(repair.done))}." for repair in kept] + notes
    title = f"Repair {named[0].name if len(named) == 1 else count(len(named), 'skill')}"
    plan = replace(_steps(kept), title=title, skipped=tuple(skipped), notes=tuple(notes))
    return edit_plan(inventory, plan, named, cautions) if kept else plan


def repairable(inventory: Inventory, skills: Sequence[Skill]) -> list[Skill]:
    plan = plan_repair(inventory, skills)
    files = {splice.file for splice in plan.splices} | {move.source for move in plan.moves}
    return [skill for skill in dict.fromkeys(skills) if skill.file in files]


def _steps(repairs: Sequence[_Repair]) -> Plan:
    splices = tuple(splice for repair in repairs for splice in repair.splices)
    return Plan("", moves=tuple(move for repair in repairs for move in repair.moves), splices=splices)


def _repair(inventory: Inventory, skill: Skill) -> _Repair | None:
    refuse_unless_editable(inventory, skill)
    old, rejected = content_of(inventory.disk, skill), any(p.state is State.REJECTED for p in skill.placements)
    mended = Mended(old, _PROSE, _TEXTS if rejected else _TEXTS[:1])
    new, moves = mended.text.encode(), tuple(_renaming(inventory, skill))
    if new == old and not moves:
        return None
    splices = (splice_between(skill.key, skill.name, skill.file, old, new),) if new != old else ()
    done = mended.done + [f"rename {os.path.basename(move.source)} to {SKILL_FILE}" for move in moves]
    return _Repair(skill, splices, moves, meant_description(mended.text), done, mended.guess)


def _renaming(inventory: Inventory, skill: Skill) -> Iterator[Move]:
    disk, (folder, name) = inventory.disk, os.path.split(skill.file)
    if name == SKILL_FILE or name.lower() != SKILL_FILE.lower() or SKILL_FILE in disk.children(folder):
        return
    if not any(is_misnamed_skill(disk, placement.path) for placement in skill.placements):
        return
    if any(disk.is_link(placement.path) for placement in skill.placements):
        raise RefusalError(f"A link points at its file {name}, and would break if that were renamed.")
    ignored = Repositories(disk, inventory.workspace.home).ignored(folder, [f"/{name}", f"/{SKILL_FILE}"])
    if ignored and len(ignored) == 1:
        raise RefusalError(f"Git ignores only one of the names {name} and {SKILL_FILE}, so it is not renamed.")
    yield Move(skill.file, join(folder, SKILL_FILE))


def _refuse_if_faulty(inventory: Inventory, skill: Skill) -> None:
    for placement in skill.placements:
        title = inventory.agents[placement.agent].title
        if placement.state is State.REJECTED:
            raise RefusalError(f"No safe repair makes {title} load it. {placement.reason}")
        if misread := misreading(inventory, placement):
            raise RefusalError(f"No safe repair makes {title} read it as meant. {misread.cause} {misread.fix}")


def _confirmed(before: Inventory, after: Inventory, repair: _Repair, file: str) -> list[str]:
    """Refuses a repair that does not work. Returns what else it does, which the user must know first."""
    skill, mended = repair.skill, after.by_file.get(file)
    if mended is None:
        raise RefusalError("No agent would find it afterwards.")
    refuse_harm(before, skill, mended)
    cautions = [f"{skill.name} {repair.guess}"] if repair.guess else []
    deaf = misreaders(after, mended, repair.description)
    loading = [placement for placement in mended.placements if placement.state in ENABLED]
    if len(deaf) == len(mended.placements) or any(p in deaf or misreading(after, p) for p in loading):
        _refuse_if_faulty(after, mended)
        raise RefusalError("No safe repair makes every agent read it as meant.")
    cautions += [f"{after.agents[p.agent].title} still rejects {skill.name}. {p.reason}" for p in deaf]
    for placement in loading:
        agent, earlier = after.agents[placement.agent], skill.placement(placement.agent)
        if earlier and earlier.state in ENABLED and (earlier.name, earlier.state) != (placement.name, placement.state):
            cautions.append(f"{agent.title} then has {earlier.name} as {placement.name}, {placement.state}.")
        with suppress(UnreadableError):
            if (runs := agent.what_it_runs) and runs(after.disk, file) != runs(before.disk, skill.file):
                cautions.append(f"The hooks, commands or tools that {skill.name} sets then work in {agent.title}.")
    return cautions
