"""Prepares the lines of a diff for templates/parts/diff.html."""

from collections.abc import Iterable
from typing import NamedTuple

_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


class DiffLine(NamedTuple):
    kind: str  # "added", "removed", "hunk" or "same"
    text: str


def diff_lines(lines: Iterable[str]) -> list[DiffLine]:
    """Returns each line of a unified diff with what its first character makes it."""
    return [DiffLine(_KINDS.get(line[:1], "same"), line) for line in lines]
