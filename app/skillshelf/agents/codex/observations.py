"""Holds what this user's own logs have shown about the catalog, and the disk cannot."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.agents.codex.client import AGENT_ID
from skillshelf.model.logs import UNEXPLAINED, RecentModels
from skillshelf.model.placement import Placement, Source, SourceKind, fileless

_ACCOUNT = Source(SourceKind.SYNCED, "From your account")


class AccountSkill(NamedTuple):
    """Describes an entry that is no file on this machine."""

    name: str
    text: str
    kind: str  # of its locator
    locator: str  # what the catalog shows in place of a path

    def placement(self) -> Placement:
        return _fileless_placement(self.name, self.text, _ACCOUNT, identity=f"account:{self.locator}")


class UnexplainedSkill(NamedTuple):
    """Describes an entry whose file exists, though no known rule makes the client load it."""

    name: str
    text: str
    file: str
    root: str
    route: str  # from the root to the file
    after: str  # the name of the entry that it followed
    later_roots: Sequence[str]  # those that followed its own in the table of aliases

    def placement(self) -> Placement:
        return _fileless_placement(self.name, self.text, UNEXPLAINED, identity=f"unexplained:{self.file}")


class Observations(NamedTuple):
    """Holds all that was learned. The defaults are what is assumed without a log."""

    names_only: bool = True  # when no setting says
    intros: Mapping[str, str] = {}  # by `intro_key`
    tails: Mapping[str, str] = {}  # by model: what follows the list
    account: Sequence[AccountSkill] = ()
    models: RecentModels = ()
    unexplained: Mapping[str, Sequence[UnexplainedSkill]] = {}  # by project: in its last catalog


def intro_key(names_only: bool, aliased: bool) -> str:
    """Returns the key of one of the four introductions that a catalog can start with."""
    mode = "names only" if names_only else "described"
    paths = "aliased" if aliased else "absolute"
    return f"{mode}, {paths}"


def _fileless_placement(name: str, text: str, source: Source, identity: str) -> Placement:
    return Placement(
        agent=AGENT_ID,
        name=name,
        source=source,
        path="",
        file=fileless(AGENT_ID, identity),
        description=text,
        text=text,
    )
