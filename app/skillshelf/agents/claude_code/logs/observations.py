"""What this user's own transcripts have taught, and the skills from their account."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.agents.claude_code.client import CLIENT, BuiltIn
from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.naming import SYNCED_FOLDER
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.disk.walk import skill_files
from skillshelf.model.disk import Disk
from skillshelf.model.errors import UnreadableError
from skillshelf.model.logs import UNEXPLAINED, RecentModels
from skillshelf.model.placement import Placement, Source, SourceKind, fileless

_ACCOUNT = Source(SourceKind.SYNCED, "From your account")


class AccountSkill(NamedTuple):
    name: str
    alias: str
    text: str  # empty until a catalog has described it
    after: str  # the entry that it followed


class Observations(NamedTuple):
    built_ins: Sequence[BuiltIn] = CLIENT.built_ins
    account: Sequence[AccountSkill] = ()
    models: RecentModels = ()
    unexplained: Mapping[str, Sequence[AccountSkill]] = {}  # by project: in its last catalog, for no known reason


def synced_files(disk: Disk, config: str) -> Mapping[str, str]:
    """By folder name."""
    files = skill_files(disk, os.path.join(config, "skills", SYNCED_FOLDER))
    return {os.path.basename(os.path.dirname(path)): path for path in files}


def account_placements(disk: Disk, config: str, skills: Sequence[AccountSkill]) -> list[tuple[str, Placement]]:
    """Each with the name that it follows."""
    files, placements = synced_files(disk, config) if skills else {}, []
    for name, alias, text, after in skills:
        path = files.get(name.rpartition(":")[2], "")
        file = disk.resolve(path) if path else fileless(AGENT_ID, f"account:{name}")
        description = text or _description(disk, path)
        placements.append(
            (after, Placement(AGENT_ID, name, _ACCOUNT, path, file, alias=alias, description=description))
        )
    return placements


def unexplained_placements(
    observations: Observations, project: str, known: Sequence[Placement]
) -> list[tuple[str, Placement]]:
    """They take room in the project where they were seen. Each comes with the name that it follows."""
    placements = []
    for name, alias, text, after in observations.unexplained.get(project, ()):
        if all(placement.name != name for placement in known):
            file = fileless(AGENT_ID, f"unexplained:{name}")
            placements.append((after, Placement(AGENT_ID, name, UNEXPLAINED, "", file, alias=alias, description=text)))
    return placements


def _description(disk: Disk, path: str) -> str:
    try:
        return disk.read(path, FIELDS).catalog_text("Skill") if path else ""
    except UnreadableError:
        return ""
