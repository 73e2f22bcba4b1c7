"""Puts the client's rules together for one state of the disk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.agents.claude_code import fitting, windows
from skillshelf.agents.claude_code.client import CLIENT, LONG_WINDOW_MARK, BuiltIn
from skillshelf.agents.claude_code.discovery import discover, skill_sources
from skillshelf.agents.claude_code.features import Features
from skillshelf.agents.claude_code.folders import Folders
from skillshelf.agents.claude_code.logs.observations import Observations, account_placements, unexplained_placements
from skillshelf.agents.claude_code.naming import Naming, UsualEntry
from skillshelf.agents.claude_code.passed_over import passed_over
from skillshelf.agents.claude_code.places import AGENT_ID, Places, find_places
from skillshelf.agents.claude_code.plugins.installed import Plugin, Plugins
from skillshelf.agents.claude_code.settings import Settings, read_settings
from skillshelf.agents.claude_code.state_file import read_state
from skillshelf.model.agent_setup import Problem, Setup, Workspace
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.disk import Disk
from skillshelf.model.logs import usual_model
from skillshelf.model.placement import LISTED, Placement, SourceKind
from skillshelf.model.wording import some


@dataclass(frozen=True, kw_only=True)
class ClaudeSetup(Setup):
    disk: Disk
    workspace: Workspace
    places: Places
    settings: Settings
    plugins: Sequence[Plugin]
    built_ins: Sequence[BuiltIn]
    default_model: str
    usual_forms: Mapping[int, fitting.Forms]  # as in `Naming`

    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        return windows.window_for(self.settings, model or self.default_model, tokens)

    def compared(self, window: Window) -> Sequence[Window]:
        sizes = {windows.SHORT, windows.LONG, window.tokens or windows.LONG}
        return [self.window(window.model, tokens) for tokens in sorted(sizes)]

    def typical_windows(self) -> Sequence[Window]:
        return [
            self.window(family.names[0] + (LONG_WINDOW_MARK if tokens > family.window else ""), tokens)
            for tokens in (windows.SHORT, windows.LONG)
            for family in reversed(CLIENT.families)
        ]

    def catalog(self, window: Window, now: float) -> Catalog:
        return self._listing.catalog(window, now)

    @cached_property
    def _listing(self) -> fitting.Listing:
        built_ins, cap = {built_in.name: built_in for built_in in self.built_ins}, self.settings.description_cap
        forms = list(map(self.usual_forms.get, map(id, self.placements)))
        for index in [index for index, usual in enumerate(forms) if usual is None]:
            if (placement := self.placements[index]).state in LISTED:
                forms[index] = fitting.forms_of(placement, built_ins, cap)
        return fitting.Listing(filter(None, forms))

    def passed_over(self) -> Iterable[Placement]:
        known = {placement.file for placement in self.placements}
        sources = skill_sources(self.disk, self.places, self.workspace)
        return passed_over(self.disk, self.places.config, sources, self.plugins, known)


def load(disk: Disk, workspace: Workspace) -> ClaudeSetup:
    problems: list[Problem] = []
    places = find_places(disk, workspace)
    settings = read_settings(disk, places, workspace.environment, problems)
    state = read_state(disk, places.state_file, problems)
    folders = Folders(disk, problems, workspace.ignores_case, UsualEntry(settings.description_cap))
    plugins = Plugins(folders, places, settings, state).all()
    naming = Naming(settings, workspace, plugins, state)
    observations: Observations = workspace.learned.get(AGENT_ID) or Observations()
    placements = naming.settle(list(discover(folders, places, workspace, plugins, state)), observations.built_ins)
    placements = naming.with_account(placements, account_placements(disk, places.config, observations.account))
    placements = naming.with_account(placements, unexplained_placements(observations, workspace.project, placements))
    return ClaudeSetup(
        placements=tuple(placements),
        problems=tuple(dict.fromkeys(problems)),
        notes=tuple(_notes(settings, workspace, plugins)),
        disk=disk,
        workspace=workspace,
        places=places,
        settings=settings,
        plugins=plugins,
        built_ins=observations.built_ins,
        default_model=windows.set_model(settings) or usual_model(observations.models) or CLIENT.default_model,
        usual_forms=naming.usual_forms,
    )


def _notes(settings: Settings, workspace: Workspace, plugins: Sequence[Plugin]) -> Iterator[str]:
    features = Features(settings, workspace)
    yield from filter(None, (features.no_catalog, features.only_built_ins, settings.policy.plugins_only))
    if names := [plugin.name for plugin in plugins if plugin.kind is SourceKind.SYNCED and not plugin.inactive]:
        yield f"Plugins from your account are counted as Anthropic documents them, which is unverified: {some(names)}."
