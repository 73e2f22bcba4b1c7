"""What is in one skill: its text, its other files, and what it can run."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.attachments import Attachment, Attachments, attachments
from skillshelf.analysis.invisible import Invisible, count_invisible, find_invisible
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

    @property
    def body(self) -> str:
        return parts[1] if (parts := split_fences(self.text)) else self.text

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
    contents = Contents(attachments(disk, skill))
    # Every known agent is asked, since a skill under review may be linked into any of them tomorrow.
    readers = [(agent.title, read) for agent in inventory.agents.values() if (read := agent.what_it_runs)]
    try:
        runs = [(title, read(disk, skill.file)) for title, read in readers]
        text = disk.content(skill.file).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except UnreadableError as error:
        return contents._replace(fault=str(error))
    fault = "Some of it is not UTF-8 text, and shows as “\ufffd”." if "\ufffd" in text else ""
    return contents._replace(text=text, fault=fault, runs=[(title, found) for title, found in runs if any(found)])
