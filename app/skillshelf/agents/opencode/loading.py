"""Puts the client's rules together for one state of the disk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from skillshelf.agents.opencode.places import AGENT_ID, skill_roots
from skillshelf.agents.opencode.reading import SKILL
from skillshelf.agents.opencode.settings import Settings, read_settings
from skillshelf.disk.scan import FixedSetup, Reach, Scanner, shadowed
from skillshelf.formats.collation import collated
from skillshelf.formats.xml_catalog import BuiltIns, escaped, length, unlimited_catalog, xml_entry
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Entry
from skillshelf.model.disk import Disk
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State
from skillshelf.model.wording import count

BUILT_INS = BuiltIns.beside(__file__)
_VARIES = "Where several paths lead to one name, the one that OpenCode lists changes from run to run."
_DOWNLOADS = (
    "For skills.urls this counts all that OpenCode has downloaded so far. At each start it asks the servers again, "
    "and lists only what they offer then."
)


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    scanner = Scanner(AGENT_ID, disk, [])
    settings = read_settings(disk, workspace, scanner.problems)
    by_name: dict[str, list[Placement]] = defaultdict(list)
    others: list[Placement] = []
    for placement in _discovered(scanner, workspace, settings):
        if placement.state in ENABLED and (rule := settings.denial(placement.name)):
            whom = f" to the agent {rule.agent}, which OpenCode starts with" if rule.agent else ""
            reason = f"The permission rule “{rule.pattern}” in {workspace.shorten(rule.file)} denies it{whom}."
            placement = placement.becomes(State.OFF, reason)
        (by_name[placement.name] if placement.state in ENABLED else others).append(placement)
    groups = [list(_settled(by_name[name], workspace)) for name in collated(by_name, str)]
    entries = [entry for group in groups if (entry := _entry(group))]
    return FixedSetup(
        placements=(*(placement for group in groups for placement in group), *others),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=tuple(_notes(entries, settings)),
        only_catalog=unlimited_catalog(entries, _VARIES),
        scanner=scanner,
        out_of_reach="OpenCode skips dot folders under its own roots.",
    )


def _discovered(scanner: Scanner, workspace: Workspace, settings: Settings) -> Iterator[Placement]:
    for root in skill_roots(scanner.disk, workspace, settings.paths, settings.has_urls):
        for skill in scanner.skills(root.source, SKILL, Reach(dot_folders=root.dot_folders)):
            yield skill.becomes(State.OFF, root.off) if root.off and skill.state in ENABLED else skill
    yield from BUILT_INS.placements(AGENT_ID)


def _settled(namesakes: Sequence[Placement], workspace: Workspace) -> Iterator[Placement]:
    """Files load side by side and the last to finish is kept, so different files of one name have no winner."""
    files: dict[str, Placement] = {}
    for placement in namesakes:
        if placement.path:
            files.setdefault(placement.file, placement)
    contested = len(files) > 1 and any(placement.state is State.DESCRIBED for placement in files.values())
    for placement in namesakes:
        first = files.get(placement.file) or next(iter(files.values()), placement)
        if first is not placement:
            yield shadowed(placement, first, workspace)
        elif contested:
            rival = workspace.shorten(next(p.path for p in files.values() if p is not placement))
            more = f" and {count(len(files) - 2, 'other file')}" if len(files) > 2 else ""
            reason = f"Its name conflicts with {rival}{more}. OpenCode keeps one, and not always the same one."
            yield placement.becomes(State.LOADED, reason)
        else:
            yield placement


def _entry(group: Sequence[Placement]) -> Entry | None:
    if rivals := [placement for placement in group if placement.state is State.LOADED]:
        return _contested_entry(rivals)
    if (placement := group[0]).state is not State.DESCRIBED:
        return None
    if placement.source.kind is SourceKind.BUILT_IN:
        return BUILT_INS.entry(placement, escaped("<built-in>"), indent="  ")
    return xml_entry(placement, placement.description, escaped(placement.path), indent="  ")


def _contested_entry(rivals: Sequence[Placement]) -> Entry:
    """It shows only what the rivals agree on, and costs as much as the largest."""
    largest = max(rivals, key=lambda rival: length(rival.description + rival.path))
    descriptions = {rival.description for rival in rivals}
    shown = largest.description if len(descriptions) == 1 else f"[one of {len(descriptions)} descriptions]"
    line = xml_entry(largest, shown, f"[one of {len(rivals)} files]", indent="  ").line
    return xml_entry(largest, largest.description, escaped(largest.path), indent="  ")._replace(line=line)


def _notes(entries: Sequence[Entry], settings: Settings) -> Iterator[str]:
    if names := [entry.placement.name for entry in entries if entry.contested]:
        listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
        yield (
            f"Different files conflict over {count(len(names), 'name')}: {listed}. "
            "OpenCode keeps one file of each name, and not always the same one. The cost counts the largest."
        )
    if settings.has_urls:
        yield _DOWNLOADS
