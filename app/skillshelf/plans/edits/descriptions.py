"""A skill's description as it is written, and the plan that sets another."""

import re

from skillshelf.analysis.findings.frontmatter import read_frontmatter
from skillshelf.formats.frontmatter_text import block_range, fields_by_line, quoted, with_value
from skillshelf.model.disk import Disk
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import is_workflow
from skillshelf.model.plan import Plan, Splice, digest, splice_between
from skillshelf.plans.edits.guards import (
    IN_A_SCRIPT,
    content_of,
    edit_plan,
    misreaders,
    refuse_harm,
    refuse_unless_editable,
)
from skillshelf.plans.switching.planner import AlreadySoError

DESCRIPTION_LIMIT = 10_000  # characters
_KEY = "description"


def description_line(text: str) -> str:
    return f"{_KEY}: {quoted(tidied(text))}"


def tidied(text: str) -> str:
    """A browser sends each line end as CRLF."""
    return text.replace("\r\n", "\n").strip()


def written_description(disk: Disk, skill: Skill) -> str:
    """The field as its author meant it, without what an agent appends to it or cuts off."""
    return meant_description(_text(disk, skill)) or skill.placements[0].description


def meant_description(text: str) -> str:
    value = _meant_fields(text).get(_KEY)
    return str(value).strip() if isinstance(value, str) else ""


def redescribed(disk: Disk, skill: Skill, description: str) -> bytes:
    """All else stays as it is, so a file that an agent rejects for another cause is still rejected."""
    if is_workflow(skill.file):
        raise RefusalError(IN_A_SCRIPT)
    old = _text(disk, skill)
    if re.search("[\ud800-\udfff]", description):
        raise RefusalError("The new description is not valid Unicode. Check the encoding of your terminal.")
    new = with_value(old, _KEY, tidied(description))
    if _other_fields(old) != _other_fields(new):
        raise RefusalError("Its frontmatter is laid out in a way that skillshelf cannot edit safely.")
    return new.encode()


def plan_description(inventory: Inventory, skill: Skill, text: str) -> Plan:
    text, disk = tidied(text), inventory.disk
    if not text:
        raise RefusalError("The description is empty. An agent needs one to choose the skill.")
    if len(text) > DESCRIPTION_LIMIT:
        raise RefusalError(f"A description may have at most {DESCRIPTION_LIMIT:,} characters.")
    refuse_unless_editable(inventory, skill)
    old, new, was = content_of(disk, skill), redescribed(disk, skill, text), meant_description(_text(disk, skill))
    if was == text and not misreaders(inventory, skill, text):
        raise AlreadySoError(f"{skill.name} already has that description.")
    splice = splice_between(skill.key, skill.name, skill.file, old, new)._replace(was=was, text=text)
    plan = Plan(f"Describe {skill.name}", splices=(splice,))
    after = inventory.after(plan)
    edited = after.by_file[skill.file]
    refuse_harm(inventory, skill, edited)
    deaf = misreaders(after, edited, text)
    causes = [f"{inventory.agents[p.agent].title} would not get it. {p.reason}".strip() for p in deaf]
    if deaf and (old == new or {p.agent for p in deaf} >= {p.agent for p in edited.placements}):
        raise RefusalError(f"{causes[0]} Repair its file first.")
    return edit_plan(inventory, plan, [skill], causes)


def undone_edit(splice: Splice, content: bytes) -> Splice | None:
    """What takes an edit back in the file as it is now; None if it is back already. Later work is never lost."""
    if digest(content) == splice.before:
        return None
    if back := splice.reversed().found_in(content):
        return back
    text = content.decode(errors="replace")
    if meant_description(text) == splice.was if splice.text or splice.was else splice.found_in(content):
        return None
    if splice.was and meant_description(text) == splice.text and text.encode() == content:  # only its form has changed
        earlier = with_value(text, _KEY, splice.was).encode()
        back = splice_between(splice.key, splice.name, splice.file, content, earlier)
        return back._replace(was=splice.text, text=splice.was)
    raise RefusalError("What was edited in its file has been changed since, and stays as it is now.")


def _meant_fields(text: str) -> dict[str, object]:
    return read_frontmatter(text.removeprefix("\ufeff").replace("\r\n", "\n")).fields or {}


def _other_fields(text: str) -> dict[str, object]:
    """A value that is invalid as it stands is read in another way once the description no longer spoils the rest."""
    start, end = block_range(text) or (0, 0)
    keys = dict.fromkeys(field.key for field in fields_by_line(text[start:end]))
    fields = {key: str(value).partition(" #")[0].strip() for key, value in _meant_fields(text).items()}
    return {key: fields.get(key) for key in keys | fields if key != _KEY}


def _text(disk: Disk, skill: Skill) -> str:
    content = content_of(disk, skill)
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise RefusalError("Its file is not UTF-8. Repair it first.") from error
    if "\0" in text[:4] or re.match(r"\ufeff?---\r(?!\n)", text):
        raise RefusalError("No agent can read its file as it is saved. Repair it first.")
    return text
