"""Describes what a trial asks of an agent, what came of it, and how an agent is driven."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from skillshelf.model.agent_setup import Workspace
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.model.notes import Note, Offer
from skillshelf.model.placement import Placement, State

TURN_LIMIT = 10  # requests to the model in one run
SIGN_IN_STATUSES = (401, 403)

Arm = Literal["with", "without"]
Ask = Callable[[Sequence[str]], str]  # returns the client's output for these arguments, or refuses


class Request(NamedTuple):
    """A request is a task in the user's words, with what should come of it."""

    text: str
    should_fire: bool = True
    expect: str = ""  # an answer that holds it has passed
    criteria: tuple[str, ...] = ()  # for the user to judge an answer by

    @property
    def id(self) -> str:
        return short_id(self.text)


class RouterText(NamedTuple):
    """Holds what the router's hooks would give the model in one run."""

    pins: Note = Note()  # as the conversation starts
    matches: Note = Note()  # with the request

    @property
    def text(self) -> str:
        return "\n\n".join(note.text for note in (self.pins, self.matches) if note.text)

    def describes(self, skill: Placement) -> bool:
        return any(is_offer_of(offer, skill) for offer in (*self.pins.offers, *self.matches.offers))


def is_offer_of(offer: Offer, skill: Placement) -> bool:
    if offer.file:
        return offer.file == skill.file
    return offer.name == skill.name


class Run(NamedTuple):
    """A run records what came of putting one request to the agent once."""

    request: str
    arm: Arm
    chosen: tuple[str, ...]  # every skill that the model chose, in order
    fired: bool
    error: str | None  # such a run counts for nothing
    passed: bool | None  # None until an expected text or the user has judged it
    answer: str
    tokens: int | None
    seconds: float
    state: State | None = None  # of the skill in this run's catalog; None without the skill, or if not recorded
    model: str = ""  # the client's own choice, where it was given none
    router_text: bool = False  # whether it was given any
    router_described: bool = False  # whether that text held this skill's description


class Trial(NamedTuple):
    """A trial records the runs that the user agreed to, and those that have finished."""

    id: str
    time: float
    agent: str
    model: str
    project: str
    version: str  # a digest of the skill's text
    state: State  # in the catalog predicted when the trial started
    requests: tuple[Request, ...]
    repeats: int
    baseline: bool
    runs: tuple[Run, ...] = ()
    line_digest: str | None = None  # of the skill's line in that catalog; None if not recorded
    in_project: bool = True  # False if the project was not trusted, so that the runs started in an empty folder
    stopped_because: str = ""  # a sentence, if the trial stopped itself
    router: bool = False  # whether it was on and allowed to run, so that the runs got its text

    @property
    def arms(self) -> tuple[Arm, ...]:
        return ("with", "without") if self.baseline else ("with",)

    @property
    def planned(self) -> int:
        return len(self.requests) * self.repeats * len(self.arms)


@dataclass
class Heard:
    """Collects what the client has reported of one run so far."""

    chosen: list[Placement | str] = field(default_factory=list)  # a name, for a skill that skillshelf does not know
    answer: str = ""
    tokens: int | None = None
    model: str = ""
    ended: bool = False
    error: str = ""
    trouble: str = ""  # the latest failure that the client retried, which explains a run that never ends
    sign_in_refused: bool = False
    turns: set[str] = field(default_factory=set)  # something that tells each reply of the model from the others
    out_of_turns: bool = False
    commands: dict[str, str] = field(default_factory=dict)  # the shell commands in the stream, by id
    logged_commands: int = 0  # how many the client's log says were run
    tool_output: list[str] = field(default_factory=list)  # what the model has read, apart from skills that it chose

    def has_chosen(self, skill: Placement) -> bool:
        return any(isinstance(chosen, Placement) and chosen.file == skill.file for chosen in self.chosen)


def own_paths(skill: Placement) -> list[str]:
    """Returns the skill's folder, or its file if it has no folder of its own, both by its link and by its real path."""
    if not skill.path:
        return []
    paths = [skill.path, skill.file]
    if os.path.basename(skill.path) == "SKILL.md":
        paths = [os.path.dirname(path) for path in paths]
    return list(dict.fromkeys(paths))


class FolderCopy(NamedTuple):
    """Describes a folder to copy to the run's scratch folder."""

    folder: str
    omits: Callable[[str], bool]  # given a path in the folder
    additions: Mapping[str, str]  # texts, by relative path


class Launch(NamedTuple):
    """Holds all that the client is given for one run."""

    arguments: Sequence[str]
    input: str
    variables: Mapping[str, str] = {}  # added to the user's environment
    copy: FolderCopy | None = None


@dataclass(kw_only=True)
class Driver(ABC):
    """A driver knows one agent's flags and stream format, and serves one trial. It starts nothing itself."""

    program: ClassVar[str]
    folder_variables: ClassVar[Collection[str]]  # they would lead the client out of a home given by option
    prompt_tokens: ClassVar[int]  # roughly what each turn costs before the catalog

    setup: Any  # the agent's own, for the folder in which the runs start
    skill: Placement
    skill_text: str
    state: State  # of the skill in the catalog, when the trial starts
    model: str
    model_is_chosen: bool  # by the user, and not by skillshelf's idea of the default
    baseline: bool
    router_texts: Mapping[tuple[str, Arm], RouterText]  # by request and arm; only for the runs that get any

    @classmethod
    @abstractmethod
    def trusts_project(cls, setup: Any) -> bool:
        """Tells whether the user has told the client to trust the project of this setup."""

    @classmethod
    def install_folders(cls, workspace: Workspace) -> Sequence[str]:
        """Returns the folders outside PATH where the client's installer puts it."""
        return ()

    @property
    def leaves_model_to_client(self) -> bool:
        return False

    @property
    def holds_line(self) -> bool:
        """Tells whether every run is made to list the skill in `state`, whatever the ranking becomes."""
        return False

    @property
    def runs_alone(self) -> bool:
        """Tells whether a run can change the skill's line for the next, so that no two may overlap."""
        return False

    def router_text(self, request: str, arm: Arm) -> RouterText:
        """Returns what `launch` must give the model in place of the router's hooks, which are off like all others."""
        return self.router_texts.get((request, arm), RouterText())

    @abstractmethod
    def terms(self) -> Sequence[str]:
        """Returns sentences for the consent. Refuses settings under which a run would not be safe."""

    @abstractmethod
    def prompt(self, request: str) -> str:
        """Returns the request as the client is to read it. Refuses one that it would not leave to its model."""

    @abstractmethod
    def prepare(self, ask: Ask) -> None:
        """Checks the client once, after consent, and refuses one that cannot be run safely."""

    @abstractmethod
    def launch(self, request: str, arm: Arm, copy_path: str) -> Launch:
        """Returns the command line and the input of one run. A folder that it asks for is copied to `copy_path`."""

    @abstractmethod
    def hear(self, event: dict[str, Any], arm: Arm, heard: Heard) -> None:
        """Takes in one line of the stream."""

    def hear_log(self, line: str, heard: Heard) -> bool:
        """Takes in one line of standard error. Returns True for a routine one, which explains no failure."""
        return False

    def blind_spot(self, heard: Heard) -> str:
        """Returns why the stream may not show that the model read the skill, or nothing if it would."""
        return ""

    def require(self, flags: Collection[str], help_text: str) -> None:
        """Refuses a client whose help lacks one of the flags."""
        offered = help_text.replace(",", " ").split()
        missing = sorted(set(flags) - set(offered))
        if missing:
            raise RefusalError(f"This {self.program} lacks {', '.join(missing)}, which a safe trial needs. Update it.")
