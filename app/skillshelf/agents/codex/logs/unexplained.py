"""Entries that a log shows and the rules do not account for. They take room in the project where they were seen."""

import os
from collections.abc import Iterator, Sequence

from skillshelf.agents.codex.discovery import Root
from skillshelf.agents.codex.layouts import Listed
from skillshelf.agents.codex.logs.observations import UnexplainedSkill
from skillshelf.agents.codex.logs.rollouts import alias_roots, split_line
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.logs import UNEXPLAINED, ChangedSince, SentCatalog
from skillshelf.model.placement import Placement


def find_unexplained(
    sent: SentCatalog, known: Sequence[Placement], earlier: Sequence[UnexplainedSkill], changed: ChangedSince
) -> Iterator[UnexplainedSkill]:
    """A new one counts only if the way to it is as it was, since a change may be why it does not load now."""
    explained, texts = _names_and_files(known), {skill.file: skill.text for skill in earlier}
    roots = {alias: os.path.normpath(root) for alias, root in alias_roots(sent.head).items()}
    order = list(roots.values())
    for place, (name, line, text, file) in enumerate(sent.entries):
        if not file or explained & {name, file} or not (parts := split_line(line)):
            continue
        root, route = _root_and_route(parts[3], roots)
        if file in texts or not (changed(root) or changed(join(root, route))):
            fuller = texts[file] if file in texts and texts[file].startswith(text) else text
            later = order[order.index(root) + 1 :] if root in order else []
            yield UnexplainedSkill(
                name, fuller, file, root, route, sent.entries[place - 1].name if place else "", later
            )


def _root_and_route(path: str, roots: dict[str, str]) -> tuple[str, str]:
    """A whole path does not show its root, which is usually the folder above the skill's."""
    alias, _, route = path.partition("/")
    if alias in roots:
        return roots[alias], os.path.normpath(route)
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.dirname(folder), os.path.join(os.path.basename(folder), name)


def with_unexplained(disk: Disk, placed: Sequence[Listed], skills: Sequence[UnexplainedSkill]) -> list[Listed]:
    """Each goes where its root was in the search, until it is gone or the rules find it."""
    found, explained = list(placed), _names_and_files([skill.placement for skill in placed] if skills else ())
    for skill in skills:
        if not explained & {skill.name, skill.file} and disk.kind(join(skill.root, skill.route)) is Kind.FILE:
            place = next((n for n, other in enumerate(found) if other.root.real in skill.later_roots), len(found))
            root = Root(UNEXPLAINED, skill.root)
            found.insert(place, Listed(skill.placement(), root, skill.route, after=skill.after))
    return found


def _names_and_files(placements: Sequence[Placement]) -> set[str]:
    return {word for placement in placements for word in (placement.name, placement.file)}
