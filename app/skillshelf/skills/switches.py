"""The protocol for an agent's own switches: the settings by which it hides a skill, a plugin or a description."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

from skillshelf.skills.agent import Loadout, Part
from skillshelf.skills.catalog import Window
from skillshelf.skills.disk import Disk
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.placement import Placement
from skillshelf.skills.plan import Edit, Target
from skillshelf.skills.workspace import Workspace

ON_OR_OFF = frozenset({Target.ON, Target.OFF})
L = TypeVar("L", bound=Loadout)


class Plugin(NamedTuple):
    agent: str
    key: str  # as in `Source.plugin`
    folder: str
    on: bool

    @property
    def id(self) -> str:
        """Routes and forms carry it."""
        return f"{self.agent}:{self.key.encode(errors='replace').hex()}"


class Switches(Part, Generic[L]):
    """As it stands, this is an agent with no switch at all.

    `here` means for the workspace's project only. A method that returns edits raises `RefusalError` where the agent has
    no such switch. It need not foresee side effects, as every plan is simulated.
    """

    module = "switches"
    softer: tuple[Target, ...] = ()  # the states between on and off that it has for some skills
    disk: Disk
    workspace: Workspace
    loadout: L

    def bound(self, disk: Disk, workspace: Workspace, loadout: L) -> Self:
        """The switches as they stand on one state of the disk. Only such a copy can answer."""
        switches = type(self)()
        switches.disk, switches.workspace, switches.loadout = disk, workspace, loadout
        return switches

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        """What `edits` can reach."""
        return frozenset()

    def setting(self, placement: Placement) -> Target:
        """Where the agent's settings put a placement that loads."""
        return Target.ON

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        return ()

    def moves_in_plugin(self, placement: Placement) -> bool:
        """Whether a skill of an installed plugin goes off by moving it."""
        return False

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        """Those that have a switch, by key."""
        return {}

    def plugin_differs_elsewhere(self, plugin: Plugin) -> bool:
        """Whether this project's settings outvote the user's."""
        return False

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        raise RefusalError("This agent has no switch for a plugin.")

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        """What goes off with the plugin besides its skills, such as "the MCP server github"."""
        return ()

    def budget_edits(self, window: Window, budget: int) -> Sequence[Edit]:
        """The setting that gives the window at least this budget."""
        raise RefusalError("This agent has no setting for its budget.")

    def describing_edits(self) -> Sequence[Edit]:
        """The setting that brings descriptions back, for an agent that can leave them all out."""
        return ()
