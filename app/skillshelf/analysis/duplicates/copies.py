"""What speaks for or against one copy of a skill, in this project and in the user's others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillshelf.analysis.duplicates.differences import helpers
from skillshelf.analysis.duplicates.grouping import Grouping
from skillshelf.analysis.duplicates.sketch import SKETCH
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.projects import KnownProjects, names_of
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import key_of
from skillshelf.model.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State
from skillshelf.model.plan import Target
from skillshelf.model.wording import DAY

_WAYS_OFF = (SourceKind.PERSONAL, *IN_PROJECT)


class Copy(NamedTuple):
    size: int  # of its body
    misread: bool  # by some agent
    version: tuple[int, ...]
    age: int  # in days, since its text was first saved in any copy
    files: frozenset[str]
    uses: int
    callers: Mapping[str, Sequence[Skill]]  # by its name: the skills that call it so
    named_in: Mapping[str, Sequence[str]]  # by its name: the instructions and other projects' skills that call it so
    projects: Mapping[str, frozenset[str]]  # by agent: where it is on. The empty text stands for all the rest
    stays: bool  # some agent has no switch for it alone
    by_name: frozenset[str]  # the agents in which it goes off by a setting that names it

    def is_newer(self, other: "Copy") -> bool:
        if self.version and other.version and self.version != other.version:
            return self.version > other.version
        return self.age < other.age


def describe_copies(view: View, grouping: Grouping) -> Mapping[Skill, Copy]:
    inventory, disk, texts = view.inventory, view.inventory.disk, grouping.texts
    skills = list(dict.fromkeys(skill for group in grouping.groups for skill in group.skills))
    known_projects = KnownProjects(inventory)
    named_in = _calls_from_files(inventory, known_projects) if skills else {}
    others = known_projects.others(names_of(inventory, skills), in_settings=True) if skills else []
    first_saved: dict[str, float] = {}
    for skill in skills:
        digest = texts[skill].sketch.digest
        first_saved[digest] = min(disk.modified(skill.file), first_saved.get(digest, inventory.now))
    callers = defaultdict(list)
    for skill, text in texts.items() if skills else ():
        for name in text.sketch.calls.split() if skill.enabled else ():
            callers[name].append(skill)

    def describe(skill: Skill) -> Copy:
        sketch, on = texts[skill].sketch, live(skill)
        moved = {p: _is_moved(inventory, p) for p in on}
        return Copy(
            size=sketch.size,
            misread=any(p.state is State.REJECTED or misreading(inventory, p) for p in skill.placements),
            version=tuple(int(part) for part in sketch.version.split(".") if part),
            age=int((inventory.now - first_saved[sketch.digest]) // DAY),
            files=helpers(disk, skill),
            uses=view.usage.of(skill).uses,
            callers={p.name: _calling(p, callers) for p in on},
            named_in={p.name: named_in.get(p.name, ()) for p in on},
            projects={p.agent: _projects(inventory, others, skill, p.agent) for p in on},
            stays=any(not (moved[p] or p.source.kind in _WAYS_OFF or _has_switch(inventory, p)) for p in on),
            by_name=frozenset(p.agent for p in on if not moved[p]),
        )

    return {skill: describe(skill) for skill in skills}


def live(skill: Skill) -> list[Placement]:
    return [placement for placement in skill.placements if placement.state in ENABLED]


def _is_moved(inventory: Inventory, placement: Placement) -> bool:
    if placement.source.kind is SourceKind.PLUGIN:
        return inventory.switches(placement.agent).moves_in_plugin(placement)
    return placement.source.kind is SourceKind.PERSONAL


def _has_switch(inventory: Inventory, placement: Placement) -> bool:
    """Its plugin's switch counts if nothing else goes off with that."""
    switches, name = inventory.switches(placement.agent), placement.source.plugin
    if Target.OFF in switches.targets(placement, False):
        return True
    plugin = switches.plugins.get(name)
    alone = all(p.file == placement.file for p in switches.setup.placements if p.source.plugin == name)
    return bool(plugin and alone and not plugin.needed_by and not switches.plugin_extras(plugin))


def _calls_from_files(inventory: Inventory, known_projects: KnownProjects) -> Mapping[str, Sequence[str]]:
    (projects, disk), found = known_projects.projects, defaultdict(list)
    paths = [path for agent in inventory.present for path in inventory.switches(agent.id).user_files()]
    for project in projects:
        paths += (path for *_, files, roots in known_projects.own(disk, project) for path in (*files, *roots))
    for path in dict.fromkeys(paths):
        inner = [join(path, name) for name in children_or_problem(disk, path, [])] or [path]
        for file in (file if file.endswith(".md") else join(file, SKILL_FILE) for file in inner):
            with suppress(UnreadableError):
                for name in (
                    disk.read(file, SKETCH).calls.split() if disk.resolve(file) not in inventory.by_file else ()
                ):
                    found[name].append(inventory.workspace.shorten(file))
    return found


def _calling(placement: Placement, callers: Mapping[str, Sequence[Skill]]) -> list[Skill]:
    """Within a plugin, its skills call each other without the prefix too."""
    plugin = placement.source.plugin
    siblings = (s for s in callers.get(placement.name.rpartition(":")[2], ()) if plugin and s.key.plugin == plugin)
    return [*callers.get(placement.name, ()), *siblings]


def _projects(inventory: Inventory, others: Sequence[Inventory], skill: Skill, agent: str) -> frozenset[str]:
    placements = [placement for placement in live(skill) if placement.agent == agent]
    rest, found = inventory.everywhere, {inventory.workspace.project}
    for other in others:
        if any(p.state in ENABLED for own in placements for p in other.placed(agent).get(key_of(own), ())):
            found.add("" if other is rest else other.workspace.project)
    if rest not in others and any(placement.source.kind not in IN_PROJECT for placement in placements):
        found.add("")
    if all(placement.source.kind is SourceKind.ADDED for placement in placements):
        found = {inventory.workspace.project}
    return frozenset(found)
