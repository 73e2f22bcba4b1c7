"""Trials: what is asked of an agent, what came of it, and how an agent is driven."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.model.placement import Placement, State

Arm = Literal["with", "without"]
Ask = Callable[[Sequence[str]], str]  # the client's output for these arguments; a refusal if it fails


class Request(NamedTuple):
    text: str
    should_fire: bool = True
    expect: str = ""  # an answer that holds it has passed
    criteria: tuple[str, ...] = ()  # for the user to judge an answer by

    @property
    def id(self) -> str:
        return short_id(self.text)


class Run(NamedTuple):
    request: str
    arm: Arm
    chosen: tuple[str, ...]  # every skill that the model chose, in order
    fired: bool
    error: str | None  # such a run counts for nothing
    passed: bool | None  # None until an expected text or the user has judged it
    answer: str
    tokens: int | None
    seconds: float


class Trial(NamedTuple):
    id: str
    time: float
    agent: str
    model: str
    project: str
    version: str  # a digest of the skill's text
    state: State  # in the catalog predicted for the runs
    requests: tuple[Request, ...]
    repeats: int
    baseline: bool
    runs: tuple[Run, ...] = ()

    @property
    def arms(self) -> tuple[Arm, ...]:
        return ("with", "without") if self.baseline else ("with",)

    @property
    def planned(self) -> int:
        return len(self.requests) * self.repeats * len(self.arms)


@dataclass
class Heard:
    """What one run's stream has said so far."""

    chosen: list[Placement | str] = field(default_factory=list)  # a name, for a skill that skillshelf does not know
    answer: str = ""
    tokens: int | None = None
    ended: bool = False
    error: str = ""
    trouble: str = ""  # the latest failure that the client retried, which explains a run that never ends


class FolderCopy(NamedTuple):
    """A folder to copy to the run's scratch folder."""

    folder: str
    omits: Callable[[str], bool]  # given a path in the folder
    additions: Mapping[str, str]  # texts, by relative path


class Launch(NamedTuple):
    arguments: Sequence[str]
    copy: FolderCopy | None = None


class Driver(ABC):
    """One agent's flags and stream format, for one trial. It starts nothing itself."""

    program: ClassVar[str]
    folder_variables: ClassVar[Collection[str]]  # they would lead the client out of a home given by option
    prompt_tokens: ClassVar[int]  # roughly what each turn costs before the catalog

    def __init__(self, setup: Any, skill: Placement, model: str, baseline: bool) -> None:
        self.setup = setup
        self.skill = skill
        self.model = model
        self.baseline = baseline

    @abstractmethod
    def terms(self) -> Sequence[str]:
        """Sentences for the consent. Refuses settings under which a run would not be safe."""

    @abstractmethod
    def prompt(self, request: str) -> str:
        """For standard input. Refuses a request that the client would not leave to its model."""

    @abstractmethod
    def prepare(self, ask: Ask) -> None:
        """Once, after consent. Refuses a client that cannot be run safely."""

    @abstractmethod
    def launch(self, arm: Arm, copy_path: str) -> Launch: ...

    @abstractmethod
    def hear(self, event: dict[str, Any], arm: Arm, heard: Heard) -> None:
        """Takes in one line of the stream."""

    def require(self, flags: Collection[str], help_text: str) -> None:
        if missing := sorted(set(flags) - set(help_text.replace(",", " ").split())):
            raise RefusalError(f"This {self.program} lacks {', '.join(missing)}, which a safe trial needs. Update it.")
