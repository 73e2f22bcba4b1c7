"""What holds for every edit of a skill's file: what is left alone, what to say first, and what may not break."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from skillshelf.analysis.packs import Installer, pack_of
from skillshelf.disk.git import Repositories
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, is_within
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import widest
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State, is_workflow
from skillshelf.model.plan import Change, Plan
from skillshelf.model.wording import some
from skillshelf.plans.switching.requests import home_scope

_LEFT_ALONE = {
    SourceKind.MANAGED: "An administrator manages it",
    SourceKind.SYNCED: "It is synced from your account or a server, and must be changed there",
    SourceKind.BUILT_IN: "It comes with the agent",
}
IN_A_SCRIPT = "A workflow's description is part of its script, which skillshelf does not edit."
_UNSEEN = re.compile(r"[^\w!-~]")
_NAMED = 5


def why_not_editable(skill: Skill) -> str:
    """Empty if it is editable."""
    if cause := next(filter(None, (_LEFT_ALONE.get(p.source.kind) for p in skill.placements)), ""):
        return f"{cause}, so skillshelf leaves it alone."
    if all(placement.source.kind is SourceKind.LEFTOVER for placement in skill.placements):
        return "It is a plugin's stray copy, which no agent loads, so skillshelf leaves it alone."
    if is_workflow(skill.file):
        return IN_A_SCRIPT
    return "" if skill.has_file else "It has no file to edit."


def refuse_unless_editable(inventory: Inventory, skill: Skill) -> None:
    if cause := why_not_editable(skill):
        raise RefusalError(cause)
    content_of(inventory.disk, skill)


def content_of(disk: Disk, skill: Skill) -> bytes:
    if not skill.has_file:
        raise RefusalError("It has no file to edit.")
    try:
        content = disk.content(skill.file)
    except UnreadableError as error:
        raise RefusalError(str(error)) from error
    if len(content) > SKILL_FILE_LIMIT:
        raise RefusalError(f"Its file is larger than {SKILL_FILE_LIMIT:,} bytes, which skillshelf does not edit.")
    return content


def misreaders(inventory: Inventory, skill: Skill, text: str) -> list[Placement]:
    """Where an agent opens the file and does not get this description. One may add to it, or drop what is invisible."""

    def misreads(placement: Placement) -> bool:
        if placement.state is State.REJECTED:
            return True
        if placement.state not in ENABLED and not placement.description:
            return False
        return not _visible(placement.description).startswith(_visible(text))

    return [placement for placement in skill.placements if misreads(placement)]


def _visible(text: str) -> str:
    return _UNSEEN.sub("", html.unescape(text.replace("&lt;", "<").replace("&gt;", ">")))


def refuse_harm(inventory: Inventory, before: Skill, after: Skill) -> None:
    working = {placement.agent for placement in before.placements if placement.state in ENABLED}
    for agent in working - {placement.agent for placement in after.placements if placement.state in ENABLED}:
        reason = placement.reason if (placement := after.placement(agent)) else ""
        raise RefusalError(f"{inventory.agents[agent].title} would no longer load it. {reason}".strip())


def edit_plan(inventory: Inventory, plan: Plan, skills: Sequence[Skill], cautions: Iterable[str] = ()) -> Plan:
    """With its scope, and with what the user must know first."""
    scopes = (home_scope(inventory.disk, placement) for skill in skills for placement in skill.placements)
    return replace(
        plan,
        cautions=tuple(dict.fromkeys([*ownership_cautions(inventory, skills), *cautions])),
        scope=widest(scopes),
        projects=(inventory.workspace.project,),
    )


def is_overwritten_by_updates(inventory: Inventory, skill: Skill) -> bool:
    if any(placement.source.kind is SourceKind.PLUGIN for placement in skill.placements):
        return True
    pack = pack_of(inventory, skill)
    return pack is not None and pack.installer in (Installer.NPX, Installer.GH)


def ownership_cautions(inventory: Inventory, skills: Sequence[Skill]) -> Iterator[str]:
    git, updated = Repositories(inventory.disk, inventory.workspace.home), defaultdict(list)
    tracked = {skill.name: git.tracks(skill.file) for skill in skills}
    if names := [name for name, tracks in tracked.items() if tracks]:
        yield f"Git tracks {some(names, _NAMED)}, so the edit shows as an uncommitted change."
    if names := [name for name, tracks in tracked.items() if tracks is None]:
        yield f"Git cannot tell whether it tracks {some(names, _NAMED)}."
    for skill in skills:
        if is_overwritten_by_updates(inventory, skill) and (pack := pack_of(inventory, skill)):
            updated[pack.name].append(skill.name)
    for pack_name, names in updated.items():
        yield (
            f"An update of {pack_name} will overwrite the edit of {some(names, _NAMED)}. "
            "skillshelf then offers to reapply it."
        )


def file_after(plan: Plan | Change, file: str) -> str:
    move = next((move for move in plan.moves if is_within(file, move.source)), None)
    return move.destination + file[len(move.source) :] if move else file
