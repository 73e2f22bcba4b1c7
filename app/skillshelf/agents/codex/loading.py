"""Puts the client's rules together for one state of the disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.agents.codex import windows
from skillshelf.agents.codex.client import CLIENT, plugin_cache
from skillshelf.agents.codex.config import MODE_SETTING, Config, read_config
from skillshelf.agents.codex.discovery import Root, discover, find_roots
from skillshelf.agents.codex.layouts import Listed, Listing, catalog_order
from skillshelf.agents.codex.logs.unexplained import with_unexplained
from skillshelf.agents.codex.passed_over import passed_over
from skillshelf.agents.codex.plugins.installed import Plugin, find_plugins
from skillshelf.agents.codex.states import States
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
    disk: Disk
    workspace: Workspace
    config: Config
    plugins: Sequence[Plugin]
    listed: Sequence[Listed]  # in the order of their roots
    skipped: Sequence[tuple[Root, Skipped]]

    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        return windows.window_for(self.config, model, tokens)

    def compared(self, window: Window) -> Sequence[Window]:
        by_size = {other.tokens: other for other in (*self._usual_windows(window.model), window)}
        return sorted(by_size.values(), key=lambda other: other.tokens or 0)

    def typical_windows(self) -> Sequence[Window]:
        models = [family.names[0] for family in self.config.models.families]
        found = [window for model in models for window in (self.window(model), *self._usual_windows(model))]
        by_budget = {window.budget: window for window in reversed(found)}
        return sorted(by_budget.values(), key=lambda window: window.tokens or 0)

    def _usual_windows(self, model: str) -> list[Window]:
        return [self.window(model, tokens) for tokens in (windows.SHORT, windows.LONG)]

    def catalog(self, window: Window, now: float) -> Catalog:
        return self._listing.catalog(window)

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.listed, self.config.names_only, self.config.learned, self.config.compressed)

    def passed_over(self) -> Iterable[Placement]:
        known = {placement.file for placement in self.placements}
        return passed_over(self.disk, self.skipped, plugin_cache(self.workspace), self.plugins, known)


def load(disk: Disk, workspace: Workspace) -> CodexSetup:
    problems: list[Problem] = []
    config = read_config(disk, workspace, problems)
    plugins = list(find_plugins(disk, workspace, config, problems))
    states = States(disk, workspace, config)
    placed: list[Listed] = []
    skipped: list[tuple[Root, Skipped]] = []
    for root in find_roots(disk, workspace, config, plugins):
        # Without its mark, the client replaces this folder with the skills that it bundles.
        if root.source.kind is SourceKind.BUILT_IN and disk.kind(join(root.real, _UNPACKED_MARK)) is not Kind.FILE:
            placed += [
                Listed(states.place_unpacked_later(root, skill), root, join(skill.name, SKILL_FILE), skill.length)
                for skill in CLIENT.system_skills
            ]
            continue
        walk = Walk(disk, root.real, problems)
        placed += [Listed(states.place(found), root, found.route) for found in discover(disk, root, walk, problems)]
        skipped += [(root, item) for item in walk.skipped]
    placed = with_unexplained(disk, placed, config.learned.unexplained.get(workspace.project, ()))
    return CodexSetup(
        placements=(
            *sorted((skill.placement for skill in placed), key=catalog_order),
            *(skill.placement() for skill in config.learned.account),
        ),
        problems=tuple(dict.fromkeys(problems)),
        notes=tuple(_notes(workspace, config, plugins)),
        disk=disk,
        workspace=workspace,
        config=config,
        plugins=plugins,
        listed=[skill for skill in placed if skill.placement.state in LISTED],
        skipped=skipped,
    )


def _notes(workspace: Workspace, config: Config, plugins: Sequence[Plugin]) -> Iterator[str]:
    def file(*keys: str) -> str:
        """Where a change to the setting takes effect."""
        origin = config.origin(*keys)
        in_project = origin is not None and config.layers.index(origin) > config.layers.index(config.user)
        return workspace.shorten((origin if origin and in_project else config.user).path)

    if config.get("skills", "include_instructions") is False:
        yield (
            "Codex sends no catalog, so a skill runs only when you type its name. To bring it back, set "
            f"include_instructions = true under [skills] in {file('skills', 'include_instructions')}."
        )
    elif config.names_only:
        yield (
            "Codex sends only each skill's name and path, whatever the budget. To bring descriptions back, set "
            f"omit_skill_descriptions = false under [features] in {file(*MODE_SETTING)}."
        )
    if names := [plugin.name for plugin in plugins if plugin.from_account and not plugin.inactive]:
        yield f"Plugins from your account are counted as if you are signed in, which is unverified: {some(names)}."
    if config.profile:
        yield f"This is the catalog with the profile in {workspace.shorten(config.profile.path)}."
