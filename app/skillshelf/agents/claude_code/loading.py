"""Puts the client's rules together for one state of the disk."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.agents.claude_code import fitting, windows
from skillshelf.agents.claude_code.client import CLIENT, LONG_WINDOW, LONG_WINDOW_MARK, SHORT_WINDOW, BuiltIn
from skillshelf.agents.claude_code.discovery import discover, skill_sources
from skillshelf.agents.claude_code.features import Features
from skillshelf.agents.claude_code.folders import Folders
from skillshelf.agents.claude_code.naming import Naming, UsualEntry
from skillshelf.agents.claude_code.observations import Observations, account_placements, unexplained_placements
from skillshelf.agents.claude_code.passed_over import passed_over
from skillshelf.agents.claude_code.places import AGENT_ID, Places, find_places
from skillshelf.agents.claude_code.plugins.installed import Plugin, Plugins
from skillshelf.agents.claude_code.plugins.stores import Stores, find_stores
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
    """Holds all that the client has loaded in one project."""

    disk: Disk
    workspace: Workspace
    places: Places
    stores: Stores
    settings: Settings
    plugins: Sequence[Plugin]
    built_ins: Sequence[BuiltIn]
    default_model: str
    usual_forms: Mapping[int, fitting.Forms]  # those already worked out, by the `id` of their placement

    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        return windows.window_for(self.settings, model or self.default_model, tokens)

    def compared(self, window: Window) -> Sequence[Window]:
        sizes = {SHORT_WINDOW, LONG_WINDOW, window.tokens or LONG_WINDOW}
        return [self.window(window.model, tokens) for tokens in sorted(sizes)]

    def typical_windows(self) -> Sequence[Window]:
        typical = []
        for tokens in (SHORT_WINDOW, LONG_WINDOW):
            for family in reversed(CLIENT.families):
                model = family.names[0]
                if tokens > family.window:
                    model += LONG_WINDOW_MARK
                typical.append(self.window(model, tokens))
        return typical

    def catalog(self, window: Window, now: float) -> Catalog:
        return self._listing.catalog(window, now)

    @cached_property
    def _listing(self) -> fitting.Listing:
        built_ins = {built_in.name: built_in for built_in in self.built_ins}
        cap = self.settings.description_cap
        forms = []
        for placement in self.placements:
            if usual := self.usual_forms.get(id(placement)):
                forms.append(usual)
            elif placement.state in LISTED:
                forms.append(fitting.forms_of(placement, built_ins, cap))
        return fitting.Listing(forms)

    def passed_over(self) -> Iterable[Placement]:
        known = {placement.file for placement in self.placements}
        sources = skill_sources(self.disk, self.places, self.workspace)
        return passed_over(self.disk, self.stores, sources, self.plugins, known)


def load(disk: Disk, workspace: Workspace) -> ClaudeSetup:
    """Returns what the client would load if it were started in the workspace's project."""
    problems: list[Problem] = []
    observations: Observations = workspace.learned.get(AGENT_ID) or Observations()
    places = find_places(disk, workspace)
    settings = read_settings(disk, places, workspace.environment, problems, observations)
    state = read_state(disk, places.state_file, problems)
    folders = Folders(disk, problems, workspace.ignores_case, UsualEntry(settings.description_cap))
    stores = find_stores(workspace, places, settings)
    plugins = Plugins(folders, places, stores, settings, state).all()

    naming = Naming(settings, workspace, plugins, state)
    batches = list(discover(folders, places, workspace, plugins, state))
    placements = naming.settle(batches, observations.built_ins)
    from_account = account_placements(disk, places.config, observations.account)
    placements = naming.with_account(placements, from_account)
    unexplained = unexplained_placements(observations, workspace.project, placements)
    placements = naming.with_account(placements, unexplained)

    default_model = windows.set_model(settings) or usual_model(observations.models) or CLIENT.default_model
    return ClaudeSetup(
        placements=tuple(placements),
        problems=tuple(dict.fromkeys(problems)),
        notes=tuple(_notes(settings, workspace, plugins)),
        disk=disk,
        workspace=workspace,
        places=places,
        stores=stores,
        settings=settings,
        plugins=plugins,
        built_ins=observations.built_ins,
        default_model=default_model,
        usual_forms=naming.usual_forms,
    )


def _notes(settings: Settings, workspace: Workspace, plugins: Sequence[Plugin]) -> list[str]:
    """Returns the sentences that apply to the whole catalog."""
    features = Features(settings, workspace)
    causes = (features.no_catalog, features.only_built_ins, settings.policy.plugins_only)
    notes = [cause for cause in causes if cause]
    synced = [plugin.name for plugin in plugins if plugin.kind is SourceKind.SYNCED and not plugin.inactive]
    if synced:
        notes.append(
            f"Plugins from your account are counted as Anthropic documents them, which is unverified: {some(synced)}."
        )
    return notes
