"""What holds for every edit of a skill's file: which files are left alone, and who else owns the others."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from skillshelf.analysis.findings.facts import FACTS
from skillshelf.analysis.findings.texts import FAULT_TEXTS
from skillshelf.analysis.packs import Installer, pack_of
from skillshelf.disk.git import Repositories
from skillshelf.model.checks import Fault
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, is_within
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import widest
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State, is_workflow
from skillshelf.model.plan import Change, Plan
from skillshelf.model.wording import count, some
from skillshelf.plans.safety.consequences import checked
from skillshelf.plans.switching.requests import home_scope

IN_A_SCRIPT = "A workflow's description is part of its script, which skillshelf does not edit."
_NO_FILE = "It has no file to edit."
_LEFT_ALONE = {
    SourceKind.MANAGED: "An administrator manages it",
    SourceKind.SYNCED: "It is synced from your account or a server, and must be changed there",
    SourceKind.BUILT_IN: "It comes with the agent",
}
_INVISIBLE = re.compile(r"[^\w!-~]")
_NAMES_SHOWN = 5


def why_not_editable(skill: Skill) -> str:
    """Returns why skillshelf does not edit the skill; empty if it does."""
    for placement in skill.placements:
        if cause := _LEFT_ALONE.get(placement.source.kind):
            return f"{cause}, so skillshelf leaves it alone."
    if all(placement.source.kind is SourceKind.LEFTOVER for placement in skill.placements):
        return "It is a plugin's stray copy, which no agent loads, so skillshelf leaves it alone."
    if is_workflow(skill.file):
        return IN_A_SCRIPT
    return "" if skill.has_file else _NO_FILE


def refuse_unless_editable(inventory: Inventory, skill: Skill) -> None:
    if cause := why_not_editable(skill):
        raise RefusalError(cause)
    content_of(inventory.disk, skill)  # it refuses a file that is unreadable or too large
    faults = inventory.disk.read(skill.file, FACTS).faults
    if Fault.LINK_AS_FILE in faults:  # an edit would commit a broken link
        raise RefusalError(f"{faults[Fault.LINK_AS_FILE]} {FAULT_TEXTS[Fault.LINK_AS_FILE].fix}")


def content_of(disk: Disk, skill: Skill) -> bytes:
    """Returns the bytes of a skill's file. Refuses one that is missing, unreadable or too large to edit."""
    if not skill.has_file:
        raise RefusalError(_NO_FILE)
    try:
        content = disk.content(skill.file)
    except UnreadableError as error:
        raise RefusalError(str(error)) from error
    if len(content) > SKILL_FILE_LIMIT:
        raise RefusalError(f"Its file is larger than {SKILL_FILE_LIMIT:,} bytes, which skillshelf does not edit.")
    return content


def misreaders(skill: Skill, description: str) -> list[Placement]:
    """Returns the placements whose agent opens the file and does not get this description."""
    return [placement for placement in skill.placements if _misreads(placement, description)]


def _misreads(placement: Placement, description: str) -> bool:
    if placement.state is State.REJECTED:
        return True
    is_unread = placement.state not in ENABLED and not placement.description
    if is_unread:
        return False
    # An agent may add to a description, or drop what is invisible.
    return not _visible(placement.description).startswith(_visible(description))


def _visible(text: str) -> str:
    unescaped = html.unescape(text.replace("&lt;", "<").replace("&gt;", ">"))
    return _INVISIBLE.sub("", unescaped)


def refuse_harm(inventory: Inventory, before: Skill, after: Skill) -> None:
    """Refuses an edit after which an agent that loads the skill would not."""
    still_loading = {placement.agent for placement in after.placements if placement.state in ENABLED}
    for placement in before.placements:
        if placement.state not in ENABLED or placement.agent in still_loading:
            continue
        left = after.placement(placement.agent)
        reason = left.reason if left else ""
        raise RefusalError(f"{inventory.agents[placement.agent].title} would no longer load it. {reason}".strip())


def edit_plan(inventory: Inventory, plan: Plan, skills: Sequence[Skill], cautions: Iterable[str] = ()) -> Plan:
    """Returns the plan with its scope, and with all that the user must know first."""
    scopes = []
    for skill in skills:
        scopes += [home_scope(inventory.disk, placement) for placement in skill.placements]
    plan = replace(
        plan,
        cautions=tuple(dict.fromkeys([*ownership_cautions(inventory, skills), *cautions])),
        scope=widest(scopes),
        projects=(inventory.workspace.project,),
    )
    return checked(inventory, plan)


def is_overwritten_by_updates(inventory: Inventory, skill: Skill) -> bool:
    if any(placement.source.kind is SourceKind.PLUGIN for placement in skill.placements):
        return True
    pack = pack_of(inventory, skill)
    return pack is not None and pack.installer in (Installer.NPX, Installer.GH)


def ownership_cautions(inventory: Inventory, skills: Sequence[Skill]) -> Iterator[str]:
    """Yields a sentence for each other owner of the skills' files: git, or an installer that updates them."""
    yield from _git_cautions(inventory, skills)
    yield from _update_cautions(inventory, skills)


def _git_cautions(inventory: Inventory, skills: Sequence[Skill]) -> Iterator[str]:
    git = Repositories(inventory.disk, inventory.workspace.home)
    answers = {skill.name: git.tracks(skill.file) for skill in skills}
    tracked = [name for name, tracks in answers.items() if tracks]
    unknown = [name for name, tracks in answers.items() if tracks is None]
    if tracked:
        yield f"Git tracks {some(tracked, _NAMES_SHOWN)}, so the edit shows as an uncommitted change."
    if unknown:
        yield f"Git cannot tell whether it tracks {some(unknown, _NAMES_SHOWN)}."


def _update_cautions(inventory: Inventory, skills: Sequence[Skill]) -> Iterator[str]:
    names_by_pack = defaultdict(list)
    for skill in skills:
        if not is_overwritten_by_updates(inventory, skill):
            continue
        if pack := pack_of(inventory, skill):
            names_by_pack[pack.name].append(skill.name)
    for pack_name, names in names_by_pack.items():
        yield (
            f"An update of {pack_name} will overwrite the edit of {some(names, _NAMES_SHOWN)}. "
            "skillshelf then offers to reapply it."
        )


def name_or_count(skills: Sequence[Skill]) -> str:
    """Returns what a plan's title calls these skills."""
    return skills[0].name if len(skills) == 1 else count(len(skills), "skill")


def file_after(plan: Plan | Change, file: str) -> str:
    """Returns where the moves of a plan or a change take a file."""
    for move in plan.moves:
        if is_within(file, move.source):
            return move.destination + file.removeprefix(move.source)
    return file
