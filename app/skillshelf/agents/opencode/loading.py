"""Puts the client's rules together for one state of the disk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillshelf.agents.opencode.places import AGENT_ID, skill_roots
from skillshelf.agents.opencode.reading import SKILL
from skillshelf.agents.opencode.settings import Settings, read_settings
from skillshelf.disk.scan import FixedSetup, Reach, Scanner, shadowed
from skillshelf.formats.collation import collated
from skillshelf.formats.xml_catalog import BuiltIns, escaped, length, unlimited_catalog, xml_entry
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Entry
from skillshelf.model.disk import Disk, join
from skillshelf.model.placement import ENABLED, Placement, Source, SourceKind, State
from skillshelf.model.wording import count, some

BUILT_INS = BuiltIns.beside(__file__)
_INDENT = "  "
_NAMES_SHOWN = 5
_VARIES = "Where several paths lead to one name, the one that OpenCode lists changes from run to run."
_DOWNLOADS = (
    "For skills.urls this counts all that OpenCode has downloaded so far. At each start it asks the servers again, "
    "and lists only what they offer then."
)


@dataclass(frozen=True, kw_only=True)
class OpenCodeSetup(FixedSetup):
    """Adds what keeps the client from starting. The placements are those that it has once it does."""

    why_not_starting: str
    has_plugins: bool


def load(disk: Disk, workspace: Workspace) -> OpenCodeSetup:
    """Returns what the client would find if it started in the workspace."""
    scanner = Scanner(AGENT_ID, disk, problems=[])
    settings = read_settings(disk, workspace, scanner.problems)

    enabled_by_name: dict[str, list[Placement]] = defaultdict(list)
    not_enabled = []
    for placement in _discovered(scanner, workspace, settings):
        placement = _off_if_denied(placement, settings, workspace)
        if placement.state in ENABLED:
            enabled_by_name[placement.name].append(placement)
        else:
            not_enabled.append(placement)

    enabled = []
    entries = []
    for name in collated(enabled_by_name, name=str):
        namesakes = list(_settled(enabled_by_name[name], workspace))
        enabled += namesakes
        if entry := _entry(namesakes):
            entries.append(entry)

    placements = enabled + not_enabled
    placements += _shipped_by_plugins(scanner, workspace, settings, known={found.file for found in placements})
    why_not_starting = _why_not_starting(settings, workspace)
    return OpenCodeSetup(
        why_not_starting=why_not_starting,
        has_plugins=bool(settings.plugins),
        placements=tuple(placements),
        problems=tuple(dict.fromkeys(scanner.problems)),
        notes=tuple(_notes(entries, settings, why_not_starting)),
        only_catalog=unlimited_catalog(entries, caveat=_VARIES),
        scanner=scanner,
        out_of_reach="OpenCode skips dot folders under its own roots.",
    )


def _discovered(scanner: Scanner, workspace: Workspace, settings: Settings) -> Iterator[Placement]:
    """Yields the skills of every root, and then the built-ins."""
    for root in skill_roots(scanner.disk, workspace, settings.paths, settings.has_urls):
        for skill in scanner.skills(root.source, SKILL, Reach(dot_folders=root.dot_folders)):
            if root.why_off and skill.state in ENABLED:
                yield skill.becomes(State.OFF, root.why_off)
            else:
                yield skill
    yield from BUILT_INS.placements(AGENT_ID)


def _shipped_by_plugins(
    scanner: Scanner, workspace: Workspace, settings: Settings, known: set[str]
) -> Iterator[Placement]:
    """Yields the skills in each plugin's package, less the `known` files. Only running it would tell if they load."""
    for plugin in settings.plugins:
        if not plugin.folder:
            continue
        source = Source(SourceKind.PLUGIN_IN_PLACE, f"Plugin {plugin.name}", join(plugin.folder, "skills"))
        reason = f"The plugin {plugin.name} ships it, and may add it as OpenCode starts. skillshelf runs no plugin."
        for skill in scanner.skills(source, SKILL, Reach()):
            if skill.file in known:
                continue
            if skill.state is State.DESCRIBED:
                skill = skill.becomes(State.LOADED, reason)
            yield _off_if_denied(skill, settings, workspace)


def _why_not_starting(settings: Settings, workspace: Workspace) -> str:
    if not settings.refused:
        return ""
    layer = settings.refused[0]
    return f"OpenCode does not start here, as it refuses {workspace.shorten(layer.file)}: {layer.fault}"


def _off_if_denied(placement: Placement, settings: Settings, workspace: Workspace) -> Placement:
    if placement.state not in ENABLED:
        return placement
    rule = settings.denial(placement.name)
    if rule is None:
        return placement
    reason = f"The permission rule “{rule.pattern}” in {workspace.shorten(rule.file)} denies it"
    if rule.agent:
        reason += f" to the agent {rule.agent}, which OpenCode starts with"
    return placement.becomes(State.OFF, f"{reason}.")


def _settled(namesakes: Sequence[Placement], workspace: Workspace) -> Iterator[Placement]:
    """Yields the placements of one name, each with the state that the others leave it.

    A file shadows the built-in, and the first way to a file shadows its other ways. Different files have no winner:
    they load side by side and the last to finish is kept. So they become `LOADED`, which predicts nothing.
    """
    first_ways: dict[str, Placement] = {}  # by real path
    for placement in namesakes:
        if placement.path:
            first_ways.setdefault(placement.file, placement)
    files = list(first_ways.values())
    contested = len(files) > 1 and any(placement.state is State.DESCRIBED for placement in files)

    for placement in namesakes:
        if not files:
            yield placement
            continue
        winner = first_ways.get(placement.file, files[0])
        if winner is not placement:
            yield shadowed(placement, winner, workspace)
        elif contested:
            yield placement.becomes(State.LOADED, _conflict(placement, files, workspace))
        else:
            yield placement


def _conflict(placement: Placement, files: Sequence[Placement], workspace: Workspace) -> str:
    """Returns the sentences on a file's conflict with the other files of its name."""
    first_rival = next(other for other in files if other is not placement)
    rivals = workspace.shorten(first_rival.path)
    further_rivals = len(files) - 2
    if further_rivals:
        rivals += f" and {count(further_rivals, 'other file')}"
    return f"Its name conflicts with {rivals}. OpenCode keeps one, and not always the same one."


def _entry(namesakes: Sequence[Placement]) -> Entry | None:
    """Returns the catalog's entry for one name, or None if the name is not listed."""
    rivals = [placement for placement in namesakes if placement.state is State.LOADED]
    if rivals:
        return _contested_entry(rivals)
    placement = namesakes[0]
    if placement.state is not State.DESCRIBED:
        return None
    if placement.source.kind is SourceKind.BUILT_IN:
        return BUILT_INS.entry(placement, escaped("<built-in>"), _INDENT)
    return _file_entry(placement)


def _file_entry(placement: Placement) -> Entry:
    return xml_entry(placement, placement.description, escaped(placement.path), _INDENT)


def _contested_entry(rivals: Sequence[Placement]) -> Entry:
    """Returns an entry that shows only what the rivals agree on, and costs as much as the largest."""
    largest = max(rivals, key=lambda rival: length(rival.description + rival.path))
    descriptions = {rival.description for rival in rivals}
    description = largest.description
    if len(descriptions) > 1:
        description = f"[one of {len(descriptions)} descriptions]"
    shown = xml_entry(largest, description, f"[one of {len(rivals)} files]", _INDENT)
    return _file_entry(largest)._replace(line=shown.line)


def _notes(entries: Sequence[Entry], settings: Settings, why_not_starting: str) -> Iterator[str]:
    if why_not_starting:
        yield f"{why_not_starting} Until that is corrected, it sends no catalog at all."
    if settings.plugins:
        names = some([plugin.name for plugin in settings.plugins])
        yield f"A plugin can add skills as it starts, so this catalog may be short. skillshelf runs none: {names}."
    contested = [entry.placement.name for entry in entries if entry.contested]
    if contested:
        names = ", ".join(contested[:_NAMES_SHOWN])
        if len(contested) > _NAMES_SHOWN:
            names += ", …"
        yield (
            f"Different files conflict over {count(len(contested), 'name')}: {names}. "
            "OpenCode keeps one file of each name, and not always the same one. The cost counts the largest."
        )
    if settings.has_urls:
        yield _DOWNLOADS
