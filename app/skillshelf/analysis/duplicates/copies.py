"""Gathers what speaks for or against one copy of a skill, in this project and in the user's others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.calls import callers_of_name, names_called_in
from skillshelf.analysis.duplicates.bodies import SkillText
from skillshelf.analysis.duplicates.differences import supporting_files
from skillshelf.analysis.duplicates.grouping import Grouping
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.projects import KnownProjects, names_of
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Disk, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import key_of
from skillshelf.model.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State
from skillshelf.model.plan import Target
from skillshelf.model.wording import DAY

OTHER_PROJECTS = ""  # stands for every project with nothing of its own that bears on a skill
_OWN_FOLDERS = (SourceKind.PERSONAL, *IN_PROJECT)


class Copy(NamedTuple):
    """Holds the facts by which one copy of a skill is weighed against another."""

    size: int  # of its body, in shingles
    misread: bool  # some agent misreads or rejects it
    version: tuple[int, ...]
    age: int  # in days, since its text was first saved in any copy
    files: frozenset[str]  # its supporting files
    uses: int
    pinned: bool
    callers: Mapping[str, Sequence[Skill]]  # for each of its names, the skills that call it so
    named_in: Mapping[str, Sequence[str]]  # likewise, the instruction files and other projects' skills
    projects: Mapping[str, frozenset[str]]  # for each agent, where it is on; this can include `OTHER_PROJECTS`
    tied_to_plugin: bool  # some agent has no switch for it alone
    switched_by_name: frozenset[str]  # the agents in which it goes off by a setting that names it

    def is_newer(self, other: "Copy") -> bool:
        """Goes by the versions if both have one and they differ, and else by age."""
        if self.version and other.version and self.version != other.version:
            return self.version > other.version
        return self.age < other.age


def describe_copies(view: View, grouping: Grouping) -> Mapping[Skill, Copy]:
    """Returns a `Copy` for each skill that is in a group."""
    grouped: list[Skill] = []
    for group in grouping.groups:
        grouped.extend(group.skills)
    skills = list(dict.fromkeys(grouped))
    if not skills:
        return {}

    describer = _Describer(view, grouping.texts, skills)
    return {skill: describer.describe(skill) for skill in skills}


def enabled_placements(skill: Skill) -> list[Placement]:
    return [placement for placement in skill.placements if placement.state in ENABLED]


class _Describer:
    """Looks once at what all the copies have in common, such as the other projects, and then describes each."""

    def __init__(self, view: View, texts: Mapping[Skill, SkillText], skills: Sequence[Skill]) -> None:
        inventory = view.inventory
        known_projects = KnownProjects(inventory)
        self._view = view
        self._inventory = inventory
        self._texts = texts
        self._pinned = set(view.pinned_skills)
        self._calling_files = _files_by_called_name(inventory, known_projects)
        self._differing_projects = known_projects.others(names_of(inventory, skills), in_settings=True)
        self._first_saved = _first_saved_by_digest(inventory, texts, skills)

    def describe(self, skill: Skill) -> Copy:
        inventory = self._inventory
        sketch = self._texts[skill].sketch
        enabled = enabled_placements(skill)
        not_movable = [placement for placement in enabled if not _goes_off_by_move(inventory, placement)]
        seconds_old = inventory.now - self._first_saved[sketch.digest]
        return Copy(
            size=sketch.size,
            misread=any(_is_misread(inventory, placement) for placement in skill.placements),
            version=tuple(int(part) for part in sketch.version.split(".") if part),
            age=int(seconds_old // DAY),
            files=supporting_files(inventory.disk, skill),
            uses=self._view.usage.of(skill).uses,
            pinned=skill in self._pinned,
            callers=self._callers(enabled),
            named_in={placement.name: self._calling_files.get(placement.name, ()) for placement in enabled},
            projects={placement.agent: self._projects_where_on(skill, placement.agent) for placement in enabled},
            tied_to_plugin=any(_is_tied_to_plugin(inventory, placement) for placement in not_movable),
            switched_by_name=frozenset(placement.agent for placement in not_movable),
        )

    def _callers(self, placements: Sequence[Placement]) -> dict[str, list[Skill]]:
        """Returns, for each of a copy's names, the skills that call it in an agent that knows the copy by that name."""
        callers: dict[str, dict[Skill, None]] = {placement.name: {} for placement in placements}
        for placement in placements:
            in_agent = callers_of_name(self._inventory, placement.name, placement.agent)
            callers[placement.name].update(dict.fromkeys(in_agent))
        return {name: list(skills) for name, skills in callers.items()}

    def _projects_where_on(self, skill: Skill, agent: str) -> frozenset[str]:
        """Returns the projects in which the agent has the skill on, given that it is on in this one."""
        placements = [placement for placement in enabled_placements(skill) if placement.agent == agent]
        projects = {self._inventory.workspace.project}
        if all(placement.source.kind is SourceKind.ADDED for placement in placements):
            return frozenset(projects)  # an extra folder is given to the agent here alone

        plain_project = self._inventory.everywhere
        for other in self._differing_projects:
            if not _is_on_in(other, placements):
                continue
            projects.add(OTHER_PROJECTS if other is plain_project else other.workspace.project)

        # If this project's settings say nothing of the copies, what is not the project's own is on elsewhere too.
        stands_as_in_plain_project = plain_project not in self._differing_projects
        is_outside_project = any(placement.source.kind not in IN_PROJECT for placement in placements)
        if stands_as_in_plain_project and is_outside_project:
            projects.add(OTHER_PROJECTS)
        return frozenset(projects)


def _is_on_in(other: Inventory, placements: Iterable[Placement]) -> bool:
    """Returns whether any of these placements is on in another project's inventory."""
    for placement in placements:
        counterparts = other.placed(placement.agent).get(key_of(placement), ())
        if any(counterpart.state in ENABLED for counterpart in counterparts):
            return True
    return False


def _is_misread(inventory: Inventory, placement: Placement) -> bool:
    return placement.state is State.REJECTED or misreading(inventory, placement) is not None


def _goes_off_by_move(inventory: Inventory, placement: Placement) -> bool:
    """Returns whether the placement is switched off by moving it, rather than by one of the agent's settings."""
    if placement.source.kind is SourceKind.PLUGIN:
        return inventory.switches(placement.agent).moves_in_plugin(placement)
    return placement.source.kind is SourceKind.PERSONAL


def _is_tied_to_plugin(inventory: Inventory, placement: Placement) -> bool:
    """Returns whether a placement that is not moved has no way to go off without taking something else along."""
    if placement.source.kind in _OWN_FOLDERS:
        return False
    switches = inventory.switches(placement.agent)
    if Target.OFF in switches.targets(placement, False):
        return False

    # Its plugin's switch will do if nothing else goes off with that.
    plugin = switches.plugins.get(placement.source.plugin)
    if plugin is None or plugin.needed_by:
        return True
    for other in switches.setup.placements:
        if other.source.plugin == placement.source.plugin and other.file != placement.file:
            return True
    return bool(switches.plugin_extras(plugin))


def _first_saved_by_digest(
    inventory: Inventory, texts: Mapping[Skill, SkillText], skills: Iterable[Skill]
) -> dict[str, float]:
    """Returns when each text was first saved, so that a fresh copy of an old text does not count as new."""
    first_saved: dict[str, float] = {}
    for skill in skills:
        digest = texts[skill].sketch.digest
        earliest_so_far = first_saved.get(digest, inventory.now)
        first_saved[digest] = min(earliest_so_far, inventory.disk.modified(skill.file))
    return first_saved


def _files_by_called_name(inventory: Inventory, known_projects: KnownProjects) -> Mapping[str, Sequence[str]]:
    """Returns, for each name, the short paths of the instruction files and other projects' skills that call it."""
    disk = known_projects.projects.disk
    callers = defaultdict(list)
    for path in _places_of_instructions(inventory, known_projects):
        for file in _markdown_files_at(disk, path):
            for name in _names_called_from_outside(inventory, disk, file):
                callers[name].append(inventory.workspace.shorten(file))
    return callers


def _places_of_instructions(inventory: Inventory, known_projects: KnownProjects) -> list[str]:
    """Returns the files and folders that agents read, for the user and in each known project."""
    paths: list[str] = []
    for agent in inventory.present:
        paths.extend(inventory.switches(agent.id).user_files())

    projects = known_projects.projects
    for project in projects.folders:
        for _, _, files, skill_roots in known_projects.own(projects.disk, project):
            paths.extend(files)
            paths.extend(skill_roots)
    return list(dict.fromkeys(paths))


def _markdown_files_at(disk: Disk, path: str) -> list[str]:
    """Returns the files to try for a path: itself, or a folder's Markdown files and skills. They need not exist."""
    children = [join(path, name) for name in children_or_problem(disk, path, [])]
    files = []
    for entry in children or [path]:
        if entry.endswith(".md"):
            files.append(entry)
        else:
            files.append(join(entry, SKILL_FILE))
    return files


def _names_called_from_outside(inventory: Inventory, disk: Disk, file: str) -> Sequence[str]:
    """Returns the names that a file calls, or none if it is one of the inventory's skills, which count apart."""
    try:
        if disk.resolve(file) in inventory.by_file:
            return []
    except UnreadableError:
        return []
    return names_called_in(disk, file)
