"""Finds workflows: scripts that share the catalog with skills, under the name and text in their `meta`."""

import os
import re
from collections.abc import Iterable

from skillshelf.agents.claude_code.fields import Fields, clean
from skillshelf.agents.claude_code.folders import Folders, Found, real_file
from skillshelf.agents.claude_code.js_literal import GAP, LiteralReader
from skillshelf.agents.claude_code.json_files import mapping
from skillshelf.model import parked_names, parking
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Source

SUFFIX = ".js"
_LARGEST_LOADED = 512 * 1024  # bytes; the client's own limit
_OPENING = re.compile(r"(?:#![^\r\n]*+)?" + GAP + GAP.join((r"export\b", r"const\b", "meta", "=")))
_CONTINUES_EXPRESSION = frozenset(",.[(+-*?&|") | {"as", "satisfies"}


def read_meta(content: bytes) -> Fields:
    """Returns the fields in a script's `meta`, or raises `UnreadableError`. The client does not look at the rest."""
    source = content.decode("utf-8-sig", "replace")
    opening = _OPENING.match(source)
    if not opening:
        raise UnreadableError("A workflow must open with export const meta = {name, description}.")
    reader = LiteralReader(source, opening.end())
    literal = mapping(reader.value())
    meta = {key: value for key, value in literal.items() if value and isinstance(value, str)}
    if reader.next in _CONTINUES_EXPRESSION:
        raise UnreadableError(f"Its meta is followed by “{reader.next}”, and must stand alone.")
    for key in ("name", "description"):
        if key not in meta:
            raise UnreadableError(f"Its meta needs a {key}, as text.")
    return Fields(
        name=meta["name"],
        description=meta["description"],
        first_line="",
        when_to_use=meta.get("whenToUse", ""),
        manual_only=False,
        paths="",
        error="",
    )


_META = Reader("claude-code workflow", Fields, read_meta, limit=_LARGEST_LOADED)


def workflows_in(folders: Folders, source: Source, prefix: str = "", only: str = "") -> list[Found]:
    """Returns those directly in the root, or `only` one file of it, in the order of the file system."""
    found = []
    for root, parked in parking.live_and_parked(folders.disk, source):
        for entry, kind in folders.children(root).items():
            file_name = parked_names.original(entry) if parked else entry
            is_script = kind is not Kind.FOLDER and file_name.endswith(SUFFIX)
            if not is_script or (only and file_name != only):
                continue
            path = join(root, entry)
            file = real_file(folders.disk, path, parked)
            unread = Found(
                name=prefix + os.path.splitext(file_name)[0],
                source=source,
                path=path,
                file=file,
                entry=entry,
                parked=parked,
                is_command=True,
                fields=None,
                cause="",
                is_workflow=True,
            )
            found.append(_with_meta(folders.disk, unread, prefix))
    return found


def _with_meta(disk: Disk, workflow: Found, prefix: str) -> Found:
    """Gives a workflow the name and text in its `meta`. If that is faulty, it keeps its file's name."""
    try:
        fields = disk.own_reading(workflow.file, _META)
        if prefix:
            fields = _cleaned_for_plugin(fields)
    except UnreadableError as error:
        return workflow._replace(cause=str(error))
    # A name left in the fields would be taken for an alias.
    return workflow._replace(name=prefix + fields.name, fields=fields._replace(name=""))


def _cleaned_for_plugin(fields: Fields) -> Fields:
    """Cleans the text, or raises `UnreadableError`. Outside a plugin, the text is sent just as it is written."""
    if clean(fields.name) != fields.name:
        raise UnreadableError("The name in its meta has an angle bracket or an invisible character.")
    return fields._replace(description=clean(fields.description), when_to_use=clean(fields.when_to_use))


def last_wins(workflows: Iterable[Found]) -> list[Found]:
    """Returns the workflows with each later one ahead of its namesakes, at the place of the first of them."""
    groups: dict[tuple[str, bool], list[Found]] = {}
    for workflow in workflows:
        is_readable = workflow.fields is not None
        groups.setdefault((workflow.name, is_readable), []).append(workflow)
    ordered: list[Found] = []
    for namesakes in groups.values():
        ordered += reversed(namesakes)
    return ordered
