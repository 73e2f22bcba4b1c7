"""Finds the links that git wrote as text files, as it does with `core.symlinks` off, its default on Windows."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillshelf.analysis.findings.texts import quoted
from skillshelf.disk.git import repository_folders
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory

_LONGEST_TARGET = 1024  # bytes


class LinkFile(NamedTuple):
    """Describes a text file that stands where a link to a folder should be."""

    path: str
    text: str
    folder: str  # the real folder that the link would lead to


class _Target(NamedTuple):
    text: str


def link_target(content: bytes) -> str:
    """Returns the path that is a file's whole content, or else "". Git writes it with no line end."""
    if len(content) > _LONGEST_TARGET:
        return ""
    text = content.decode("utf-8", "replace")
    is_prose = " " in text and not text.startswith(("../", "./"))
    if is_prose or not text.isprintable() or "://" in text or text.startswith("@"):
        return ""
    return text


_TARGET = Reader("link target", _Target, lambda content: _Target(link_target(content)), limit=_LONGEST_TARGET)


def stands_for_link(target: str) -> str:
    """Returns the sentence that explains such a file."""
    return f"It holds only the path {quoted(target)}, which is how git writes a link while core.symlinks is false."


def link_files_of(inventory: Inventory, agent: str) -> list[LinkFile]:
    """Returns those in the folders where the agent looks for skills."""
    return inventory.cached((LinkFile, agent), lambda: link_files_in(inventory.disk, _roots(inventory, agent)))


def _roots(inventory: Inventory, agent: str) -> Iterator[str]:
    if personal := inventory.agents[agent].checks.personal_folder(inventory.workspace):
        yield personal
    for folder in repository_folders(inventory.disk, inventory.workspace.project):
        yield from project_roots(inventory, agent, folder)
    for plugin in inventory.switches(agent).plugins.values():
        if plugin.on:
            yield join(plugin.folder, "skills")


def project_roots(inventory: Inventory, agent: str, folder: str) -> list[str]:
    """Returns the agent's folders of skills and commands in one folder of a project."""
    return [os.path.join(folder, *root.split("/")) for root in inventory.switches(agent).project_roots]


def link_files_in(disk: Disk, roots: Iterable[str]) -> list[LinkFile]:
    """Returns those that stand for one of these roots, for the folder above it, or for a folder in it."""
    found = []
    for root in dict.fromkeys(roots):
        for path in _candidates(disk, root):
            if link_file := _link_file(disk, path):
                found.append(link_file)
    return list(dict.fromkeys(found))


def _candidates(disk: Disk, root: str) -> list[str]:
    if disk.kind(root) is not Kind.FOLDER:
        return [path for path in (root, os.path.dirname(root)) if disk.kind(path) is Kind.FILE]
    children = children_or_problem(disk, root, [])
    return [join(root, name) for name, kind in children.items() if kind is Kind.FILE and not name.endswith(".md")]


def _link_file(disk: Disk, path: str) -> LinkFile | None:
    try:
        text = disk.read(path, _TARGET).text
    except UnreadableError:
        return None
    if not text:
        return None
    folder = disk.resolve(os.path.join(os.path.dirname(path), *text.split("/")))
    if disk.kind(folder) is not Kind.FOLDER:
        return None
    return LinkFile(path, text, folder)
