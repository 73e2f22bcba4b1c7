"""Carries an edit that skillshelf made over to the baseline's text."""

from difflib import SequenceMatcher

from skillshelf.analysis.duplicates.differences import LINES_LIMIT
from skillshelf.analysis.findings.frontmatter import read_frontmatter


def with_own_edit(seen: str, before: str | None, after: str) -> str:
    """Returns the baseline's text `seen` with the edit that turned `before` into `after`.

    What `before` had that `seen` lacks stays news. `before` is None where it is not known.
    """
    if before is None:
        return _with_frontmatter(seen, after)
    if before == seen:
        return after
    lines = seen.split("\n")
    old = before.split("\n")
    new = after.split("\n")
    if len(old) > LINES_LIMIT:
        return seen
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        # An insertion replaces nothing, so it is placed by the line above it.
        anchor = old[start - 1 : start] if kind == "insert" else []
        _replace_first(lines, anchor + old[start:end], anchor + new[new_start:new_end])
    return "\n".join(lines)


def _replace_first(lines: list[str], old: list[str], new: list[str]) -> None:
    for start in range(len(lines)):
        end = start + len(old)
        if lines[start:end] == old:
            lines[start:end] = new
            return


def _with_frontmatter(seen: str, after: str) -> str:
    """Returns `seen` with the frontmatter of `after`, unless a field differs that no edit of ours changes."""
    old = read_frontmatter(seen)
    new = read_frontmatter(after)
    blanked = {"name": None, "description": None}
    if (old.fields or {}) | blanked != (new.fields or {}) | blanked:
        return seen
    frontmatter = after.removesuffix(new.body)
    return (frontmatter + old.body).rstrip()
