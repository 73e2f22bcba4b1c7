"""Describes how one agent reaches one skill, and what it makes of it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class State(StrEnum):
    """Says what an agent makes of a skill, in the user's words, from the most visible to the least."""

    DESCRIBED = "described"
    SHORTENED = "shortened"
    NAME_ONLY = "name only"
    DROPPED = "dropped"
    LOADED = "loaded"  # by an agent whose catalog cannot be predicted
    MANUAL_ONLY = "manual only"
    WAITING = "waiting for a path"
    SHADOWED = "shadowed"
    OFF = "off"
    REJECTED = "rejected"
    NOT_LOADED = "not loaded"


RANK = {state: rank for rank, state in enumerate(State)}  # the lower, the more visible
WITH_TEXT = frozenset({State.DESCRIBED, State.SHORTENED})  # the model gets some of the description
LISTED = WITH_TEXT | {State.NAME_ONLY}  # the model gets at least the name
ENABLED = frozenset(State) - {State.OFF, State.REJECTED, State.NOT_LOADED}  # it is on, and the agent accepts it
ACTIVE = ENABLED - {State.SHADOWED}  # and no namesake takes its place


class SourceKind(StrEnum):
    """Says what sort of place a skill comes from."""

    PERSONAL = "personal"
    PROJECT = "project"
    ADDED = "added"
    MANAGED = "managed"
    SYNCED = "synced"
    PLUGIN = "plugin"
    PLUGIN_IN_PLACE = "plugin in place"  # loaded from the user's own folder, not from an installed copy
    LEFTOVER = "leftover"  # marketplace clones and stale caches
    BUILT_IN = "built in"


IN_PROJECT = (SourceKind.PROJECT, SourceKind.ADDED)


class Source(NamedTuple):
    """Describes one place from which an agent takes skills, such as a folder or a plugin."""

    kind: SourceKind
    label: str
    root: str = ""  # the folder that the agent scans; its parked skills are in its sibling
    plugin: str = ""  # the agent's key for the plugin
    parks_inside: bool = False  # the root is a plugin's whole copy, and the agent sweeps what lies beside that


class Placement(NamedTuple):
    """Describes one path by which one agent reaches a skill. A skill has one for each agent and each link."""

    agent: str
    name: str  # as the catalog and the agent's settings know it
    source: Source
    path: str  # how the agent reaches the file, links unresolved; empty if there is no file
    file: str  # the real path, which is the skill's identity; see `fileless`
    state: State = State.DESCRIBED  # before any budget applies
    reason: str = ""  # a sentence, for every state but DESCRIBED
    entry: str = ""  # the folder, file or link that a switch moves, relative to the root
    parked: bool = False
    alias: str = ""
    description: str = ""  # as the agent reads it
    text: str = ""  # the description after the agent's cap on length
    uses: int = 0  # by the agent's own count
    last_used: float | None = None

    def becomes(self, state: State, reason: str) -> "Placement":
        """Returns a copy that is in another state, for that reason."""
        return self._replace(state=state, reason=reason)


def rank_of(placement: Placement) -> int:
    """Returns a number that is the lower, the more the model sees of the skill."""
    return RANK[placement.state]


def by_visibility(placements: Iterable[Placement]) -> list[Placement]:
    """Returns the placements with the most visible first. Those in one state keep their order."""
    return sorted(placements, key=rank_of)


def best_placement(placements: Iterable[Placement]) -> Placement | None:
    """Returns the most visible of the ways to one file, as a second way may be shadowed by the first."""
    return min(placements, key=rank_of, default=None)


def is_switchable(placement: Placement) -> bool:
    """Returns whether the skill is somewhere that the agent loads skills from, so that a switch can affect it."""
    if placement.state is not State.NOT_LOADED:
        return True
    # A skill of a plugin that is off counts, as it loads once the plugin does.
    return bool(placement.source.plugin and placement.source.root)


def fileless(agent: str, name: str) -> str:
    """Returns the identity of an entry that has no file of its own, such as a built-in."""
    return f"{agent}:{name}"


def is_workflow(path: str) -> bool:
    """Returns whether the file is a script that is listed like a skill. No rule about frontmatter applies to one."""
    without_copy_number = path.rstrip("0123456789").removesuffix("~copy")  # a parked one can end in "~copy2"
    return without_copy_number.endswith(".js")
