"""Holds what the user's own transcripts have shown, and places the entries that only they tell of."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.agents.claude_code.client import CLIENT, BuiltIn
from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.places import AGENT_ID, SYNCED_FOLDER
from skillshelf.disk.walk import skill_files
from skillshelf.model.disk import Disk
from skillshelf.model.errors import UnreadableError
from skillshelf.model.logs import UNEXPLAINED, RecentModels
from skillshelf.model.placement import Placement, Source, SourceKind, fileless

_ACCOUNT = Source(SourceKind.SYNCED, "From your account")


class AccountSkill(NamedTuple):
    """Holds an entry that a catalog listed, and that came from no folder that the client scans."""

    name: str
    alias: str
    text: str  # empty until a catalog has described it
    after: str  # the entry that it followed


class Observations(NamedTuple):
    """Holds what the catalogs in the transcripts have shown so far."""

    built_ins: Sequence[BuiltIn] = CLIENT.built_ins
    account: Sequence[AccountSkill] = ()
    models: RecentModels = ()
    unexplained: Mapping[str, Sequence[AccountSkill]] = {}  # by project: in its last catalog, for no known reason
    newer_version: str = ""  # of the last catalog's client, if that is newer than the checked one
    accepted_faults: Mapping[str, Sequence[str]] = {}  # by settings file: what a newer client was seen not to mind


def synced_files(disk: Disk, config: str) -> Mapping[str, str]:
    """Returns the skill files that were synced from claude.ai, by the name of their folder."""
    files = skill_files(disk, os.path.join(config, "skills", SYNCED_FOLDER))
    return {os.path.basename(os.path.dirname(path)): path for path in files}


def folder_name(name: str) -> str:
    """Returns the folder that an account skill of this name is synced to."""
    return name.rpartition(":")[2]


def account_placements(disk: Disk, config: str, skills: Sequence[AccountSkill]) -> list[tuple[str, Placement]]:
    """Returns a placement for each account skill, after the name of the entry that it follows."""
    if not skills:
        return []
    files = synced_files(disk, config)
    placements = []
    for skill in skills:
        path = files.get(folder_name(skill.name), "")
        placement = Placement(
            agent=AGENT_ID,
            name=skill.name,
            source=_ACCOUNT,
            path=path,
            file=disk.resolve(path) if path else fileless(AGENT_ID, f"account:{skill.name}"),
            alias=skill.alias,
            description=skill.text or _description(disk, path),
        )
        placements.append((skill.after, placement))
    return placements


def unexplained_placements(
    observations: Observations, project: str, known: Sequence[Placement]
) -> list[tuple[str, Placement]]:
    """Returns a placement for each unexplained entry of the project, after the name of the entry that it follows."""
    placements = []
    for skill in observations.unexplained.get(project, ()):
        if any(placement.name == skill.name for placement in known):
            continue
        placement = Placement(
            agent=AGENT_ID,
            name=skill.name,
            source=UNEXPLAINED,
            path="",
            file=fileless(AGENT_ID, f"unexplained:{skill.name}"),
            alias=skill.alias,
            description=skill.text,
        )
        placements.append((skill.after, placement))
    return placements


def _description(disk: Disk, path: str) -> str:
    if not path:
        return ""
    try:
        return disk.read(path, FIELDS).catalog_text("Skill")
    except UnreadableError:
        return ""
