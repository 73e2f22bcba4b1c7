"""Workflows: scripts that share the catalog with skills, under the name and text in their `meta`."""

import os
import re
from collections.abc import Iterable

from skillshelf.agents.claude_code.fields import Fields, clean
from skillshelf.agents.claude_code.folders import Folders, Found
from skillshelf.agents.claude_code.js_literal import GAP, LiteralReader
from skillshelf.agents.claude_code.json_files import mapping
from skillshelf.model import parking
from skillshelf.model.disk import Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Source

SUFFIX = ".js"
_LARGEST_LOADED = 512 * 1024  # bytes; the client's own limit
_OPENING = re.compile(r"(?:#![^\r\n]*+)?" + GAP + GAP.join((r"export\b", r"const\b", "meta", "=")))
_CONTINUES_EXPRESSION = frozenset(",.[(+-*?&|") | {"as", "satisfies"}


def read_meta(content: bytes) -> Fields:
    """The client does not look at the rest of the script."""
    source = content.decode("utf-8-sig", "replace")
    if not (opening := _OPENING.match(source)):
        raise UnreadableError("A workflow must open with export const meta = {name, description}.")
    reader = LiteralReader(source, opening.end())
    meta = {key: value for key, value in mapping(reader.value()).items() if value and isinstance(value, str)}
    if reader.next in _CONTINUES_EXPRESSION:
        raise UnreadableError(f"Its meta is followed by “{reader.next}”, and must stand alone.")
    for key in ("name", "description"):
        if key not in meta:
            raise UnreadableError(f"Its meta needs a {key}, as text.")
    return Fields(meta["name"], meta["description"], "", meta.get("whenToUse", ""), False, "", "")


_META = Reader("claude-code workflow", Fields, read_meta, limit=_LARGEST_LOADED)


def workflows_in(folders: Folders, source: Source, prefix: str = "", only: str = "") -> list[Found]:
    """Those directly in the root, or `only` one file of it, in the order in which the file system lists them."""
    disk, found = folders.disk, []
    for root, parked in parking.live_and_parked(disk, source):
        for entry, kind in folders.children(root).items():
            name, path = parking.original(entry) if parked else entry, join(root, entry)
            if kind is Kind.FOLDER or not name.endswith(SUFFIX) or only not in ("", name):
                continue
            file = parking.follow(disk, path) if parked else disk.resolve(path)
            try:
                fields = disk.own_reading(file, _META)
                name, read, cause = fields.name, (_of_plugin(fields) if prefix else fields)._replace(name=""), ""
            except UnreadableError as error:
                name, read, cause = os.path.splitext(name)[0], None, str(error)
            found.append(Found(prefix + name, source, path, file, entry, parked, True, read, cause, is_workflow=True))
    return found


def _of_plugin(fields: Fields) -> Fields:
    """Raises `UnreadableError`. The text of any other workflow is sent just as it is written."""
    if clean(fields.name) != fields.name:
        raise UnreadableError("The name in its meta has an angle bracket or an invisible character.")
    return fields._replace(description=clean(fields.description), when_to_use=clean(fields.when_to_use))


def last_wins(workflows: Iterable[Found]) -> list[Found]:
    """A later one takes its namesake's place in the order."""
    by_name: dict[tuple[str, bool], list[Found]] = {}
    for workflow in workflows:
        by_name.setdefault((workflow.name, workflow.fields is None), []).append(workflow)
    return [workflow for namesakes in by_name.values() for workflow in reversed(namesakes)]
