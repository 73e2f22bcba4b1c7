"""Puts the client's rules together for one state of the disk."""

from collections.abc import Iterator, Sequence

from skillshelf.agents.gemini.places import AGENT_ID, extension_sources, skill_sources
from skillshelf.agents.gemini.reading import SKILL
from skillshelf.agents.gemini.settings import Settings, read_settings
from skillshelf.disk.scan import FixedSetup, Reach, Scanner, shadowed
from skillshelf.formats.xml_catalog import BuiltIns, unlimited_catalog, xml_entry
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Entry
from skillshelf.model.disk import Disk
from skillshelf.model.placement import Placement, SourceKind, State

BUILT_INS = BuiltIns.beside(__file__)
_REACH = Reach(depth=1, skipped=frozenset({"node_modules"}))
_INDENT = "  "
_ORDER = "Gemini CLI does not sort the skills of one folder, so their order may differ from this preview."
_UNASKED = "Gemini CLI will ask whether you trust this project. Its skills are counted as if you do."


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    """Returns what the client would find if it started in the workspace."""
    scanner = Scanner(AGENT_ID, disk, problems=[])
    settings = read_settings(disk, workspace, scanner.problems)
    found = [_with_settings_applied(placement, settings) for placement in _discovered(scanner, workspace)]
    listed, unlisted = _listed_and_unlisted(found, workspace)
    entries = [_entry(placement) for placement in listed]
    return FixedSetup(
        placements=tuple(listed + unlisted),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=tuple(_notes(listed, settings)),
        only_catalog=unlimited_catalog(entries, caveat=_ORDER),
        scanner=scanner,
        out_of_reach="Gemini CLI reads only skills/NAME/SKILL.md, and skips dot folders.",
    )


def _discovered(scanner: Scanner, workspace: Workspace) -> Iterator[Placement]:
    """Yields every skill that the client finds, with the lowest precedence first."""
    reach = _REACH._replace(any_case=workspace.ignores_case)
    yield from BUILT_INS.placements(AGENT_ID)
    for source, is_on in extension_sources(scanner, workspace):
        for skill in scanner.skills(source, SKILL, reach):
            if is_on:
                yield skill
            else:
                yield skill.becomes(State.NOT_LOADED, "Its extension is switched off here.")
    for source in skill_sources(workspace):
        yield from scanner.skills(source, SKILL, reach)


def _with_settings_applied(placement: Placement, settings: Settings) -> Placement:
    if placement.state is not State.DESCRIBED:
        return placement
    if settings.trusted is False and placement.source.kind is SourceKind.PROJECT:
        return placement.becomes(State.NOT_LOADED, "Gemini CLI does not trust this project.")
    if settings.all_off:
        return placement.becomes(State.OFF, settings.all_off)
    if reason := settings.disabled.get(placement.name.lower()):
        return placement.becomes(State.OFF, reason)
    return placement


def _listed_and_unlisted(found: Sequence[Placement], workspace: Workspace) -> tuple[list[Placement], list[Placement]]:
    """Returns the skills in the catalog, and the rest. A later skill replaces its namesake, in that one's place."""
    winners = {placement.name: placement for placement in found if placement.state is State.DESCRIBED}
    unlisted = []
    for placement in found:
        if placement.state is not State.DESCRIBED:
            unlisted.append(placement)
        elif placement is not winners[placement.name]:
            unlisted.append(shadowed(placement, winners[placement.name], workspace))
    return list(winners.values()), unlisted


def _notes(listed: Sequence[Placement], settings: Settings) -> Iterator[str]:
    will_ask_for_trust = settings.trusted is None
    if will_ask_for_trust and any(placement.source.kind is SourceKind.PROJECT for placement in listed):
        yield _UNASKED


def _entry(placement: Placement) -> Entry:
    if placement.source.kind is SourceKind.BUILT_IN:
        location = f"[the client's folder]/builtin/{placement.name}/SKILL.md"
        return BUILT_INS.entry(placement, location, _INDENT)
    return xml_entry(placement, placement.description, placement.path, _INDENT)
