"""What this user's own logs have taught."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.agents.codex.client import AGENT_ID
from skillshelf.model.logs import UNEXPLAINED, RecentModels
from skillshelf.model.placement import Placement, Source, SourceKind, fileless

_ACCOUNT = Source(SourceKind.SYNCED, "From your account")


class AccountSkill(NamedTuple):
    """An entry that is no file on this machine."""

    name: str
    text: str
    kind: str  # of its locator
    locator: str

    def placement(self) -> Placement:
        file = fileless(AGENT_ID, f"account:{self.locator}")
        return Placement(AGENT_ID, self.name, _ACCOUNT, "", file, description=self.text, text=self.text)


class UnexplainedSkill(NamedTuple):
    """An entry whose file exists, though no rule makes the client load it."""

    name: str
    text: str
    file: str
    root: str
    route: str  # from the root to the file
    after: str  # the entry that it followed
    later_roots: Sequence[str]  # those that followed its own in the table of aliases

    def placement(self) -> Placement:
        file = fileless(AGENT_ID, f"unexplained:{self.file}")
        return Placement(AGENT_ID, self.name, UNEXPLAINED, "", file, description=self.text, text=self.text)


class Observations(NamedTuple):
    names_only: bool = True  # when no setting says
    intros: Mapping[str, str] = {}  # by `intro_key`
    tails: Mapping[str, str] = {}  # by model: what follows the list
    account: Sequence[AccountSkill] = ()
    models: RecentModels = ()
    unexplained: Mapping[str, Sequence[UnexplainedSkill]] = {}  # by project: in its last catalog


def intro_key(names_only: bool, aliased: bool) -> str:
    return f"{'names only' if names_only else 'described'}, {'aliased' if aliased else 'absolute'}"
