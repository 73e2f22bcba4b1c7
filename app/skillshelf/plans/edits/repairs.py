"""Plans the repair of what an agent misreads or rejects. Only the repairs that simulation shows to work are kept."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skillshelf.analysis.findings.load_failures import is_misnamed_skill
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.findings.skill import Examiner
from skillshelf.analysis.findings.texts import FAULT_TEXTS
from skillshelf.analysis.findings.written import meant_description
from skillshelf.disk.git import Repositories
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.mending import Mended
from skillshelf.model.checks import TRIGGER_FIELD, Fault
from skillshelf.model.disk import join
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ENABLED, State
from skillshelf.model.plan import Move, Plan, Skipped, Splice, splice_between
from skillshelf.plans.edits.guards import (
    content_of,
    edit_plan,
    file_after,
    misreaders,
    name_or_count,
    refuse_harm,
    refuse_unless_editable,
)
from skillshelf.plans.safety.consequences import why_not_renamed

# The findings that a repair may clear. Only `plan_repair` can tell that it does.
REPAIRABLE = frozenset(
    {
        Fault.FILE_NAME,
        Fault.ENCODING,
        Fault.NO_FRONTMATTER,
        Fault.DASHES,
        Fault.INVALID_YAML,
        Fault.YAML_SYNTAX_IN_TEXT,
        Fault.BYTE_ORDER_MARK,
        Fault.REJECTED,
    }
)
_PROSE_FIELDS = ("description", TRIGGER_FIELD)
_TEXT_FIELDS = ("description", "name", "argument-hint")  # an agent rejects a file in which one is a list or a number


class _Repair(NamedTuple):
    skill: Skill
    splice: Splice | None
    rename: Move | None
    description: str  # as its author meant it
    done: Sequence[str]  # what it does, in words
    guess: str  # what it had to assume, for the user to check


def plan_repair(inventory: Inventory, skills: Sequence[Skill]) -> Plan:
    """Returns one plan for all. A skill with no safe repair is skipped, and one that needs none adds only a note."""
    repairs = []
    skipped = []
    sound = []
    for skill in dict.fromkeys(skills):
        try:
            if repair := _repair(inventory, skill):
                repairs.append(repair)
            else:
                _refuse_if_faulty(inventory, skill)
                sound.append(skill)
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))

    tried = _steps(repairs)
    after = inventory.after(tried)
    kept = []
    cautions = []
    for repair in repairs:
        try:
            cautions += _confirm(inventory, after, repair, file_after(tried, repair.skill.file))
            kept.append(repair)
        except RefusalError as refusal:
            skipped.append(Skipped(repair.skill.name, str(refusal)))

    repaired = [repair.skill for repair in kept]
    notes = [f"{repair.skill.name}: {', '.join(dict.fromkeys(repair.done))}." for repair in kept]
    examiner = Examiner(inventory)
    for skill in sound:
        notes += _notes_on_unrepaired(examiner, skill)
    title = f"Repair {name_or_count(repaired or skills)}"
    plan = replace(_steps(kept), title=title, skipped=tuple(skipped), notes=tuple(notes))
    return edit_plan(inventory, plan, repaired, cautions) if kept else plan


def _notes_on_unrepaired(examiner: Examiner, skill: Skill) -> list[str]:
    """Returns each finding that only the skill's author can clear, with its fix, or else that there is none."""
    notes = []
    for finding in examiner.findings(skill):
        text = FAULT_TEXTS[finding.fault]
        wrong = " ".join(filter(None, (f"{text.title}.", finding.detail, *finding.effects)))
        notes.append(f"{skill.name} has no automatic repair for this {finding.severity}: {wrong} {text.fix}")
    return notes or [f"{skill.name} needs no repair."]


def repairable(inventory: Inventory, skills: Sequence[Skill]) -> list[Skill]:
    """Returns those of the skills that need a repair and have a safe one."""
    plan = plan_repair(inventory, skills)
    files = {splice.file for splice in plan.splices} | {move.source for move in plan.moves}
    return [skill for skill in dict.fromkeys(skills) if skill.file in files]


def _steps(repairs: Sequence[_Repair]) -> Plan:
    splices = tuple(repair.splice for repair in repairs if repair.splice)
    moves = tuple(repair.rename for repair in repairs if repair.rename)
    return Plan("", moves=moves, splices=splices)


def _repair(inventory: Inventory, skill: Skill) -> _Repair | None:
    """Returns the repair to try; None if there is nothing to mend."""
    refuse_unless_editable(inventory, skill)
    old = content_of(inventory.disk, skill)
    is_rejected = any(placement.state is State.REJECTED for placement in skill.placements)
    mended = Mended(old, _PROSE_FIELDS, _TEXT_FIELDS if is_rejected else ("description",))
    new = mended.text.encode()

    splice = splice_between(skill.key, skill.name, skill.file, old, new) if new != old else None
    rename = _rename(inventory, skill)
    if not splice and not rename:
        return None
    done = list(mended.done)
    if rename:
        done.append(f"rename {os.path.basename(rename.source)} to {SKILL_FILE}")
    return _Repair(skill, splice, rename, description=meant_description(mended.text), done=done, guess=mended.guess)


def _rename(inventory: Inventory, skill: Skill) -> Move | None:
    """Returns the rename of a file such as skill.md, if one is due. Refuses one that would do harm."""
    disk = inventory.disk
    folder, name = os.path.split(skill.file)
    differs_only_in_case = name != SKILL_FILE and name.lower() == SKILL_FILE.lower()
    if not differs_only_in_case or SKILL_FILE in disk.children(folder):
        return None
    if not any(is_misnamed_skill(disk, placement.path) for placement in skill.placements):
        return None

    if any(disk.is_link(placement.path) for placement in skill.placements):
        raise RefusalError(f"A link points at its file {name}, and would break if that were renamed.")
    ignored = Repositories(disk, inventory.workspace.home).ignored(folder, [f"/{name}", f"/{SKILL_FILE}"])
    if ignored and len(ignored) == 1:
        raise RefusalError(f"Git ignores only one of the names {name} and {SKILL_FILE}, so it is not renamed.")
    rename = Move(skill.file, join(folder, SKILL_FILE))
    if reason := why_not_renamed(inventory, rename):
        raise RefusalError(reason)
    return rename


def _refuse_if_faulty(inventory: Inventory, skill: Skill) -> None:
    """Refuses a skill that some agent rejects or misreads."""
    for placement in skill.placements:
        title = inventory.agents[placement.agent].title
        if placement.state is State.REJECTED:
            raise RefusalError(f"No safe repair makes {title} load it. {placement.reason}")
        if misread := misreading(inventory, placement):
            raise RefusalError(f"No safe repair makes {title} read it as meant. {misread.cause} {misread.fix}")


def _confirm(before: Inventory, after: Inventory, repair: _Repair, new_file: str) -> list[str]:
    """Refuses a repair that does not work. Returns the cautions on one that works in part, or by a guess."""
    skill = repair.skill
    mended = after.by_file.get(new_file)
    if mended is None:
        raise RefusalError("No agent would find it afterwards.")
    refuse_harm(before, skill, mended)

    failing = misreaders(mended, repair.description)
    loading = [placement for placement in mended.placements if placement.state in ENABLED]
    fails_everywhere = len(failing) == len(mended.placements)
    if fails_everywhere or any(placement in failing or misreading(after, placement) for placement in loading):
        _refuse_if_faulty(after, mended)  # it names the cause, if it can
        raise RefusalError("No safe repair makes every agent read it as meant.")

    cautions = [f"{skill.name} {repair.guess}"] if repair.guess else []
    for placement in failing:
        cautions.append(f"{after.agents[placement.agent].title} still rejects {skill.name}. {placement.reason}")
    return cautions
