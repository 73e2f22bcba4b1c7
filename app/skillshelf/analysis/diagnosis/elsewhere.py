"""Skills that are on this machine but in no inventory, since no agent looks there from this project."""

import os
from collections.abc import Iterator

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.view import View
from skillshelf.disk.git import repository_folders
from skillshelf.disk.walk import BULKY, SKILL_FILE
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import Placement, Source, SourceKind, State

_ELSEWHERE = Source(SourceKind.LEFTOVER, "Elsewhere")
_FOLDER_LIMIT = 3000  # of a repository, the shallowest first


def is_elsewhere(skill: Skill) -> bool:
    return skill.placements[0].source == _ELSEWHERE


def find_elsewhere(view: View, name: str, path: str) -> list[Skill]:
    """The file at the path, or else those of the name. On the unwatched disk, as these places are many."""
    disk = view.inventory.projects().disk
    paths = [p for p in (join(path, SKILL_FILE), path) if p.lower().endswith(".md") and disk.kind(p) is Kind.FILE]
    if not paths and name and name == os.path.basename(name):
        paths = [found for root in dict.fromkeys(_roots(view, disk)) for found in _named(disk, root, name)]
    skills = {}
    for found in paths:
        if (file := disk.resolve(found)) not in view.inventory.by_file and file not in skills:
            folder, file_name = os.path.split(found)
            own = os.path.basename(folder) if file_name.lower() == SKILL_FILE.lower() else file_name[:-3]
            placement = Placement(view.agent.id, own, _ELSEWHERE, found, file, State.NOT_LOADED)
            skills[file] = Skill(SkillKey(file), file, (placement,))
    return list(skills.values())


def _named(disk: Disk, root: str, name: str) -> Iterator[str]:
    for child in children_or_problem(disk, root, []):
        path = join(root, child) if child.endswith(".md") else os.path.join(root, child, SKILL_FILE)
        if child.removesuffix(".md").casefold() == name.casefold() and disk.kind(path) is Kind.FILE:
            yield path


def _roots(view: View, disk: Disk) -> Iterator[str]:
    inventory, workspace = view.inventory, view.inventory.workspace
    inner = {root for agent in inventory.agents for root in inventory.switches(agent).project_roots}
    yield from filter(None, (agent.checks.personal_folder(workspace) for agent in inventory.agents.values()))
    yield from _other_accounts(view, disk)
    projects = (above for project in inventory.projects().folders for above in repository_folders(disk, project))
    for folder in dict.fromkeys([workspace.home, *_packages(disk, workspace), *projects]):
        children = children_or_problem(disk, folder, [])
        yield from (os.path.join(folder, *root.split("/")) for root in sorted(inner) if root.split("/")[0] in children)


def _packages(disk: Disk, workspace: Workspace) -> list[str]:
    """A whole home is not searched."""
    top = repository_folders(disk, workspace.project)[-1]
    folders = [] if is_within(workspace.home, top) else [top]
    for folder in folders:  # it grows on the way
        if len(folders) >= _FOLDER_LIMIT:
            break
        children = sorted(children_or_problem(disk, folder, []).items())
        folders += (join(folder, n) for n, kind in children if kind is Kind.FOLDER and n[0] != "." and n not in BULKY)
    return folders[:_FOLDER_LIMIT]


def _other_accounts(view: View, disk: Disk) -> list[str]:
    """People name a second configuration folder after the first, and keep it beside that."""
    checks, home = view.agent.checks, view.inventory.workspace.home
    if not checks.home_variable:
        return []
    config, skills = os.path.split(checks.personal_folder(Workspace(home, home)))
    above, usual = os.path.split(config)
    return [os.path.join(above, n, skills) for n in sorted(children_or_problem(disk, above, [])) if n.startswith(usual)]


def diagnose_elsewhere(view: View, skill: Skill) -> Diagnosis:
    inventory, checks, title = view.inventory, view.agent.checks, view.agent.title
    workspace, disk, path = inventory.workspace, inventory.projects().disk, skill.placements[0].path
    shorten, root = workspace.shorten, os.path.dirname(os.path.dirname(path))
    personal = shorten(checks.personal_folder(workspace)) or "a folder that it reads"
    is_folder = os.path.basename(path) == SKILL_FILE
    target = f"its folder into {personal}" if is_folder else f"it as NAME/{SKILL_FILE} in {personal}"
    headline = f"{title} does not load it here."
    if root in _other_accounts(view, disk):
        config = shorten(os.path.dirname(root))
        explanation = f"It is in another configuration folder: {shorten(path)}."
        return Diagnosis(
            Cause.NOT_LOADED, headline, explanation, f"Set {checks.home_variable} to {config}, or link {target}."
        )
    if not (owner := _owner(view, path)):
        explanation = f"{title} does not look where it is: {shorten(path)}."
        return Diagnosis(Cause.NOT_LOADED, f"{title} does not load it.", explanation, f"Link {target}.")
    fix = f"Start {title} in {shorten(owner)}, or link {target}."
    if checks.loads_nested and is_folder and is_within(owner, workspace.project):
        explanation = f"It belongs to {shorten(owner)}, and is listed only once {title} works on a file in there."
        return Diagnosis(Cause.WAITING, "It is waiting for a path.", explanation, fix)
    return Diagnosis(Cause.NOT_LOADED, headline, f"It belongs to another project or package: {shorten(owner)}.", fix)


def _owner(view: View, path: str) -> str:
    """The folder in which the agent would have to start to find the file; empty if there is none."""
    workspace = view.inventory.workspace
    for root in view.inventory.switches(view.agent.id).project_roots:
        owner, found, _ = path.rpartition(f"/{root}/".replace("/", os.sep))
        if found and owner not in (workspace.home, workspace.project):
            return owner
    return ""
