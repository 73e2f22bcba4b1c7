"""Carrying an edit that skillshelf made over to the baseline's text."""

from difflib import SequenceMatcher

from skillshelf.analysis.duplicates.differences import LINES_LIMIT
from skillshelf.analysis.findings.frontmatter import read_frontmatter


def with_own_edit(seen: str, before: str | None, after: str) -> str:
    """`before` is the file just before the edit, where that is known. What it had that `seen` lacks stays news."""
    if before is None:
        return _with_frontmatter(seen, after)
    if before == seen:
        return after
    lines, old, new = seen.split("\n"), before.split("\n"), after.split("\n")
    edits = SequenceMatcher(None, old, new).get_opcodes() if len(old) <= LINES_LIMIT else []
    for kind, start, end, new_start, new_end in edits:
        lead = old[start - 1 : start] if start == end else []  # an insertion is placed by the line above it
        replaced = lead + old[start:end]
        places = (n for n in range(len(lines)) if lines[n : n + len(replaced)] == replaced)
        if kind != "equal" and (place := next(places, None)) is not None:
            lines[place : place + len(replaced)] = lead + new[new_start:new_end]
    return "\n".join(lines)


def _with_frontmatter(seen: str, after: str) -> str:
    """Unless a field other than the name and the description differs, which no edit of ours explains."""
    old, new = read_frontmatter(seen), read_frontmatter(after)
    ours = dict.fromkeys(("name", "description"))
    if (old.fields or {}) | ours != (new.fields or {}) | ours:
        return seen
    return (after.removesuffix(new.body) + old.body).rstrip()
