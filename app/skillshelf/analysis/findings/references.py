"""Checks the files that a skill's text points the model to."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from skillshelf.model.checks import Fault
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Kind, Reader, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.wording import some

_KEPT = 200  # links, and mentions, of one file
_NAMED = 3  # in one finding

# Every repeat is bounded, so that no text makes a search quadratic.
_FENCE = re.compile(r"\n[ \t>]{0,20}(`{3,20}|~{3,20})(.*)")
_CODE_SPAN = re.compile(r"`([^`\n]{1,300})`")
_LINK = re.compile(r"\]\(<?([\w./%-]{1,200}\.[A-Za-z]\w{0,5})(?:#[^)\s]{0,100})?>?[) ]")
_REFERENCE_FILE = re.compile(r"(?:\./)?references?/[\w./-]+\.\w+")
_OPENS_REFERENCE = re.compile(r"`(?:\./)?references?/")
_MARKDOWN_NAME = re.compile(r"dm\.[\w-]{1,100}")  # for reversed text, where the fixed part leads
_WEB_ADDRESS = re.compile(r"(?:www\.|[\w-]+\.(?:com|org|net|io|dev|ai)(?:/|$))")


class References(NamedTuple):
    """Holds the files that one text refers to."""

    links: list[str]  # relative paths that must exist
    mentions: list[str]  # the names of all Markdown files that it speaks of, in any way


def find_references(body: str) -> References:
    """Returns the relative links in a Markdown text and, if it has any, the Markdown files that it mentions."""
    links = [link for link in dict.fromkeys(_links(body)) if _is_relative(link)]
    if not links:
        return References(links=[], mentions=[])
    return References(links=links[:_KEPT], mentions=_markdown_names(body)[:_KEPT])


def _links(body: str) -> Iterator[str]:
    """Yields the targets of Markdown links, and the code spans that are paths into a folder of references."""
    may_have_any = _LINK.search(body) or _OPENS_REFERENCE.search(body)  # quicker than telling prose from code
    if not may_have_any:
        return

    for prose in _outside_fences(body):
        parts = _CODE_SPAN.split(prose)  # plain text and code spans by turns
        plain_text = "".join(parts[::2])
        code_spans = parts[1::2]
        for target in _LINK.findall(plain_text):
            yield unquote(target)
        for span in code_spans:
            if _REFERENCE_FILE.fullmatch(span):
                yield span


def _is_relative(link: str) -> bool:
    return not link.startswith("/") and not _WEB_ADDRESS.match(link)


def _markdown_names(body: str) -> list[str]:
    """Returns each name that ends in .md, the last one first. A search is quicker backwards, from that ending."""
    reversed_names = _MARKDOWN_NAME.findall(body[::-1])
    return [name[::-1] for name in dict.fromkeys(reversed_names)]


def _outside_fences(body: str) -> Iterator[str]:
    """Yields the stretches of text between code blocks, as a path in a code block is only an example."""
    text = "\n" + body  # so that a fence on the first line is found too
    prose_start = 0
    open_fence = ""
    for fence in _FENCE.finditer(text):
        marks, rest_of_line = fence.groups()
        if not open_fence:
            yield text[prose_start : fence.start()]
            open_fence = marks
        elif marks.startswith(open_fence) and not rest_of_line.strip():
            prose_start = fence.end()
            open_fence = ""
    if not open_fence:
        yield text[prose_start:]


def _read_references(content: bytes) -> References:
    return find_references(content.decode(errors="replace"))


_REFERENCES = Reader("references", References, _read_references, limit=SKILL_FILE_LIMIT)


def reference_faults(disk: Disk, folder: str, references: References) -> Iterator[tuple[Fault, str]]:
    """Yields a fault for the skill's links that lead nowhere, and one for those that lead on to further files."""
    missing = []
    chains = []
    for link in references.links:
        path = os.path.normpath(os.path.join(folder, link))
        if not is_within(path, folder):
            continue  # what lies outside the folder depends on where the skill is installed
        if _is_missing(disk, folder, path):
            missing.append(link)
        elif link.endswith(".md"):
            onward = _onward_link(disk, folder, path, references.mentions)
            if onward:
                chains.append(f"{link} → {onward}")

    if missing:
        yield Fault.MISSING_REFERENCE, f"Not in its folder: {some(missing, _NAMED, longest=None)}."
    if chains:
        yield Fault.CHAINED_REFERENCE, f"Two steps away: {some(chains, _NAMED, longest=None)}."


def _is_missing(disk: Disk, folder: str, path: str) -> bool:
    # The folder's listing often tells. Each path that is looked up by name is looked up again before every change.
    first_name, _, _ = path.removeprefix(join(folder, "")).partition(os.sep)
    if path != folder and disk.own_kind(join(folder, first_name)) is Kind.MISSING:
        return True
    return disk.kind(path) in (Kind.MISSING, Kind.LINK)  # only a loop of links is still a link when followed


def _onward_link(disk: Disk, folder: str, reference_file: str, mentioned: Sequence[str]) -> str:
    """Returns a reference file's link to one of the skill's Markdown files that SKILL.md never mentions, or ""."""
    try:
        links = disk.read(reference_file, _REFERENCES).links
    except UnreadableError:
        return ""

    for link in links:
        target = os.path.normpath(os.path.join(os.path.dirname(reference_file), link))
        name = os.path.basename(target)
        if not name.endswith(".md") or name == "SKILL.md":
            continue
        if name.endswith(tuple(mentioned)):
            continue
        if is_within(target, folder) and disk.kind(target) is Kind.FILE:
            return link
    return ""
