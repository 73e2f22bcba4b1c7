"""Defines what an agent's logs tell, and the protocol behind which each agent keeps their format."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, ClassVar, NamedTuple

from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.disk import Disk
from skillshelf.model.notes import MATCHES_LEAD, NOTE_MARK
from skillshelf.model.placement import Placement, Source, SourceKind
from skillshelf.model.wording import count

RECENT_CONVERSATIONS = 5  # how many are learned from
# The source of an entry that a log shows and nothing on disk accounts for. Like one from the account, it has no file.
UNEXPLAINED = Source(SourceKind.SYNCED, "Unexplained")
# A time stamp outside these years is taken for damage.
_EARLIEST_MOMENT = 1_500_000_000  # 2017
_LATEST_MOMENT = 4_000_000_000  # 2096


class Use(NamedTuple):
    """Records one call of a skill."""

    key: str  # the same in every copy of the conversation, so that a use counts once
    moment: float
    project: str
    typed: bool  # else the model chose it
    name: str = ""
    file: str = ""  # where the log has a path; the reader resolves it
    conversation: str = ""  # only if the router may have made an offer in it


class Refusal(NamedTuple):
    """Records a call that did not start the skill. It takes back the use with its key."""

    key: str
    moment: float
    failed: bool  # the call was let through, and a command in the skill stopped it


class SentEntry(NamedTuple):
    """Records one skill's line in a catalog that was really sent."""

    name: str
    line: str
    text: str  # the description in the line
    file: str = ""  # where the log has a path; the reader resolves it


class SentCatalog(NamedTuple):
    """Records the catalog that a conversation started with."""

    moment: float
    project: str
    version: str
    model: str
    entries: Sequence[SentEntry]
    head: str = ""
    tail: str = ""
    added: Sequence[str] = ()  # extra folders given to the agent
    log: str = ""  # the log that it was read from


class Described(NamedTuple):
    """Records entries that reached a model apart from the first catalog: later on, or in a subagent."""

    moment: float
    project: str
    entries: Sequence[SentEntry]


class Noted(NamedTuple):
    """Records the entries that reached a model in one of the router's notes."""

    moment: float
    project: str
    entries: Sequence[SentEntry]
    offered_in: str = ""  # the conversation; empty for the note on pins, which is no offer


class SameConversation(NamedTuple):
    """Records that two ids belong to one conversation, as it was copied or forked."""

    moment: float
    conversation: str
    other: str


Event = Use | Refusal | SentCatalog | Described | Noted | SameConversation
Context = dict[str, Any]  # what earlier lines of a log said; it is stored as JSON, so never a prompt or a reply
RecentModels = Sequence[tuple[str, str]]  # log and model, of conversations for which no setting named one
ChangedSince = Callable[[str], bool]  # whether a path was changed, made or removed after a conversation began


class Logs(ABC):
    """Finds and parses an agent's conversation logs, which are files of JSON lines that only grow."""

    marks: ClassVar[Sequence[bytes]]  # a line that holds none of these is not worth parsing

    @abstractmethod
    def folders(self, workspace: Workspace) -> Sequence[str]:
        """Returns the folders under which the agent keeps its logs."""

    @abstractmethod
    def events(self, line: dict[str, Any], context: Context) -> Iterable[Event]:
        """Returns what one line of a log records. A line of unknown shape records nothing."""


class Learner(ABC):
    """Draws from a catalog that was really sent what the disk cannot tell."""

    observations: ClassVar[type[Any]]  # a NamedTuple with defaults, which `Agent.load` finds in `Workspace.learned`
    drops: ClassVar[bool] = False  # whether the agent leaves whole entries out to keep its budget

    @abstractmethod
    def learn(self, earlier: Any, sent: SentCatalog, setup: Setup, changed: ChangedSince) -> Any:
        """Returns the earlier observations, brought up to date with the sent catalog.

        The setup is that of the conversation's project, with nothing learned.
        """

    def with_evidence(self, observations: Any, last: SentCatalog, disk: Disk, logs_folder: str) -> Any:
        """Returns the observations that were stored in version 1, less those that were guesses."""
        return observations

    @abstractmethod
    def summary(self, observations: Any) -> Iterable[str]:
        """Returns sentences that tell the user what was learned."""

    @abstractmethod
    def settings_files(self, setup: Setup) -> Sequence[str]:
        """Returns the settings files that bear on the agent's catalog."""

    @abstractmethod
    def cost(self, line: str, unit: str) -> int:
        """Returns the cost of a line as sent, with its separator."""


def moment_of(line: dict[str, Any]) -> float | None:
    """Returns the time of a log's line, or None if it has no plausible one."""
    try:
        moment = datetime.fromisoformat(line["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
    if _EARLIEST_MOMENT < moment < _LATEST_MOMENT:
        return moment
    return None


def with_model(recent: RecentModels, sent: SentCatalog) -> RecentModels:
    """Returns the recent models with this conversation's added. It counts once, however many catalogs it logs."""
    is_counted = any(log == sent.log for log, _ in recent)
    if is_counted or not sent.model:
        return recent
    extended = [*recent, (sent.log, sent.model)]
    return extended[-RECENT_CONVERSATIONS:]


def usual_model(recent: RecentModels) -> str | None:
    """Returns the model of more than half of the recent conversations. A single conversation never decides it."""
    models = [model for _, model in recent]
    for model in models:
        conversations = models.count(model)
        if conversations >= 2 and conversations > len(models) / 2:
            return model
    return None


def text_of(value: object) -> str:
    """Returns a value from a log if it is text, and else ""."""
    return value if isinstance(value, str) else ""


class LoggedNote(NamedTuple):
    """Holds one of the router's notes, taken apart."""

    is_offer: bool  # it came with a request that its skills match
    lines: Sequence[str]  # one for each skill


def notes_in(hook_text: str) -> Iterator[LoggedNote]:
    """Yields the router's notes in the text that a hook gave the model. Another hook's text has none."""
    if not hook_text.startswith(NOTE_MARK):
        return
    for note in hook_text.split("\n\n"):  # a first prompt can bring the pins too
        lead, *lines = note.split("\n")
        if lead.startswith(NOTE_MARK):
            yield LoggedNote(is_offer=lead == MATCHES_LEAD, lines=[line for line in lines if line.startswith("- ")])


class LoggedSkill(NamedTuple):
    """Identifies a skill as one agent's log names it."""

    agent: str
    name: str
    file: str


class Tally(NamedTuple):
    """Counts one skill's uses on one day in one project: either the typed ones or the model's."""

    subject: LoggedSkill
    day: date  # local
    project: str
    typed: bool
    uses: int
    last: float  # the moment of the latest


class RefusedCall(NamedTuple):
    """Records a `Refusal` together with the skill that was called."""

    subject: LoggedSkill
    project: str
    moment: float
    failed: bool  # as in `Refusal`


class OfferCount(NamedTuple):
    """Counts the skills that the router offered, once in each conversation, and those that the model then chose."""

    offered: int = 0
    chosen: int = 0

    @property
    def sentence(self) -> str:
        if not self.offered:
            return "The logs show no offer yet."
        return f"The logs show {count(self.offered, 'offer')} of a skill. The model then chose {self.chosen:,}."


@dataclass(frozen=True)
class UsageHistory:
    """Holds what the logs of all agents have shown so far."""

    tallies: Sequence[Tally] = ()
    refused: Sequence[RefusedCall] = ()
    described: Collection[tuple[LoggedSkill, str]] = ()  # each whose description reached a model; the project, if known
    starts: Mapping[str, float] = field(default_factory=dict)  # each agent's earliest logged conversation
    projects: Collection[str] = ()
    complete: bool = True  # no log is waiting to be read
    conversations: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by agent; one a day in each project
    offers: Mapping[str, OfferCount] = field(default_factory=dict)  # by agent


class Conversation(NamedTuple):
    """Describes a made-up conversation for the demo, which uses one skill."""

    moment: float
    project: str
    skill: Placement
    typed: bool
    catalog: Catalog | None = None  # what it was sent, if its log is to say
    note: str = ""  # the text that the router gave with the request

    def log(self, lines: Iterable[dict[str, Any]]) -> str:
        """Returns the text of a log that holds these lines, each stamped with the conversation's time."""
        stamp = datetime.fromtimestamp(self.moment, UTC).isoformat().replace("+00:00", "Z")
        text = ""
        for line in lines:
            stamped = {"timestamp": stamp, **line}
            text += json.dumps(stamped, separators=(",", ":")) + "\n"
        return text
