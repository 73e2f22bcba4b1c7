"""What an agent's logs tell, and the protocol behind which each agent keeps their format."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, ClassVar, NamedTuple

from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.disk import Disk
from skillshelf.model.placement import Placement, Source, SourceKind

RECENT_CONVERSATIONS = 5  # how many are learned from
# Of an entry that a log shows and nothing on disk accounts for. As with one from the account, it has no file.
UNEXPLAINED = Source(SourceKind.SYNCED, "Unexplained")
_PLAUSIBLE = (1_500_000_000, 4_000_000_000)


class Use(NamedTuple):
    key: str  # the same in every copy of the conversation, so that a use counts once
    moment: float
    project: str
    typed: bool  # else the model chose it
    name: str = ""
    file: str = ""  # where the log has a path; the reader resolves it


class Refusal(NamedTuple):
    """A call that did not start the skill. It takes back the use with its key."""

    key: str
    moment: float
    failed: bool  # the call was let through, and a command in the skill stopped it


class SentEntry(NamedTuple):
    name: str
    line: str
    text: str  # the description in the line
    file: str = ""  # where the log has a path; the reader resolves it


class SentCatalog(NamedTuple):
    """The catalog that a conversation started with."""

    moment: float
    project: str
    version: str
    model: str
    entries: Sequence[SentEntry]
    head: str = ""
    tail: str = ""
    added: Sequence[str] = ()  # extra folders given to the agent
    log: str = ""


class Described(NamedTuple):
    """Entries that reached a model apart from the first catalog: later on, or in a subagent."""

    moment: float
    project: str
    entries: Sequence[SentEntry]


Event = Use | Refusal | SentCatalog | Described
Context = dict[str, Any]  # what earlier lines of a log said; it is stored as JSON, so never a prompt or a reply
RecentModels = Sequence[tuple[str, str]]  # log and model, of conversations for which no setting named one
ChangedSince = Callable[[str], bool]  # whether a path was changed, made or removed after a conversation began


class Logs(ABC):
    """An agent's conversation logs: files of JSON lines that only grow."""

    marks: ClassVar[Sequence[bytes]]  # a line that holds none of these is not worth parsing

    @abstractmethod
    def folders(self, workspace: Workspace) -> Sequence[str]: ...

    @abstractmethod
    def events(self, line: dict[str, Any], context: Context) -> Iterable[Event]:
        """None for a line of unknown shape."""


class Learner(ABC):
    """Draws from a catalog that was really sent what the disk cannot tell."""

    observations: ClassVar[type[Any]]  # a NamedTuple with defaults, which `Agent.load` finds in `Workspace.learned`
    drops: ClassVar[bool] = False  # whether the agent leaves whole entries out to keep its budget

    @abstractmethod
    def learn(self, earlier: Any, sent: SentCatalog, setup: Setup, changed: ChangedSince) -> Any:
        """New observations. The setup is that of the conversation's project, with nothing learned."""

    def with_evidence(self, observations: Any, last: SentCatalog, disk: Disk, logs_folder: str) -> Any:
        """Observations that were stored in version 1, less those that were guesses."""
        return observations

    @abstractmethod
    def summary(self, observations: Any) -> Iterable[str]:
        """Sentences for the user."""

    @abstractmethod
    def settings_files(self, setup: Setup) -> Sequence[str]: ...

    @abstractmethod
    def cost(self, line: str, unit: str) -> int:
        """Of a line as sent, with its separator."""


def moment_of(line: dict[str, Any]) -> float | None:
    try:
        moment = datetime.fromisoformat(line["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
    return moment if _PLAUSIBLE[0] < moment < _PLAUSIBLE[1] else None


def with_model(recent: RecentModels, sent: SentCatalog) -> RecentModels:
    """One conversation counts once, however many catalogs it logs."""
    if not sent.model or sent.log in dict(recent):
        return recent
    return [*recent, (sent.log, sent.model)][-RECENT_CONVERSATIONS:]


def usual_model(recent: RecentModels) -> str | None:
    """That of most recent conversations, so that one started with another changes nothing."""
    models = [model for _, model in recent]
    return next((m for m in models if models.count(m) >= 2 and 2 * models.count(m) > len(models)), None)


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


class LoggedSkill(NamedTuple):
    """A skill as one agent's log names it."""

    agent: str
    name: str
    file: str


class Tally(NamedTuple):
    subject: LoggedSkill
    day: date  # local
    project: str
    typed: bool
    uses: int
    last: float


class RefusedCall(NamedTuple):
    subject: LoggedSkill
    project: str
    moment: float
    failed: bool  # as in `Refusal`


@dataclass(frozen=True)
class UsageHistory:
    tallies: Sequence[Tally] = ()
    refused: Sequence[RefusedCall] = ()
    described: Collection[tuple[LoggedSkill, str]] = ()  # each whose description reached a model; the project, if known
    starts: Mapping[str, float] = field(default_factory=dict)  # each agent's earliest logged conversation
    projects: Collection[str] = ()
    complete: bool = True  # no log is waiting to be read
    conversations: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by agent; one a day in each project


class Conversation(NamedTuple):
    """It uses one skill."""

    moment: float
    project: str
    skill: Placement
    typed: bool
    catalog: Catalog | None = None  # what it was sent, if its log is to say

    def log(self, lines: Iterable[dict[str, Any]]) -> str:
        stamp = datetime.fromtimestamp(self.moment, UTC).isoformat().replace("+00:00", "Z")
        return "".join(json.dumps({"timestamp": stamp, **line}, separators=(",", ":")) + "\n" for line in lines)
