"""What is in one skill: its text, its other files, and what it can run."""

import os
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.contents.attachments import ENTRY_LIMIT, Attachment, Attachments, attachments
from skillshelf.analysis.contents.folder import folder_of, reach_of
from skillshelf.analysis.contents.invisible import Invisible, count_invisible, find_invisible
from skillshelf.analysis.contents.running import (
    Calls,
    PluginRuns,
    follow,
    labelled,
    plugin_runs,
    plugins_of,
    skill_runs,
)
from skillshelf.formats.frontmatter import split_fences
from skillshelf.model.checks import WhatItRuns
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill

_BYTES_PER_TOKEN = 4
_INVISIBLE_SHOWN = 20


def estimated_tokens(size: int) -> int:
    """From UTF-8 bytes, which follow tokens across languages better than characters do."""
    return -(-size // _BYTES_PER_TOKEN)


class Contents(NamedTuple):
    attachments: Attachments
    text: str = ""
    fault: str = ""  # why the text is missing or garbled
    runs: Sequence[tuple[str, WhatItRuns]] = ()  # by the title of the agent that would use them
    calls: Sequence[Calls] = ()  # one for each of `runs`
    plugins: Sequence[PluginRuns] = ()

    @property
    def body(self) -> str:
        """The whole text where three dashes in the frontmatter make some agents start the body there."""
        parts = split_fences(self.text)
        return parts[1] if parts and "---" not in parts[0] else self.text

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
        """Each thing with its kind."""
        own = (pair for (_, runs), calls in zip(self.runs, self.calls, strict=True) for pair in labelled(runs, calls))
        plugins = ((f"its plugin's {kind}", what) for p in self.plugins for kind, what in labelled(p.runs, p.calls))
        return [*own, *plugins, *(("script", script.name) for script in self.scripts)]

    @property
    def unread(self) -> Sequence[tuple[str, str]]:
        """Pairs of what and why."""
        called = (pair for calls in (*self.calls, *(p.calls for p in self.plugins)) for pair in calls.unread)
        found = [(file.name, file.note) for file in self.attachments.files if not file.measure]
        found += [("…", f"The list stops after {ENTRY_LIMIT} files and folders.")] * self.attachments.cut_short
        return [*[("Its own file", self.fault)] * bool(self.fault), *found, *called]

    @property
    def invisible_count(self) -> int:
        return count_invisible(self.text)

    @property
    def invisible(self) -> Sequence[Invisible]:
        return list(islice(find_invisible(self.text), _INVISIBLE_SHOWN))

    @property
    def files_with_invisible(self) -> Sequence[Attachment]:
        return [file for file in self.attachments.files if file.measure and file.measure.invisible]


def read_contents(inventory: Inventory, skill: Skill) -> Contents:
    if not skill.has_file:
        return Contents(Attachments())
    disk = inventory.disk
    plugins = [plugin_runs(inventory, plugin) for plugin in plugins_of(inventory, skill)]
    contents = Contents(attachments(disk, skill), plugins=plugins)
    try:
        runs = skill_runs(disk, skill.file)
        text = disk.content(skill.file).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except UnreadableError as error:
        return contents._replace(fault=str(error))
    fault = "Some of it is not UTF-8 text, and shows as “\ufffd”." if "\ufffd" in text else ""
    folder = folder_of(disk, skill) or os.path.dirname(skill.file)
    bases, reach = [folder, *(plugin.folder for plugin in plugins)], reach_of(folder, inventory.workspace.home)
    calls = [follow(disk, found, bases, reach) for _, found in runs]
    return contents._replace(text=text, fault=fault, runs=runs, calls=calls)
