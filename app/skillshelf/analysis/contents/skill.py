"""Gathers what is in one skill: its text, its other files, and what it can run."""

import os
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.contents.attachments import ENTRY_LIMIT, Attachment, Attachments, attachments
from skillshelf.analysis.contents.folder import THE_REST, folder_of
from skillshelf.analysis.contents.invisible import Invisible, count_invisible, find_invisible
from skillshelf.analysis.contents.running import (
    PluginRuns,
    SkillRuns,
    labelled,
    plugin_runs,
    plugins_of,
    skill_runs,
    without_keys,
)
from skillshelf.formats.frontmatter import split_fences
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.tokens import estimated_tokens

_INVISIBLE_SHOWN = 20
_CALLED = "They run without asking too."


class RunList(NamedTuple):
    """Holds the things of one kind that a skill can run, with the words that its page puts above them."""

    title: str
    hint: str
    items: Sequence[str]
    are_paths: bool = False


class Contents(NamedTuple):
    attachments: Attachments
    text: str = ""
    fault: str = ""  # why the text is missing or garbled
    runs: Sequence[SkillRuns] = ()
    plugins: Sequence[PluginRuns] = ()

    @property
    def body(self) -> str:
        """Returns the text after the frontmatter, or all of it if dashes in there make some agents start earlier."""
        parts = split_fences(self.text)
        if not parts or "---" in parts[0]:
            return self.text
        return parts[1]

    @property
    def body_tokens(self) -> int:
        return estimated_tokens(len(self.body.encode()))

    @property
    def attachment_tokens(self) -> int:
        return estimated_tokens(self.attachments.text_size)

    @property
    def scripts(self) -> Sequence[Attachment]:
        return [file for file in self.attachments.files if file.is_script]

    @property
    def all_it_runs(self) -> Sequence[tuple[str, str]]:
        """Returns each thing that can run, after its kind."""
        pairs = []
        for own in self.runs:
            pairs += labelled(own.runs, own.calls)
        for plugin in self.plugins:
            pairs += [(f"its plugin's {kind}", what) for kind, what in labelled(plugin.runs, plugin.calls)]
        pairs += [("script", script.name) for script in self.scripts]
        return pairs

    @property
    def run_lists(self) -> Sequence[RunList]:
        """Returns the same things as `all_it_runs`, in a list for each kind."""
        lists = []
        for own in self.runs:
            lists += _own_lists(own)
        for plugin in self.plugins:
            lists += _plugin_lists(plugin)
        scripts = [script.name for script in self.scripts]
        lists.append(RunList("Scripts", "The body can tell the model to run these.", scripts))
        return [found for found in lists if found.items]

    @property
    def unread(self) -> Sequence[tuple[str, str]]:
        """Returns what was not read, each with the reason."""
        pairs = []
        if self.fault:
            pairs.append(("Its own file", self.fault))
        pairs += [(file.name, file.note) for file in self.attachments.files if not file.measure]
        if self.attachments.cut_short:
            pairs.append((THE_REST, f"The list stops after {ENTRY_LIMIT} files and folders."))
        for own in self.runs:
            pairs += own.calls.unread
        for plugin in self.plugins:
            pairs += plugin.calls.unread
        return pairs

    @property
    def invisible_count(self) -> int:
        return count_invisible(self.text)

    @property
    def invisible(self) -> Sequence[Invisible]:
        return list(islice(find_invisible(self.text), _INVISIBLE_SHOWN))

    @property
    def files_with_invisible(self) -> Sequence[Attachment]:
        return [file for file in self.attachments.files if file.measure and file.measure.invisible]


def _own_lists(own: SkillRuns) -> list[RunList]:
    agent, runs, calls = own
    on_loading = f"{agent} runs these as it loads the skill, before the model reads it."
    return [
        RunList("Shell substitutions", on_loading, runs.substitutions),
        RunList("Hooks", f"{agent} runs these on its own once the skill is in use.", without_keys(runs.hooks)),
        RunList("Pre-approved tools", f"{agent} does not ask before the skill uses these.", runs.tools),
        RunList("Scripts that those call", _CALLED, calls.scripts, are_paths=True),
        RunList("Agent", "The skill runs in this agent, with that agent's tools.", runs.agents),
    ]


def _plugin_lists(plugin: PluginRuns) -> list[RunList]:
    while_on = "These run on their own while the plugin is on, even if this skill is off."
    return [
        RunList("Its plugin's hooks", while_on, without_keys(plugin.runs.hooks)),
        RunList("Its plugin's servers", "These start with the plugin.", without_keys(plugin.runs.servers)),
        RunList("Scripts that the plugin calls", _CALLED, plugin.calls.scripts, are_paths=True),
        RunList("Its plugin's agents", "The model can hand work to these.", plugin.runs.agents, are_paths=True),
    ]


def read_contents(inventory: Inventory, skill: Skill) -> Contents:
    """Returns all that a skill's page shows of its files. What cannot be read is named in it, and raises nothing."""
    if not skill.has_file:
        return Contents(Attachments())
    disk = inventory.disk
    plugins = plugins_of(inventory, skill)
    contents = Contents(
        attachments=attachments(inventory, skill),
        plugins=[plugin_runs(inventory, plugin) for plugin in plugins],
    )
    folder = folder_of(disk, skill) or os.path.dirname(skill.file)
    try:
        runs = skill_runs(inventory, skill.file, folder, plugins)
        content = disk.content(skill.file)
    except UnreadableError as error:
        return contents._replace(fault=str(error))
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if "\ufffd" in text:
        contents = contents._replace(fault="Some of it is not UTF-8 text, and shows as “\ufffd”.")
    return contents._replace(text=text, runs=runs)
