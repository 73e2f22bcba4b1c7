"""Defines what findings and a diagnosis need to know about one agent."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, NamedTuple

from skillshelf.model.agent_setup import Problem, Setup, Workspace
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.disk import Disk
from skillshelf.model.placement import Placement
from skillshelf.model.switches import Mention

# Common additions to the specification. `Checks.fields` says which agents know each.
MANUAL_FIELD = "disable-model-invocation"
TRIGGER_FIELD = "when_to_use"
FIELD_DEFAULTS = {MANUAL_FIELD: "false", "user-invocable": "true"}


class Fault(StrEnum):
    """Names each cause of a finding. The values are what `check --json` prints."""

    RUNS_DOWNLOAD = "runs-download"
    HIDDEN_TEXT = "hidden-text"
    IGNORED_FILE = "ignored-file"
    BROKEN_LINK = "broken-link"
    LINK_AS_FILE = "link-as-file"
    NOT_INSTALLED = "not-installed"
    UNREADABLE = "unreadable"
    PAST_LIMIT = "past-limit"
    FILE_NAME = "file-name"
    ENCODING = "encoding"
    NO_FRONTMATTER = "no-frontmatter"
    DASHES = "dashes"
    INVALID_YAML = "invalid-yaml"
    YAML_SYNTAX_IN_TEXT = "yaml-syntax-in-text"
    BYTE_ORDER_MARK = "byte-order-mark"
    NO_DESCRIPTION = "no-description"
    REJECTED = "rejected"
    NOT_LOADED = "not-loaded"
    CALLED_SKILL_OFF = "called-skill-off"
    MISSPELLED_FIELD = "misspelled-field"
    LONG_DESCRIPTION = "long-description"
    NO_NAME = "no-name"
    LONG_NAME = "long-name"
    NAME_FORM = "name-form"
    NAME_DIFFERS = "name-differs"
    COMPATIBILITY = "compatibility"
    UNSHARED_FIELD = "unshared-field"
    MISSING_REFERENCE = "missing-reference"
    VAGUE_DESCRIPTION = "vague-description"
    NO_TRIGGER = "no-trigger"
    CHAINED_REFERENCE = "chained-reference"
    LONG_BODY = "long-body"


NO_FRONTMATTER = "It has no frontmatter. The first line must be ---, and a second such line must follow the fields."
Rejections = Mapping[Fault, tuple[str, ...]]  # the words by which a rejected placement's reason names each fault


@dataclass
class Installation:
    """Holds what installing a pack adds to an empty home. The keys are paths relative to that home."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)  # with the pack's own manifests and settings
    notes: list[str] = field(default_factory=list)


class Obstacle(NamedTuple):
    explanation: str
    fix: str
    headline: str = ""  # for a denial that is no deny rule


class Checks:
    """Answers for one agent, whose subclass overrides what differs from these defaults."""

    home_variable = ""  # the variable that moves its configuration folder
    loads_nested = False  # whether a package's skills are listed once the agent works on a file there
    out_of_reach: Obstacle | None = None  # what to say of a skill from elsewhere, if no link can bring it in
    fields: frozenset[str] = frozenset()  # the optional frontmatter fields that change what the agent does
    # A rejection that matches none of these, or a fault that the file does not have, is shown with its own reason.
    rejections: ClassVar[Rejections] = {
        Fault.ENCODING: (NO_FRONTMATTER,),
        Fault.NO_FRONTMATTER: (NO_FRONTMATTER,),
        Fault.INVALID_YAML: ("not valid YAML",),
        Fault.NO_DESCRIPTION: ("no description", "description is not text"),
        Fault.NO_NAME: ("no name", "name is not text"),
    }

    def personal_folder(self, workspace: Workspace) -> str:
        """Returns where to put a skill for this agent alone. Every agent that has this part gives one."""
        return ""

    def is_meant_to_load(self, setup: Setup, placement: Placement) -> bool:
        """Returns whether a readable, rightly named file that does not load was meant to."""
        return False

    def served_before(self, catalog: Catalog, entry: Entry, now: float) -> Sequence[Entry]:
        """Returns the entries that had their share of the budget before this one could have all of its own."""
        return catalog.entries[: catalog.entries.index(entry)]

    def has_fixed_place(self, placement: Placement) -> bool:
        """Returns whether the agent's rules decide where its entry stands in the catalog, and not the file system."""
        return True

    def sharing_rule(self, catalog: Catalog) -> str:
        """Returns a sentence on how the budget of an overfull catalog was shared out."""
        return ""

    def fix(self, setup: Setup, placement: Placement) -> str:
        """Returns advice for a placement that the agent's rules or settings hold back, or nothing for the usual."""
        return ""

    def unknown_reach(self, setup: Setup) -> str:
        """Returns a sentence on why the agent may load skills from folders that skillshelf cannot know of."""
        return ""

    def is_switched_off(self, setup: Setup, plugin: str) -> bool:
        """Returns whether the settings fail to switch a plugin on."""
        return False

    def denial(self, setup: Setup, placement: Placement) -> Obstacle | None:
        """Returns a rule by which the model's calls of the skill are refused."""
        return None

    def ignored_switch(self, setup: Setup, placement: Placement) -> Obstacle | None:
        """Returns a setting that was meant to hold a listed skill back, and does not."""
        return None

    def failing_start(self, setup: Setup, placement: Placement, has_failed: bool) -> Obstacle | None:
        """Returns a command in the skill that keeps it from starting. `has_failed` says that a log shows one did."""
        return None

    def missing_consent(self, setup: Setup, placement: Placement) -> Obstacle | None:
        """Returns what makes the agent ask the user before each of the model's calls of the skill."""
        return None

    def outdated_copy(self, setup: Setup, placement: Placement) -> Obstacle | None:
        """Returns how the installed plugin lacks this skill, or this text of it, though its marketplace has it."""
        return None

    def missing_plugins(self, setup: Setup) -> Mapping[str, Problem]:
        """Returns, by key, the plugins that are on but not installed, each with the file that switches it on."""
        return {}

    def start_hooks(self, setup: Setup) -> Sequence[tuple[Mention, tuple[str, ...]]]:
        """Returns the commands that run as a conversation starts, each with the folders that its paths start from."""
        return ()

    def install(self, disk: Disk, pack: str, skills: Mapping[str, str], home: str) -> Installation:
        """Returns what installing the pack would add. `skills` holds its skill folders by name."""
        folder = self.personal_folder(Workspace(home, home))
        root = os.path.relpath(folder, home).replace(os.sep, "/")
        return Installation(links={f"{root}/{name}": skill for name, skill in skills.items()})


class WhatItRuns(NamedTuple):
    """Lists what a skill or a plugin runs or pre-approves."""

    substitutions: Sequence[str] = ()  # shell commands that run as the skill loads
    hooks: Sequence[str] = ()  # each as "event: what it runs"
    tools: Sequence[str] = ()  # pre-approved
    servers: Sequence[str] = ()  # each as "kind and name: what it runs"
    agents: Sequence[str] = ()  # a plugin's by their files, and by its name the one that a skill runs in
    commands: Sequence[Sequence[str]] = ()  # all shell text among these, as pairs of what starts it and the text
    unread: Sequence[Sequence[str]] = ()  # pairs of a path and why
    marketplace_servers: str = ""  # JSON of those in a plugin's marketplace entry, whole; it can hold secrets


class PluginOrigin(NamedTuple):
    address: str = ""  # it can hold a credential
    version: str = ""
    installed: str = ""  # these two in ISO 8601
    updated: str = ""
