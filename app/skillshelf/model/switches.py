"""The protocol for an agent's own switches: the settings by which it hides a skill, a plugin or a description."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Window
from skillshelf.model.disk import Disk
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Edit, Target

ON_OR_OFF = frozenset({Target.ON, Target.OFF})
AgentSetup = TypeVar("AgentSetup", bound=Setup)


class Plugin(NamedTuple):
    """An installed plugin that has a switch."""

    agent: str
    name: str  # as in `Source.plugin`
    folder: str
    on: bool
    reason: str = ""  # why it does not load, where the agent can tell
    needed_by: tuple[str, ...] = ()  # the installed plugins that load only while it does

    @property
    def key(self) -> SkillKey:
        return SkillKey(place="", plugin=self.name, agent=self.agent)

    @property
    def id(self) -> str:
        return self.key.id


class Mention(NamedTuple):
    """Text by which an agent may run or read a file."""

    what: str  # for the user, such as "hooks in ~/settings.json"
    text: str


class Switches(Generic[AgentSetup]):
    """Each agent derives its own from this class, which by itself is an agent with no switch at all.

    `here` means for the workspace's project only. A method that returns edits raises `RefusalError` where the agent has
    no such switch. It need not foresee side effects, as every plan is simulated.
    """

    softer: tuple[Target, ...] = ()  # the states between on and off that it has for some skills
    # The files by which the agent runs or reads others. A folder stands for the files in it.
    project_files: tuple[str, ...] = ()  # relative to each folder of a project
    plugin_files: tuple[str, ...] = ()  # relative to a plugin's folder
    inert_keys: frozenset[str] = frozenset()  # the settings that name a path without needing it
    project_roots: tuple[str, ...] = ()  # its folders of skills and commands, relative to each folder of a project

    def __init__(self, disk: Disk, workspace: Workspace, setup: AgentSetup) -> None:
        self.disk = disk
        self.workspace = workspace
        self.setup = setup

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        """Returns the targets that `edits` can reach."""
        return frozenset()

    def setting(self, placement: Placement) -> Target:
        """Returns where the agent's settings put a placement that loads."""
        return Target.ON

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        """Returns the edits that put the placement at the target."""
        return ()

    def user_files(self) -> Sequence[str]:
        """Returns the files that are like `project_files`, but hold in every project."""
        return ()

    def mentions(self) -> Sequence[Mention]:
        """Returns the mentions in the files that cannot be read as a whole."""
        return ()

    def moves_in_plugin(self, placement: Placement) -> bool:
        """Returns whether a skill of an installed plugin goes off by moving it."""
        return False

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        """Maps each name to a plugin that has a switch."""
        return {}

    def plugin_differs_elsewhere(self, plugin: Plugin) -> bool:
        """Returns whether this project's settings outvote the user's for the plugin."""
        return False

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        raise RefusalError("This agent has no switch for a plugin.")

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        """Returns what goes off with the plugin besides its skills, such as "the MCP server github"."""
        return ()

    def budget_edits(self, window: Window, budget: int, here: bool = False, fixed: bool = False) -> Sequence[Edit]:
        """Returns the setting that gives the window at least this budget."""
        raise RefusalError("This agent has no setting for its budget.")

    def describing_edits(self) -> Sequence[Edit]:
        """Returns the setting that brings descriptions back, for an agent that can leave them all out."""
        return ()
