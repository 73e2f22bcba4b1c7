"""What needs a skill's folder where it is: a hook, the status line, a server, a plugin, a link or another skill."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from skillshelf.analysis.contents.named_paths import WORD, NamedPaths, script_text
from skillshelf.analysis.projects import KnownProjects, is_settings, present_in
from skillshelf.disk.git import Repositories, repository_folders
from skillshelf.disk.letter_case import as_stored, folded
from skillshelf.disk.walk import BULKY, DEPTH_LIMIT, SKILL_FILE
from skillshelf.formats import settings_edits
from skillshelf.formats.encoding import decoded
from skillshelf.formats.jsonc import texts_in
from skillshelf.model import parking
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Kind, Reader, is_within, join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import is_switchable
from skillshelf.model.plan import Move, Syntax
from skillshelf.model.switches import Mention, Plugin, Switches
from skillshelf.plans.switching.requests import waypoints

_GIT_HOOKS = (".git/hooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml")


class _Paths(NamedTuple):
    words: list[str]


def _paths_to_skills(content: bytes) -> _Paths:
    text = decoded(content).replace('"/', "/")  # as after "$HOME"
    lines = (line for line in text.split("\n") if _may_reach_skills(line))
    return _Paths(sorted({word for line in lines for word in WORD.findall(line) if _may_reach_skills(word)}))


def _may_reach_skills(text: str) -> bool:
    return "/" in text and ("../" in text or "skills/" in text.lower())


_PATHS = Reader("paths to skills", _Paths, _paths_to_skills, SKILL_FILE_LIMIT)


class Needs:
    """Paths are found in text without running it, so one that a program works out is missed."""

    def __init__(self, inventory: Inventory, known_projects: KnownProjects, git: Repositories) -> None:
        self._git = git
        self._inventory = inventory
        self._known_projects = known_projects
        self._shorten = inventory.workspace.shorten

    def of(self, place: str) -> str:
        """What would stop working without the place; empty if nothing was found."""
        stored = self._as_stored(place)
        for plugin in self._in_place.get(stored, ()):
            if plugin.needed_by or self._inventory.switches(plugin.agent).plugin_extras(plugin):
                return f"the plugin {plugin.name}"
        linking = (skill for skill in self._linking.get(stored, ()) if not is_within(skill.file, place))
        return self._run_from.get(stored) or next((f"a link in the skill {skill.name}" for skill in linking), "")

    def referrers(self, place: str) -> list[Skill]:
        """The other skills whose text points the model to files in it."""
        disk, project = self._known_projects.projects.disk, self._inventory.workspace.project
        return [
            skill
            for skill, folder, word in self._by_name.get(folded(os.path.basename(place)), ())
            if not is_within(skill.file, place)
            and any(
                self._as_stored(place) in self._waypoints(disk, path)
                for path in self._named.meant(word, [folder, project, *self._tops(skill)])
            )
        ]

    def _waypoints(self, disk: Disk, path: str) -> set[str]:
        """A link's target may be spelled in other letters too."""
        return set(map(self._as_stored, waypoints(disk, path)))

    def _as_stored(self, place: str) -> str:
        """On the unwatched disk, as this lists every folder above the place."""
        return as_stored(self._known_projects.projects.disk, place) if self._inventory.workspace.ignores_case else place

    def _tops(self, skill: Skill) -> list[str]:
        return [os.path.dirname(p.source.root) for p in skill.placements if p.source.plugin and p.source.root]

    @cached_property
    def _named(self) -> NamedPaths:
        return NamedPaths(self._known_projects.projects.disk, self._inventory.workspace)

    @cached_property
    def _in_place(self) -> Mapping[str, Sequence[Plugin]]:
        found = defaultdict(list)
        for plugin in self._inventory.plugins.values():
            for place in self._waypoints(self._inventory.disk, plugin.folder):
                found[place].append(plugin)
        return found

    @cached_property
    def _skills(self) -> Sequence[Skill]:
        """Those that are off too, as they are to work when they come back."""
        return [
            skill for skill in self._inventory.skills if skill.has_file and any(map(is_switchable, skill.placements))
        ]

    def _live_folder(self, skill: Skill) -> str:
        return os.path.dirname(parking.unparked(self._inventory.disk, skill.placements))

    @cached_property
    def _by_name(self) -> Mapping[str, Sequence[tuple[Skill, str, str]]]:
        found = defaultdict(list)
        for skill in self._skills:
            try:
                words = self._inventory.disk.own_reading(skill.file, _PATHS).words
            except UnreadableError:
                continue
            for word in words:
                for name in set(folded(word).rstrip(".:").split("/")):
                    found[name].append((skill, self._live_folder(skill), word))
        return found

    @cached_property
    def _linking(self) -> Mapping[str, Sequence[Skill]]:
        disk, found = self._inventory.disk, defaultdict(list)
        for skill in self._skills:
            folder, _, name = skill.file.rpartition(os.sep)
            for inner, target in disk.remembered(folder, _links_in) if name == SKILL_FILE else ():
                for place in self._waypoints(disk, os.path.join(self._live_folder(skill), inner, target)):
                    found[place].append(skill)
        return found

    @cached_property
    def _run_from(self) -> Mapping[str, str]:
        """By place, the first thing that the agents run or read through it."""
        disk, found = self._known_projects.projects.disk, dict[str, str]()
        for what, path in self._named.reached(self._mentions()):
            found = dict.fromkeys(self._waypoints(disk, path), what) | found
        return dict(self._project_links()) | found

    def _mentions(self) -> Iterator[tuple[Mention, tuple[str, ...]]]:
        """Each with the folders from which its relative paths and variables may start."""
        inventory, (projects, disk) = self._inventory, self._known_projects.projects
        for switches in (inventory.switches(agent.id) for agent in inventory.present):
            yield from ((mention, (projects[0],)) for mention in switches.mentions())
            for file in switches.user_files():
                yield from self._in_file(switches, file, projects[0])
            for plugin in switches.plugins.values():
                for file in present_in(disk, plugin.folder, switches.plugin_files):
                    yield from self._in_file(switches, file, plugin.folder)
        for file in present_in(disk, top := repository_folders(disk, projects[0])[-1], _GIT_HOOKS):
            yield from self._in_file(inventory.switches(inventory.present[0].id), file, top)
        for project in dict.fromkeys([*projects, *self._packages()]):
            for switches, folder, files, _ in self._known_projects.own(disk, project):
                for file in files:
                    yield from self._in_file(switches, file, folder)

    def _packages(self) -> Iterator[str]:
        """The folders of this repository that have agents' files, though no agent may have recorded them yet."""
        switches = (self._inventory.switches(agent.id) for agent in self._inventory.present)
        names = {name for each in switches for name in each.project_files if not name.endswith(".md")}
        return self._git.folders_with(self._inventory.workspace.project, names)

    def _in_file(self, switches: Switches[Any], path: str, base: str) -> Iterator[tuple[Mention, tuple[str, ...]]]:
        disk = self._known_projects.projects.disk
        for file in [join(path, name) for name in sorted(children_or_problem(disk, path, []))] or [path]:
            if disk.kind(file) is not Kind.FILE or file.endswith(".sample"):
                continue
            where, bases, text = self._shorten(file), (base, os.path.dirname(file)), script_text(disk, file)
            try:
                syntax: Syntax = "toml" if file.endswith(".toml") else "jsonc"
                values = settings_edits.parse(file, syntax, disk.content(file)) if is_settings(file) else None
            except (RefusalError, UnreadableError):
                values = None  # it may be mended, so all of its text counts
            if disk.resolve(file) != file:
                yield Mention(f"the link {where}", file), bases
            if values is None:
                yield Mention(where, text), bases
            for key, value in (values or {}).items():
                for text in texts_in(value) if key not in switches.inert_keys else ():
                    yield Mention(f"“{key}” in {where}", text), bases

    def _project_links(self) -> Iterator[tuple[str, str]]:
        """A plan moves the links of its own project along with their target, but not those of the others."""
        projects, disk = self._known_projects.projects
        own = {root for *_, roots in self._known_projects.own(disk, projects[0]) for root in roots}
        for root in sorted(
            {r for p in projects[1:] for *_, roots in self._known_projects.own(disk, p) for r in roots} - own
        ):
            for name, kind in children_or_problem(disk, root, []).items():
                for place in self._waypoints(disk, link := join(root, name)) if kind is Kind.LINK else ():
                    yield place, f"the link {self._shorten(link)}"


def _links_in(disk: Disk, folder: str, inner: str = "") -> list[tuple[str, str]]:
    """For each link in a skill, the subfolder that it is in and its target."""
    found, path = [], join(folder, inner) if inner else folder
    for name, kind in children_or_problem(disk, path, []).items():
        if kind is Kind.LINK:
            found.append((inner, disk.own_target(join(path, name))))
        elif kind is Kind.FOLDER and name not in BULKY and inner.count(os.sep) < DEPTH_LIMIT:
            found += _links_in(disk, folder, os.path.join(inner, name))
    return found


class MoveChecks:
    """For one plan, so that each question is asked once."""

    def __init__(self, inventory: Inventory) -> None:
        self.known_projects = KnownProjects(inventory)
        self.git = Repositories(inventory.disk, inventory.workspace.home)
        self.needs = Needs(inventory, self.known_projects, self.git)

    def obstacle(self, move: Move, installed: bool) -> str:
        """Why a skill must stay in place; empty if it may be parked. An installed copy is the agent's, not git's."""
        if need := self.needs.of(move.source):
            return f"Its folder is needed by {need}"
        return "" if installed else self.git.obstacle(*move)
