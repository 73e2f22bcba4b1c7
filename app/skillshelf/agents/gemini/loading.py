"""Puts the client's rules together for one state of the disk."""

from collections.abc import Iterator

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
_ORDER = "Gemini CLI does not sort the skills of one folder, so their order may differ from this preview."
_UNASKED = "Gemini CLI will ask whether you trust this project. Its skills are counted as if you do."


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    scanner = Scanner(AGENT_ID, disk, [])
    settings = read_settings(disk, workspace, scanner.problems)
    found = [_switched(placement, settings) for placement in _discovered(scanner, workspace)]
    # A later skill replaces its namesake, and takes that one's place in the order.
    winners = {placement.name: placement for placement in found if placement.state is State.DESCRIBED}
    others = [
        shadowed(p, winners[p.name], workspace) if p.state is State.DESCRIBED else p
        for p in found
        if winners.get(p.name) is not p
    ]
    unasked = settings.trusted is None and any(p.source.kind is SourceKind.PROJECT for p in winners.values())
    return FixedSetup(
        placements=(*winners.values(), *others),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=(_UNASKED,) if unasked else (),
        only_catalog=unlimited_catalog(map(_entry, winners.values()), _ORDER),
        scanner=scanner,
        out_of_reach="Gemini CLI reads only skills/NAME/SKILL.md, and skips dot folders.",
    )


def _discovered(scanner: Scanner, workspace: Workspace) -> Iterator[Placement]:
    reach = _REACH._replace(any_case=workspace.ignores_case)
    yield from BUILT_INS.placements(AGENT_ID)
    for source, is_on in extension_sources(scanner, workspace):
        for skill in scanner.skills(source, SKILL, reach):
            yield skill if is_on else skill.becomes(State.NOT_LOADED, "Its extension is switched off here.")
    for source in skill_sources(workspace):
        yield from scanner.skills(source, SKILL, reach)


def _switched(placement: Placement, settings: Settings) -> Placement:
    if placement.state is not State.DESCRIBED:
        return placement
    if settings.trusted is False and placement.source.kind is SourceKind.PROJECT:
        return placement.becomes(State.NOT_LOADED, "Gemini CLI does not trust this project.")
    reason = settings.all_off or settings.disabled.get(placement.name.lower())
    return placement.becomes(State.OFF, reason) if reason else placement


def _entry(placement: Placement) -> Entry:
    if placement.source.kind is SourceKind.BUILT_IN:
        return BUILT_INS.entry(placement, f"[the client's folder]/builtin/{placement.name}/SKILL.md", indent="  ")
    return xml_entry(placement, placement.description, placement.path, indent="  ")
