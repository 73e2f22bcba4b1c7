"""The user's projects, and how their catalogs compare."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.skills.catalog import Catalog
from skillshelf.skills.inventory import Inventory
from skillshelf.skills.placement import SourceKind
from skillshelf.skills.projects import ProjectRecords


class ProjectBudget(NamedTuple):
    path: str
    own_entries: int  # from the project's own folders
    catalogs: Sequence[Catalog]


def recorded_projects(inventory: Inventory) -> Iterator[str]:
    for agent in inventory.present:
        if records := agent.part(ProjectRecords):
            yield from records.folders(inventory.disk, inventory.workspace)


def existing(folders: Iterable[str]) -> list[str]:
    """Not through the disk view: hundreds of old projects would each be watched."""
    return sorted({os.path.realpath(f) for f in set(folders) if os.path.isabs(f) and os.path.isdir(f)})


def project_budget(view: View) -> ProjectBudget:
    own = sum(entry.placement.source.kind is SourceKind.PROJECT for entry in view.catalog.own)
    return ProjectBudget(view.inventory.workspace.project, own, view.catalogs)
