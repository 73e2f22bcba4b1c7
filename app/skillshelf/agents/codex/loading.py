"""Puts the client's rules together for one state of the disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.agents.codex import windows
from skillshelf.agents.codex.client import CLIENT, plugin_cache
from skillshelf.agents.codex.config import CATALOG_SETTING, MODE_SETTING, Config, read_config
from skillshelf.agents.codex.discovery import Root, discover, find_roots
from skillshelf.agents.codex.layouts import Listed, Listing, catalog_order
from skillshelf.agents.codex.passed_over import passed_over
from skillshelf.agents.codex.plugins.installed import Plugin, find_plugins
from skillshelf.agents.codex.states import States
from skillshelf.agents.codex.unexplained import with_unexplained
from skillshelf.agents.codex.walk import Skipped, Walk
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Problem, Setup, Workspace
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.placement import LISTED, Placement, SourceKind
from skillshelf.model.wording import some

_UNPACKED_MARK = ".codex-system-skills.marker"


@dataclass(frozen=True, kw_only=True)
class CodexSetup(Setup):
    """Holds all that Codex finds on one disk, before a budget applies."""

    disk: Disk
    workspace: Workspace
    config: Config
    plugins: Sequence[Plugin]
    listed: Sequence[Listed]  # in the order of their roots
    skipped: Sequence[tuple[Root, Skipped]]

    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        return windows.window_for(self.config, model, tokens)

    def compared(self, window: Window) -> Sequence[Window]:
        by_size = {usual.tokens: usual for usual in self._usual_windows(window.model)}
        by_size[window.tokens] = window
        return _smallest_first(by_size.values())

    def typical_windows(self) -> Sequence[Window]:
        found = []
        for family in self.config.models.families:
            model = family.names[0]
            found.append(self.window(model))
            found += self._usual_windows(model)
        by_budget = {window.budget: window for window in reversed(found)}  # the first with each budget stays
        return _smallest_first(by_budget.values())

    def _usual_windows(self, model: str) -> list[Window]:
        return [self.window(model, windows.SHORT), self.window(model, windows.LONG)]

    def catalog(self, window: Window, now: float) -> Catalog:
        return self._listing.catalog(window)

    @cached_property
    def _listing(self) -> Listing:
        return Listing(
            self.listed,
            names_only=self.config.names_only,
            learned=self.config.learned,
            compressed=self.config.compressed,
        )

    def passed_over(self) -> Iterable[Placement]:
        known = {placement.file for placement in self.placements}
        return passed_over(self.disk, self.skipped, plugin_cache(self.workspace), self.plugins, known)


def _smallest_first(found: Iterable[Window]) -> list[Window]:
    return sorted(found, key=lambda window: window.tokens or 0)


def load(disk: Disk, workspace: Workspace) -> CodexSetup:
    """Returns what the client would find if it started in the workspace."""
    problems: list[Problem] = []
    config = read_config(disk, workspace, problems)
    plugins = list(find_plugins(disk, workspace, config, problems))
    states = States(disk, workspace, config)

    placed: list[Listed] = []
    skipped: list[tuple[Root, Skipped]] = []
    for root in find_roots(disk, workspace, config, plugins):
        if _is_yet_to_be_unpacked(disk, root):
            placed += _system_skills(root, states)
            continue
        walk = Walk(disk, root.real, problems)
        for found in discover(disk, root, walk, problems):
            placed.append(Listed(states.place(found), root, found.route))
        skipped += [(root, item) for item in walk.skipped]
    unexplained = config.learned.unexplained.get(workspace.project, ())
    placed = with_unexplained(disk, placed, unexplained)

    placements = sorted((skill.placement for skill in placed), key=catalog_order)
    placements += [skill.placement() for skill in config.learned.account]
    return CodexSetup(
        placements=tuple(placements),
        problems=tuple(dict.fromkeys(problems)),
        notes=tuple(_notes(workspace, config, plugins)),
        disk=disk,
        workspace=workspace,
        config=config,
        plugins=plugins,
        listed=[skill for skill in placed if skill.placement.state in LISTED],
        skipped=skipped,
    )


def _is_yet_to_be_unpacked(disk: Disk, root: Root) -> bool:
    """Returns whether the client will replace this root with the skills that it bundles, as its mark is missing."""
    if root.source.kind is not SourceKind.BUILT_IN:
        return False
    return disk.kind(join(root.real, _UNPACKED_MARK)) is not Kind.FILE


def _system_skills(root: Root, states: States) -> Iterator[Listed]:
    """Yields the skills that the client will unpack into the root."""
    for skill in CLIENT.system_skills:
        yield Listed(
            placement=states.place_unpacked_later(root, skill),
            root=root,
            route=join(skill.name, SKILL_FILE),
            unknown_length=skill.length,
        )


def _notes(workspace: Workspace, config: Config, plugins: Sequence[Plugin]) -> Iterator[str]:
    """Yields the sentences to show beside every catalog. One on a setting that holds all skills back goes first."""
    if not config.sends_catalog:
        file = workspace.shorten(_file_to_change(config, CATALOG_SETTING))
        yield (
            "Codex sends no catalog, so a skill runs only when you type its name. To bring it back, set "
            f"include_instructions = true under [skills] in {file}."
        )
    elif config.names_only:
        file = workspace.shorten(_file_to_change(config, MODE_SETTING))
        yield (
            "Codex sends only each skill's name and path, whatever the budget. To bring descriptions back, set "
            f"omit_skill_descriptions = false under [features] in {file}."
        )

    names = [plugin.name for plugin in plugins if plugin.from_account and not plugin.inactive]
    if names:
        yield f"Plugins from your account are counted as if you are signed in, which is unverified: {some(names)}."
    if config.profile:
        yield f"This is the catalog with the profile in {workspace.shorten(config.profile.path)}."


def _file_to_change(config: Config, setting: tuple[str, ...]) -> str:
    """Returns the file in which a change to the setting takes effect: the user's, unless a later layer sets it."""
    origin = config.origin(*setting)
    if origin and config.layers.index(origin) > config.layers.index(config.user):
        return origin.path
    return config.user.path
