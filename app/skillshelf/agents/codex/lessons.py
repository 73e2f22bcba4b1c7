"""What this user's own logs have taught."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.agents.codex.client import AGENT_ID
from skillshelf.model.logs import RecentModels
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


class Lessons(NamedTuple):
    names_only: bool = True  # when no setting says
    intros: Mapping[str, str] = {}  # by `intro_key`
    tails: Mapping[str, str] = {}  # by model: what follows the list
    account: Sequence[AccountSkill] = ()
    models: RecentModels = ()


def intro_key(names_only: bool, aliased: bool) -> str:
    return f"{'names only' if names_only else 'described'}, {'aliased' if aliased else 'absolute'}"
