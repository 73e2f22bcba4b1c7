"""A change as data, which can be shown, simulated and applied."""

from dataclasses import dataclass
from typing import NamedTuple


class Move(NamedTuple):
    """One rename. The parents of both paths are resolved, so a link moves and its target stays."""

    source: str
    destination: str


class Skipped(NamedTuple):
    """A skill that the plan was asked to switch and cannot."""

    name: str
    reason: str


@dataclass(frozen=True)
class Plan:
    title: str
    moves: tuple[Move, ...] = ()
    skipped: tuple[Skipped, ...] = ()
