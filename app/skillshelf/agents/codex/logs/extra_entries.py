"""Finds the entries of a sent catalog that the disk does not account for: the account's, and the unexplained ones."""

import os
from collections.abc import Iterator, Sequence

from skillshelf.agents.codex.logs.catalog_text import alias_roots, parse_line
from skillshelf.agents.codex.observations import AccountSkill, UnexplainedSkill
from skillshelf.agents.codex.unexplained import names_and_files
from skillshelf.model.disk import join
from skillshelf.model.logs import ChangedSince, SentCatalog
from skillshelf.model.placement import Placement


def find_account_skills(sent: SentCatalog, earlier: Sequence[AccountSkill]) -> Iterator[AccountSkill]:
    """Yields the entries that have no file. A skill that was deleted since had one, and so is not taken for one."""
    earlier_texts = {skill.locator: skill.text for skill in earlier}
    for entry in sent.entries:
        if entry.file:
            continue
        if line := parse_line(entry.line):
            text = _fuller(line.text, earlier_texts.get(line.path, ""))
            yield AccountSkill(name=line.name, text=text, kind=line.kind, locator=line.path)


def find_unexplained(
    sent: SentCatalog, known: Sequence[Placement], earlier: Sequence[UnexplainedSkill], changed: ChangedSince
) -> Iterator[UnexplainedSkill]:
    """Yields the entries that have a file and match none of the known placements.

    A new one counts only if its root and file are as they were, since a change may be why no rule finds it.
    """
    explained = names_and_files(known)
    earlier_texts = {skill.file: skill.text for skill in earlier}
    roots = {alias: os.path.normpath(root) for alias, root in alias_roots(sent.head).items()}
    for index, entry in enumerate(sent.entries):
        if not entry.file or entry.name in explained or entry.file in explained:
            continue
        line = parse_line(entry.line)
        if line is None:
            continue
        root, route = _root_and_route(line.path, roots)
        is_new = entry.file not in earlier_texts
        if is_new and (changed(root) or changed(join(root, route))):
            continue
        yield UnexplainedSkill(
            name=entry.name,
            text=_fuller(entry.text, earlier_texts.get(entry.file, "")),
            file=entry.file,
            root=root,
            route=route,
            after=sent.entries[index - 1].name if index else "",
            later_roots=_roots_after(root, list(roots.values())),
        )


def _fuller(text: str, earlier_text: str) -> str:
    """Returns the earlier text if this one is only a cut of it, and else this one."""
    return earlier_text if earlier_text.startswith(text) else text


def _root_and_route(path: str, roots: dict[str, str]) -> tuple[str, str]:
    """Splits a line's path at its root. A path with no alias is taken to be ROOT/SKILL/SKILL.md."""
    alias, _, route = path.partition("/")
    if alias in roots:
        return roots[alias], os.path.normpath(route)
    folder, file_name = os.path.split(os.path.normpath(path))
    root, folder_name = os.path.split(folder)
    return root, os.path.join(folder_name, file_name)


def _roots_after(root: str, roots: list[str]) -> list[str]:
    if root not in roots:
        return []
    return roots[roots.index(root) + 1 :]
