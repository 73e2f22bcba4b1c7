"""The files that a skill's text points the model to."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from skillshelf.model.checks import Fault
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Kind, Reader, is_within
from skillshelf.model.errors import UnreadableError

_KEPT = 200
_NAMED = 3
# Every repeat is bounded, so that no text makes a search quadratic.
_FENCE = re.compile(r"\n[ \t>]{0,20}(`{3,20}|~{3,20})(.*)")
_CODE_SPAN = re.compile(r"`([^`\n]{1,300})`")
_LINK = re.compile(r"\]\(<?([\w./%-]{1,200}\.[A-Za-z]\w{0,5})(?:#[^)\s]{0,100})?>?[) ]")
_REFERENCE_FILE = re.compile(r"(?:\./)?references?/[\w./-]+\.\w+")
_MARKDOWN_NAME = re.compile(r"dm\.[\w-]{1,100}")  # for reversed text, where the fixed part leads
_WEB_ADDRESS = re.compile(r"(?:www\.|[\w-]+\.(?:com|org|net|io|dev|ai)(?:/|$))")


class References(NamedTuple):
    links: list[str]  # relative paths that must exist
    mentions: list[str]  # the names of all Markdown files that it speaks of, in any way


def find_references(body: str) -> References:
    links: list[str] = []
    for prose in _outside_fences(body) if "](" in body or "reference" in body else ():
        parts = _CODE_SPAN.split(prose)
        links += map(unquote, _LINK.findall("".join(parts[::2])))
        links += filter(_REFERENCE_FILE.fullmatch, parts[1::2])
    relative = [link for link in dict.fromkeys(links) if not link.startswith("/") and not _WEB_ADDRESS.match(link)]
    mentions = dict.fromkeys(name[::-1] for name in _MARKDOWN_NAME.findall(body[::-1])) if relative else {}
    return References(relative[:_KEPT], list(mentions)[:_KEPT])


def _outside_fences(body: str) -> Iterator[str]:
    """A path in a code block is an example."""
    text, start, opening = "\n" + body, 0, ""
    for fence in _FENCE.finditer(text):
        if not opening:
            yield text[start : fence.start()]
            opening = fence[1]
        elif fence[1].startswith(opening) and not fence[2].strip():
            start, opening = fence.end(), ""
    if not opening:
        yield text[start:]


_REFERENCES = Reader(
    "references", References, lambda content: find_references(content.decode(errors="replace")), SKILL_FILE_LIMIT
)


def reference_faults(disk: Disk, folder: str, references: References) -> Iterator[tuple[Fault, str]]:
    missing, chains = [], []
    for link in references.links:
        path = os.path.normpath(os.path.join(folder, link))
        if not is_within(path, folder):
            continue  # what lies outside the folder depends on where the skill is installed
        if disk.kind(path) in (Kind.MISSING, Kind.LINK):
            missing.append(link)
        elif link.endswith(".md") and (further := _further(disk, folder, path, references)):
            chains.append(f"{link} → {further}")
    for fault, lead, found in (
        (Fault.MISSING_REFERENCE, "Not in its folder", missing),
        (Fault.CHAINED_REFERENCE, "Two steps away", chains),
    ):
        if found:
            more = f" and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
            yield fault, f"{lead}: {', '.join(found[:_NAMED])}{more}."


def _further(disk: Disk, folder: str, path: str, first: References) -> str:
    """A Markdown file of the skill that only this reference file leads to."""
    try:
        links = disk.read(path, _REFERENCES).links
    except UnreadableError:
        return ""
    for link in links:
        target = os.path.normpath(os.path.join(os.path.dirname(path), link))
        name = os.path.basename(target)
        is_new = name.endswith(".md") and name != "SKILL.md" and not any(map(name.endswith, first.mentions))
        if is_new and is_within(target, folder) and disk.kind(target) is Kind.FILE:
            return link
    return ""
