"""The skills and commands of one plugin."""

import os
from collections.abc import Iterator
from typing import Any

from skillshelf.agents.claude_code.fields import clean, read_fields
from skillshelf.agents.claude_code.folders import Batch, Folders, Found, plugin_skill_name, read_found
from skillshelf.agents.claude_code.json_files import mapping
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.agents.claude_code.plugins.installed import Plugin, listed_paths
from skillshelf.agents.claude_code.workflows import SUFFIX, last_wins, workflows_in
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.placement import Source, fileless


class PluginContents:
    def __init__(self, folders: Folders, plugin: Plugin) -> None:
        self._folders = folders
        self._disk = folders.disk
        self._plugin = plugin
        self._prefix = f"{plugin.name}:"

    def skills(self) -> list[Batch]:
        plugin = self._plugin
        usual = join(plugin.folder, "skills")
        picked = self._paths(plugin.listing.get("skills"))
        # An entry for a whole repository picks from it. If none of its picks exists, every skill loads.
        if plugin.listing.get("source") in ("./", ".") and any(self._disk.kind(p) is Kind.FOLDER for p in picked):
            paths = picked
        else:
            paths = [usual, *self._paths(plugin.manifest.get("skills")), *picked]
        found = [self._skills_at(path) for path in dict.fromkeys(paths)]
        if paths == [usual] and self._disk.kind(usual) is Kind.MISSING:
            found.append(Batch(self._single_skill(plugin.folder)))
        return found

    def commands(self) -> list[Found]:
        declared = self._plugin.manifest.get("commands")
        paths = self._paths(declared) if declared else [join(self._plugin.folder, "commands")]
        extra = self._plugin.listing.get("commands")
        found = [command for path in dict.fromkeys(paths + self._paths(extra)) for command in self._commands_at(path)]
        for name, details in (mapping(declared) | mapping(extra)).items():
            found += self._declared_command(self._prefix + name, mapping(details))
        return found

    def workflows(self) -> list[Found]:
        found = []
        for path in dict.fromkeys(self._paths(self._plugin.manifest.get("workflows", "./workflows"))):
            root, only = os.path.split(path) if path.endswith(SUFFIX) else (path, "")
            found += workflows_in(self._folders, self._source(root), self._prefix, only)
        return last_wins(found)

    def _paths(self, declared: Any) -> list[str]:
        paths = (os.path.normpath(os.path.join(self._plugin.folder, path)) for path in listed_paths(declared))
        return [path for path in paths if is_within(path, self._plugin.folder)]

    def _source(self, root: str) -> Source:
        plugin = self._plugin
        return Source(plugin.kind, plugin.label, root, plugin.key, parks_inside=root == plugin.folder)

    def _skills_at(self, path: str) -> Batch:
        single = self._single_skill(path)
        return Batch(single) if single else self._folders.skills(self._source(path), self._prefix)

    def _single_skill(self, folder: str) -> list[Found]:
        """A folder that is itself a skill goes by the name in its frontmatter."""
        found = self._at(folder, SKILL_FILE, "")
        name = os.path.basename(folder)
        return [s._replace(name=plugin_skill_name(self._prefix, (s.fields and s.fields.name) or name)) for s in found]

    def _commands_at(self, path: str) -> list[Found]:
        if path.endswith(".md"):
            return self._at(path, "", self._prefix + os.path.basename(path)[:-3])
        return self._folders.commands(self._source(path), self._prefix)

    def _at(self, path: str, file_inside: str, name: str) -> list[Found]:
        """One named file or folder, where it belongs or parked."""
        root, entry = os.path.split(path)
        found = []
        for base, parked in parking.live_and_parked(self._disk, self._source(root)):
            file = os.path.normpath(os.path.join(base, entry, file_inside))
            if self._disk.kind(file) is not Kind.MISSING:
                found.append(read_found(self._disk, name, self._source(root), file, entry, parked, not file_inside))
        return found

    def _declared_command(self, name: str, details: dict[str, Any]) -> Iterator[Found]:
        """A command that the manifest names itself, from a file or from text of its own."""
        found = [command for path in self._paths(details.get("source")) for command in self._at(path, "", name)]
        if isinstance(content := details.get("content"), str):
            fields = read_fields(content.encode("utf-8", "replace"))
            found = [Found(name, self._source(""), "", fileless(AGENT_ID, name), "", False, True, fields, "")]
        for command in found:
            if command.fields and isinstance(description := details.get("description"), str):
                command = command._replace(fields=command.fields._replace(description=clean(description)))
            yield command
