"""Reads a skill's description as it is written, and plans to set another."""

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
    """Returns the line of frontmatter that sets this description."""
    return f"{_KEY}: {quoted(tidied(text))}"


def tidied(text: str) -> str:
    """Returns the text without outer whitespace, and without the CRLF by which a browser ends each line."""
    return text.replace("\r\n", "\n").strip()


def written_description(disk: Disk, skill: Skill) -> str:
    """Returns the field as its author meant it, without what an agent appends to it or cuts off."""
    return meant_description(_text(disk, skill)) or skill.placements[0].description


def meant_description(text: str) -> str:
    """Returns the description in a file's text, read leniently; empty if there is none."""
    value = _meant_fields(text).get(_KEY)
    return str(value).strip() if isinstance(value, str) else ""


def redescribed(disk: Disk, skill: Skill, description: str) -> bytes:
    """Returns the file with this description. All else stays, including any other cause to reject it."""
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
    """Returns the plan that sets the description. Refuses one that no agent would get, or that stops it loading."""
    text = tidied(text)
    if not text:
        raise RefusalError("The description is empty. An agent needs one to choose the skill.")
    if len(text) > DESCRIPTION_LIMIT:
        raise RefusalError(f"A description may have at most {DESCRIPTION_LIMIT:,} characters.")
    refuse_unless_editable(inventory, skill)

    old = content_of(inventory.disk, skill)
    new = redescribed(inventory.disk, skill, text)
    earlier_text = meant_description(_text(inventory.disk, skill))
    if earlier_text == text and not misreaders(skill, text):
        raise AlreadySoError(f"{skill.name} already has that description.")
    splice = splice_between(skill.key, skill.name, skill.file, old, new)._replace(was=earlier_text, text=text)
    plan = Plan(f"Describe {skill.name}", splices=(splice,))

    edited = inventory.after(plan).by_file[skill.file]
    refuse_harm(inventory, skill, edited)
    failing = misreaders(edited, text)
    cautions = []
    for placement in failing:
        cautions.append(f"{inventory.agents[placement.agent].title} would not get it. {placement.reason}".strip())
    failing_agents = {placement.agent for placement in failing}
    fails_everywhere = all(placement.agent in failing_agents for placement in edited.placements)
    if failing and (old == new or fails_everywhere):
        raise RefusalError(f"{cautions[0]} Repair its file first.")
    return edit_plan(inventory, plan, [skill], cautions)


def undone_edit(splice: Splice, content: bytes) -> Splice | None:
    """Returns what takes an edit back in the file as it is now; None if it is back already.

    Later work is never lost: it refuses if the edited lines have been changed since.
    """
    if digest(content) == splice.before:
        return None
    if back := splice.reversed().found_in(content):
        return back
    if _is_back(splice, content):
        return None

    text = content.decode(errors="replace")
    is_utf8 = text.encode() == content
    only_reformatted = meant_description(text) == splice.text
    if splice.was and only_reformatted and is_utf8:
        earlier = with_value(text, _KEY, splice.was).encode()
        back = splice_between(splice.key, splice.name, splice.file, content, earlier)
        return back._replace(was=splice.text, text=splice.was)
    raise RefusalError("What was edited in its file has been changed since, and stays as it is now.")


def _is_back(splice: Splice, content: bytes) -> bool:
    """Returns whether the file has its earlier description again or, after a repair, its earlier lines."""
    is_repair = not splice.text and not splice.was
    if is_repair:
        return splice.found_in(content) is not None
    return meant_description(content.decode(errors="replace")) == splice.was


def _meant_fields(text: str) -> dict[str, object]:
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return read_frontmatter(plain).fields or {}


def _other_fields(text: str) -> dict[str, object]:
    """Returns every field but the description, in a form that can be compared before and after an edit.

    A value that is invalid as it stands is read in another way once the description no longer spoils the rest. So each
    is taken as text, up to any comment.
    """
    start, end = block_range(text) or (0, 0)
    fields: dict[str, object] = dict.fromkeys(field.key for field in fields_by_line(text[start:end]))
    for key, value in _meant_fields(text).items():
        fields[key] = str(value).partition(" #")[0].strip()
    fields.pop(_KEY, None)
    return fields


def _text(disk: Disk, skill: Skill) -> str:
    """Returns the text of a skill's file. Refuses one that needs a repair before it can be edited."""
    content = content_of(disk, skill)
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise RefusalError("Its file is not UTF-8. Repair it first.") from error
    is_utf16 = "\0" in text[:4]
    has_cr_line_ends = re.match(r"\ufeff?---\r(?!\n)", text)
    if is_utf16 or has_cr_line_ends:
        raise RefusalError("No agent can read its file as it is saved. Repair it first.")
    return text
