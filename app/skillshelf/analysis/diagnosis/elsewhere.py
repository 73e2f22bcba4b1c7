"""Finds and explains skills that are on this machine but in no inventory, as no agent looks there from this project."""

import os
from collections.abc import Iterator

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.diagnosis.unlisted import not_linkable, not_reached, personal_folder_label
from skillshelf.analysis.findings.link_files import link_files_of
from skillshelf.analysis.packs.locks import missing_skills
from skillshelf.analysis.view import View
from skillshelf.disk.git import repository_folders
from skillshelf.disk.walk import BULKY, SKILL_FILE
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import Placement, Source, SourceKind, State

_ELSEWHERE = Source(SourceKind.LEFTOVER, "Elsewhere")
_FOLDER_LIMIT = 3000  # how many folders of a repository are searched


def is_elsewhere(skill: Skill) -> bool:
    """Returns whether the skill came from `find_elsewhere`, and not from an inventory."""
    return skill.placements[0].source == _ELSEWHERE


def find_elsewhere(view: View, name: str, path: str) -> list[Skill]:
    """Returns the skill at the path, or else the skills of that name, leaving out those in the inventory."""
    disk = view.inventory.projects().disk  # the unwatched disk, as there are too many places to watch
    paths = _skill_files_at(disk, path)
    is_plain_name = name and name == os.path.basename(name)
    if not paths and is_plain_name:
        for root in dict.fromkeys(_skill_roots(view, disk)):
            paths.extend(_skill_files_named(disk, root, name))
        paths.extend(_behind_link_files(view, disk, name))
    if not paths and is_plain_name:
        paths = [missing.path for missing in missing_skills(view.inventory) if missing.name == name]

    skills: dict[str, Skill] = {}
    for found in paths:
        file = disk.resolve(found)
        if file not in view.inventory.by_file and file not in skills:
            skills[file] = _unloaded_skill(view.agent.id, found, file)
    return list(skills.values())


def _behind_link_files(view: View, disk: Disk, name: str) -> Iterator[str]:
    """Yields the skills of that name that the agent would reach if git had made its links."""
    for link_file in link_files_of(view.inventory, view.agent.id):
        if os.path.basename(link_file.path) == name:
            yield from _skill_files_at(disk, link_file.folder)
        yield from _skill_files_named(disk, link_file.folder, name)
        yield from _skill_files_named(disk, join(link_file.folder, "skills"), name)


def _unloaded_skill(agent: str, path: str, file: str) -> Skill:
    """Returns a skill that is named after its folder or, if it is a lone Markdown file, after that."""
    folder, file_name = os.path.split(path)
    has_own_folder = file_name.lower() == SKILL_FILE.lower()
    name = os.path.basename(folder) if has_own_folder else file_name[: -len(".md")]
    placement = Placement(agent=agent, name=name, source=_ELSEWHERE, path=path, file=file, state=State.NOT_LOADED)
    return Skill(SkillKey(file), file, (placement,))


def _skill_files_at(disk: Disk, path: str) -> list[str]:
    """Returns the Markdown files that a path can mean: the skill file in that folder, or the path itself."""
    files = []
    for candidate in (join(path, SKILL_FILE), path):
        if candidate.lower().endswith(".md") and disk.kind(candidate) is Kind.FILE:
            files.append(candidate)
    return files


def _skill_files_named(disk: Disk, root: str, name: str) -> Iterator[str]:
    """Yields the root's `NAME.md` and `NAME/SKILL.md`, whatever the case of the name."""
    for child in children_or_problem(disk, root, []):
        if child.removesuffix(".md").casefold() != name.casefold():
            continue
        path = join(root, child) if child.endswith(".md") else os.path.join(root, child, SKILL_FILE)
        if disk.kind(path) is Kind.FILE:
            yield path


def _skill_roots(view: View, disk: Disk) -> Iterator[str]:
    """Yields the folders in which any agent would look for skills, under another account or in another project."""
    inventory = view.inventory
    project_roots: set[str] = set()
    for agent in inventory.agents.values():
        project_roots.update(inventory.switches(agent.id).project_roots)
        if personal_folder := agent.checks.personal_folder(inventory.workspace):
            yield personal_folder

    yield from _roots_of_other_accounts(view, disk)

    root_parts = [root.split("/") for root in sorted(project_roots)]
    for folder in _starting_folders(view, disk):
        children = children_or_problem(disk, folder, [])
        for parts in root_parts:
            if parts[0] in children:
                yield os.path.join(folder, *parts)


def _starting_folders(view: View, disk: Disk) -> list[str]:
    """Returns the folders in which an agent might be started: the home, this repository's and the known projects'."""
    workspace = view.inventory.workspace
    folders = [workspace.home, *_folders_of_repository(disk, workspace)]
    for project in view.inventory.projects().folders:
        folders.extend(repository_folders(disk, project))
    return list(dict.fromkeys(folders))


def _folders_of_repository(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns the folders of the project's repository, the shallowest first, or none if it holds the whole home."""
    top = repository_folders(disk, workspace.project)[-1]
    if is_within(workspace.home, top):
        return []

    folders = [top]
    for folder in folders:  # it grows on the way
        if len(folders) >= _FOLDER_LIMIT:
            break
        for name, kind in sorted(children_or_problem(disk, folder, []).items()):
            if kind is Kind.FOLDER and not name.startswith(".") and name not in BULKY:
                folders.append(join(folder, name))
    return folders[:_FOLDER_LIMIT]


def _roots_of_other_accounts(view: View, disk: Disk) -> list[str]:
    """Returns the skills folders in all of the agent's configuration folders, the usual one included.

    People name a second configuration folder after the first, and keep it beside that.
    """
    checks = view.agent.checks
    if not checks.home_variable:
        return []

    home = view.inventory.workspace.home
    usual_root = checks.personal_folder(Workspace(home=home, project=home))
    usual_config, root_name = os.path.split(usual_root)
    parent, config_name = os.path.split(usual_config)
    siblings = sorted(children_or_problem(disk, parent, []))
    return [os.path.join(parent, name, root_name) for name in siblings if name.startswith(config_name)]


def diagnose_elsewhere(view: View, skill: Skill) -> Diagnosis:
    """Returns where a skill from `find_elsewhere` belongs, and how to bring it within the agent's reach."""
    if diagnosis := not_linkable(view):
        return diagnosis

    path = skill.placements[0].path
    root = os.path.dirname(os.path.dirname(path))
    if root in _roots_of_other_accounts(view, view.inventory.projects().disk):
        return _in_other_account(view, path, config=os.path.dirname(root))

    project = _owning_project(view, path)
    if project:
        return _in_other_project(view, path, project)

    title = view.agent.title
    return not_reached(
        view,
        explanation=f"{title} does not look where it is: {view.inventory.workspace.shorten(path)}.",
        fix=f"Link {_what_to_link(view, path)}.",
    )


def _in_other_account(view: View, path: str, config: str) -> Diagnosis:
    shorten = view.inventory.workspace.shorten
    return Diagnosis(
        cause=Cause.NOT_LOADED,
        headline=f"{view.agent.title} does not load it here.",
        explanation=f"It is in another configuration folder: {shorten(path)}.",
        fix=f"Set {view.agent.checks.home_variable} to {shorten(config)}, or link {_what_to_link(view, path)}.",
    )


def _in_other_project(view: View, path: str, project: str) -> Diagnosis:
    """Explains a skill of another project, or of a package below this one, which some agents list later on."""
    workspace = view.inventory.workspace
    title = view.agent.title
    owner = workspace.shorten(project)
    fix = f"Start {title} in {owner}, or link {_what_to_link(view, path)}."

    is_nested_skill = os.path.basename(path) == SKILL_FILE and is_within(project, workspace.project)
    if is_nested_skill and view.agent.checks.loads_nested:
        return Diagnosis(
            cause=Cause.WAITING,
            headline="It is waiting for a path.",
            explanation=f"It belongs to {owner}, and is listed only once {title} works on a file in there.",
            fix=fix,
        )
    return Diagnosis(
        cause=Cause.NOT_LOADED,
        headline=f"{title} does not load it here.",
        explanation=f"It belongs to another project or package: {owner}.",
        fix=fix,
    )


def _what_to_link(view: View, path: str) -> str:
    """Returns the words that follow "link" in a fix."""
    folder = personal_folder_label(view)
    if os.path.basename(path) == SKILL_FILE:
        return f"its folder into {folder}"
    return f"it as NAME/{SKILL_FILE} in {folder}"


def _owning_project(view: View, path: str) -> str:
    """Returns the folder in which the agent would have to start to find the file, or "" if there is none."""
    workspace = view.inventory.workspace
    for root in view.inventory.switches(view.agent.id).project_roots:
        project, found, _ = path.rpartition(f"/{root}/".replace("/", os.sep))
        if found and project not in (workspace.home, workspace.project):
            return project
    return ""
