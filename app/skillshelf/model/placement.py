"""How one agent reaches one skill, and what it makes of it."""

from enum import StrEnum
from typing import NamedTuple


class State(StrEnum):
    """In the user's words, from the most visible to the least."""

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


RANK = {state: rank for rank, state in enumerate(State)}
WITH_TEXT = frozenset({State.DESCRIBED, State.SHORTENED})
LISTED = WITH_TEXT | {State.NAME_ONLY}
ENABLED = frozenset(State) - {State.OFF, State.REJECTED, State.NOT_LOADED}
ACTIVE = ENABLED - {State.SHADOWED}


class SourceKind(StrEnum):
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
    kind: SourceKind
    label: str
    root: str = ""  # the folder that the agent scans; its parked skills are in its sibling
    plugin: str = ""  # the agent's key for the plugin
    parks_inside: bool = False  # the root is a plugin's whole copy, and the agent sweeps what lies beside that


class Placement(NamedTuple):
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
        return self._replace(state=state, reason=reason)


def is_switchable(placement: Placement) -> bool:
    """A skill of a plugin that is off counts, as it loads once the plugin does."""
    source = placement.source
    return placement.state is not State.NOT_LOADED or bool(source.plugin and source.root)


def fileless(agent: str, name: str) -> str:
    """The identity of an entry that has no file of its own, such as a built-in."""
    return f"{agent}:{name}"


def is_workflow(path: str) -> bool:
    """A script that is listed like a skill. It has no frontmatter, so no rule about that applies."""
    return path.rstrip("0123456789").removesuffix("~copy").endswith(".js")
