"""Prints the paragraphs and lists of `skillshelf check`."""

from collections.abc import Iterable, Sequence

from skillshelf.analysis.contents.invisible import reveal
from skillshelf.cli.output import say

LISTED = 10  # of a list, without --all


def say_paragraph(lines: Iterable[str]) -> None:
    for line in lines:
        say(reveal(line).replace("\n", "\\n"))
    say()


def say_list(title: str, items: Sequence[str], everything: bool) -> None:
    """Prints the first items under a title, or all of them with --all. An empty list prints nothing."""
    if not items:
        return
    shown = items if everything else items[:LISTED]
    lines = [title, *(f"  {item}" for item in shown)]
    if len(shown) < len(items):
        lines.append(and_more(len(items) - len(shown)))
    say_paragraph(lines)


def and_more(number: int) -> str:
    return f"  … and {number:,} more, which --all lists"
