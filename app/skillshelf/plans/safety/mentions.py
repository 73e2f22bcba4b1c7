"""Collects the texts by which agents and git run or read files: settings, hooks, servers and instruction files."""

import os
from collections.abc import Collection, Iterator
from typing import Any

from skillshelf.analysis.contents.named_paths import MentionWithBases, script_text
from skillshelf.analysis.projects import KnownProjects, is_settings, present_in
from skillshelf.disk.git import Repositories, repository_folders
from skillshelf.formats import settings_edits
from skillshelf.formats.jsonc import texts_in
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Kind, join
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Syntax
from skillshelf.model.switches import Mention, Switches

_GIT_HOOKS = (".git/hooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml")


class Mentions:
    """Reads on the unwatched disk, as it looks into every known project."""

    def __init__(self, inventory: Inventory, known_projects: KnownProjects, git: Repositories) -> None:
        self._workspace = inventory.workspace
        self._switches = [inventory.switches(agent.id) for agent in inventory.present]
        self._known_projects = known_projects
        self._disk = known_projects.projects.disk
        self._git = git

    def all(self) -> Iterator[MentionWithBases]:
        """Yields the user's and the plugins' first, then those of this repository's git hooks, then each project's."""
        for switches in self._switches:
            yield from self._for_every_project(switches)
        yield from self._in_git_hooks()
        projects = [*self._known_projects.projects.folders, *self._packages()]
        for project in dict.fromkeys(projects):
            yield from self._in_project(project)

    def _for_every_project(self, switches: Switches[Any]) -> Iterator[MentionWithBases]:
        project = self._workspace.project
        for mention in switches.mentions():
            yield mention, (project,)
        for file in switches.user_files():
            yield from self._at(file, project, switches.inert_keys)
        for plugin in switches.plugins.values():
            for file in present_in(self._disk, plugin.folder, switches.plugin_files):
                yield from self._at(file, plugin.folder, switches.inert_keys)

    def _in_git_hooks(self) -> Iterator[MentionWithBases]:
        main_checkout = repository_folders(self._disk, self._workspace.project)[-1]
        for file in present_in(self._disk, main_checkout, _GIT_HOOKS):
            yield from self._at(file, main_checkout, self._switches[0].inert_keys)

    def _in_project(self, project: str) -> Iterator[MentionWithBases]:
        for own in self._known_projects.own(self._disk, project):
            for file in own.files:
                yield from self._at(file, own.folder, own.switches.inert_keys)

    def _packages(self) -> Iterator[str]:
        """Returns the folders of this repository that have agents' settings, even if no agent has recorded them."""
        names: set[str] = set()
        for switches in self._switches:
            names.update(name for name in switches.project_files if not name.endswith(".md"))
        return self._git.folders_with(self._workspace.project, names)

    def _at(self, path: str, base: str, inert_keys: Collection[str]) -> Iterator[MentionWithBases]:
        """Yields those of a file, or of each file in a folder."""
        names = sorted(children_or_problem(self._disk, path, []))
        files = [join(path, name) for name in names] or [path]
        for file in files:
            if self._disk.kind(file) is not Kind.FILE or file.endswith(".sample"):
                continue
            for mention in self._in_file(file, inert_keys):
                yield mention, (base, os.path.dirname(file))

    def _in_file(self, file: str, inert_keys: Collection[str]) -> Iterator[Mention]:
        where = self._workspace.shorten(file)
        if self._disk.resolve(file) != file:
            yield Mention(f"the link {where}", file)

        values = self._settings_in(file)
        if values is None:  # broken settings may be mended, so all of their text counts
            yield Mention(where, script_text(self._disk, file))
            return
        for key, value in values.items():
            if key in inert_keys:
                continue
            for text in texts_in(value):
                yield Mention(f"“{key}” in {where}", text)

    def _settings_in(self, file: str) -> settings_edits.Values | None:
        """Returns None unless the file holds valid settings."""
        if not is_settings(file):
            return None
        syntax: Syntax = "toml" if file.endswith(".toml") else "jsonc"
        try:
            return settings_edits.parse(file, syntax, self._disk.content(file))
        except (RefusalError, UnreadableError):
            return None
