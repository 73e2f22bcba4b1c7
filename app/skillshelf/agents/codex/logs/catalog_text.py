"""Takes apart the text of a catalog that a log holds."""

import os
import re
from typing import NamedTuple

from skillshelf.agents.codex.fitting import SkillLine, usual_path
from skillshelf.agents.codex.layouts import LIST_HEADING, TABLE_HEADING, TITLE
from skillshelf.model.disk import join
from skillshelf.model.logs import SentEntry

_ALIAS = re.compile(r"^- `(r\d+)` = `(.*)`$", re.MULTILINE)
_COMPRESSED_LINE = re.compile(r"- (?P<name>(?:(?!: ).)+?) \[(?P<alias>r\d+)\](?:: (?P<text>.*))?")
_LOCATOR_START = re.compile(r" \((?P<kind>[a-z ]{1,40}): ")


class CatalogText(NamedTuple):
    """Holds a catalog's entries, and the text before and after their list."""

    head: str
    entries: list[SentEntry]
    tail: str


def parse_catalog(body: str) -> CatalogText | None:
    """Returns the parts of a catalog, or None if the text holds no list of skills."""
    head, list_heading, rest = body.partition(f"{LIST_HEADING}\n")
    if not list_heading:
        return None
    listed, next_heading, after = rest.partition("\n### ")
    roots = alias_roots(head)
    entries = []
    for line in listed.split("\n"):
        if parts := parse_line(line):
            entries.append(SentEntry(name=parts.name, line=line, text=parts.text, file=_file_of(parts, roots)))
    return CatalogText(head, entries, tail=next_heading + after)


def parse_intro(head: str) -> tuple[str, bool]:
    """Returns the introduction in a catalog's head, and whether a table of aliases follows it."""
    _, _, after_title = head.partition(TITLE)
    intro, table_heading, _ = after_title.partition(TABLE_HEADING)
    return intro.removesuffix("\n"), bool(table_heading)


def alias_roots(head: str) -> dict[str, str]:
    """Returns the folder that each alias stands for, in the order of the table."""
    return dict(_ALIAS.findall(head))


def parse_line(line: str) -> SkillLine | None:
    """Returns the parts of `- NAME: TEXT (KIND: PATH)` or of `- NAME [ALIAS]: TEXT`, and None for any other line."""
    if compressed := _COMPRESSED_LINE.fullmatch(line):
        path = usual_path(compressed["alias"], compressed["name"])
        return SkillLine(name=compressed["name"], text=compressed["text"] or "", path=path)

    locators = list(_LOCATOR_START.finditer(line))
    if not locators or not line.startswith("- ") or not line.endswith(")"):
        return None
    locator = locators[-1]  # an earlier match is part of the description
    name, _, text = line[len("- ") : locator.start()].partition(": ")
    if not text:
        name = name.removesuffix(":")
    path = line[locator.end() :].removesuffix(")")
    return SkillLine(name=name, text=text, path=path, kind=locator["kind"])


def _file_of(line: SkillLine, roots: dict[str, str]) -> str:
    """Returns a line's path with its alias spelt out, or nothing for an entry that is no file."""
    if line.kind != "file":
        return ""
    alias, _, route = line.path.partition("/")
    if alias in roots:
        return os.path.normpath(join(roots[alias], route))
    return os.path.normpath(line.path)
