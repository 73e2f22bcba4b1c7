"""Finds the skills, commands and workflows of one plugin."""

import os
from collections.abc import Iterator
from typing import Any

from skillshelf.agents.claude_code.fields import clean, read_fields
from skillshelf.agents.claude_code.folders import Batch, Folders, Found, plugin_skill_name, read_found
from skillshelf.agents.claude_code.json_files import mapping
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.agents.claude_code.plugins.installed import Plugin, paths_inside
from skillshelf.agents.claude_code.workflows import SUFFIX, last_wins, workflows_in
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.disk import Kind, join
from skillshelf.model.placement import Source, fileless


class PluginContents:
    """Looks in the usual folders, and in those that the manifest or the marketplace's entry names."""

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
        is_whole_repository = plugin.listing.get("source") in ("./", ".")
        if is_whole_repository and any(self._disk.kind(path) is Kind.FOLDER for path in picked):
            paths = picked
        else:
            paths = [usual, *self._paths(plugin.manifest.get("skills")), *picked]
        batches = [self._skills_at(path) for path in dict.fromkeys(paths)]
        # With no folder of skills, the plugin's own folder can be its one skill.
        if paths == [usual] and self._disk.kind(usual) is Kind.MISSING:
            batches.append(Batch(self._single_skill(plugin.folder)))
        return batches

    def commands(self) -> list[Found]:
        """Returns the commands. Those of the manifest replace the usual folder, and those of the entry add to it."""
        in_manifest = self._plugin.manifest.get("commands")
        in_listing = self._plugin.listing.get("commands")
        paths = self._paths(in_manifest) if in_manifest else [join(self._plugin.folder, "commands")]
        paths += self._paths(in_listing)
        found = []
        for path in dict.fromkeys(paths):
            found += self._commands_at(path)
        by_name = mapping(in_manifest) | mapping(in_listing)
        for name, details in by_name.items():
            found += self._declared_command(self._prefix + name, mapping(details))
        return found

    def workflows(self) -> list[Found]:
        declared = self._plugin.manifest.get("workflows", "./workflows")
        found = []
        for path in dict.fromkeys(self._paths(declared)):
            if path.endswith(SUFFIX):
                folder, file_name = os.path.split(path)
                found += workflows_in(self._folders, self._source(folder), self._prefix, only=file_name)
            else:
                found += workflows_in(self._folders, self._source(path), self._prefix)
        return last_wins(found)

    def _paths(self, declared: Any) -> list[str]:
        return paths_inside(self._plugin.folder, declared)

    def _source(self, root: str) -> Source:
        plugin = self._plugin
        return Source(plugin.kind, plugin.label, root, plugin.key, parks_inside=root == plugin.folder)

    def _skills_at(self, path: str) -> Batch:
        """Returns the skill that the folder is, or else the skills that it holds."""
        if single := self._single_skill(path):
            return Batch(single)
        return self._folders.skills(self._source(path), self._prefix)

    def _single_skill(self, folder: str) -> list[Found]:
        """Returns the folder as a skill, if it is one. It goes by the name in its frontmatter."""
        skills = []
        for skill in self._live_or_parked(folder, name="", is_command=False):
            name = os.path.basename(folder)
            if skill.fields and skill.fields.name:
                name = skill.fields.name
            skills.append(skill._replace(name=plugin_skill_name(self._prefix, name)))
        return skills

    def _commands_at(self, path: str) -> list[Found]:
        """Returns the command that the file is, or the commands that the folder holds."""
        if not path.endswith(".md"):
            return self._folders.commands(self._source(path), self._prefix)
        name = self._prefix + os.path.basename(path).removesuffix(".md")
        return self._live_or_parked(path, name, is_command=True)

    def _live_or_parked(self, path: str, name: str, is_command: bool) -> list[Found]:
        """Reads one command's file or one skill's folder, both where it belongs and where it is parked."""
        root, entry = os.path.split(path)
        source = self._source(root)
        inside = entry if is_command else os.path.join(entry, SKILL_FILE)
        found = []
        for base, parked in parking.live_and_parked(self._disk, source):
            file = os.path.normpath(os.path.join(base, inside))
            if self._disk.kind(file) is not Kind.MISSING:
                found.append(read_found(self._disk, name, source, file, entry, parked, is_command))
        return found

    def _declared_command(self, name: str, details: dict[str, Any]) -> Iterator[Found]:
        """Yields a command that the manifest names itself, from a file or from text of its own."""
        found = []
        for path in self._paths(details.get("source")):
            found += self._live_or_parked(path, name, is_command=True)
        content = details.get("content")
        if isinstance(content, str):
            found = [self._inline_command(name, content)]
        description = details.get("description")
        for command in found:
            if command.fields and isinstance(description, str):
                fields = command.fields._replace(description=clean(description))
                command = command._replace(fields=fields)
            yield command

    def _inline_command(self, name: str, content: str) -> Found:
        return Found(
            name=name,
            source=self._source(""),
            path="",
            file=fileless(AGENT_ID, name),
            entry="",
            parked=False,
            is_command=True,
            fields=read_fields(content.encode("utf-8", "replace")),
            cause="",
        )
