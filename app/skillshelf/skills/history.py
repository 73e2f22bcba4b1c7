"""What the agents' logs have shown, summed up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple


class Subject(NamedTuple):
    """A skill as one agent's log names it."""

    agent: str
    name: str
    file: str


class Tally(NamedTuple):
    subject: Subject
    day: date  # local
    project: str
    typed: bool
    uses: int
    last: float


@dataclass(frozen=True)
class UsageHistory:
    tallies: Sequence[Tally] = ()
    described: Collection[Subject] = ()  # those whose description reached a model
    starts: Mapping[str, float] = field(default_factory=dict)  # each agent's earliest logged conversation
    projects: Collection[str] = ()
    complete: bool = True  # no log is waiting to be read
