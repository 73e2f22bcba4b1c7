"""Reads a skill's description as it is written, and plans to set another."""

import re
from collections.abc import Mapping

from skillshelf.analysis.findings.written import meant_description, meant_fields
from skillshelf.formats.frontmatter_text import block_range, fields_by_line, with_value
from skillshelf.model.disk import Disk
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import is_workflow
from skillshelf.model.plan import Plan, Skipped, Splice, digest, splice_between
from skillshelf.model.wording import some
from skillshelf.plans.edits.guards import (
    IN_A_SCRIPT,
    content_of,
    edit_plan,
    misreaders,
    name_or_count,
    refuse_harm,
    refuse_unless_editable,
)
from skillshelf.plans.switching.planner import AlreadySoError

DESCRIPTION_LIMIT = 10_000  # characters
_KEY = "description"
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def tidied(text: str) -> str:
    """Returns the text without outer whitespace, and without the CRLF by which a browser ends each line."""
    return text.replace("\r\n", "\n").strip()


def written_description(disk: Disk, skill: Skill) -> str:
    """Returns the field as its author meant it, without what an agent appends to it or cuts off."""
    return meant_description(_text(disk, skill)) or skill.placements[0].description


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
    splice = _description_splice(inventory, skill, text)
    plan = Plan(f"Edit the description of {skill.name}", splices=(splice,))
    cautions = _confirm(inventory, inventory.after(plan), skill, splice)
    return edit_plan(inventory, plan, [skill], cautions)


def plan_descriptions(inventory: Inventory, texts: Mapping[Skill, str]) -> Plan:
    """Returns one plan for all the descriptions. It skips each that `plan_description` would refuse."""
    splices: dict[Skill, Splice] = {}
    skipped = []
    unchanged = []
    for skill, text in texts.items():
        try:
            splices[skill] = _description_splice(inventory, skill, text)
        except AlreadySoError:
            unchanged.append(skill.name)
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))

    after = inventory.after(Plan("", splices=tuple(splices.values())))
    kept = []
    cautions = []
    for skill, splice in splices.items():
        try:
            cautions += [f"{skill.name}: {caution}" for caution in _confirm(inventory, after, skill, splice)]
            kept.append(skill)
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))

    plan = Plan(
        title=f"Edit the description of {name_or_count(kept or list(texts))}",
        splices=tuple(splices[skill] for skill in kept),
        skipped=tuple(skipped),
        notes=(f"Already described so: {some(unchanged)}.",) if unchanged else (),
    )
    if not kept:
        return plan
    return edit_plan(inventory, plan, kept, cautions)


def _description_splice(inventory: Inventory, skill: Skill, text: str) -> Splice:
    """Returns the step that sets the description. Raises `AlreadySoError` if every agent gets that one already."""
    text = tidied(text)
    if not text:
        raise RefusalError("The description is empty. An agent needs one to choose the skill.")
    if len(text) > DESCRIPTION_LIMIT:
        raise RefusalError(f"A description may have at most {DESCRIPTION_LIMIT:,} characters.")
    if _COLOUR_CODE.search(text):
        raise RefusalError("The new description holds a terminal's colour codes. Take them out.")
    refuse_unless_editable(inventory, skill)

    old = content_of(inventory.disk, skill)
    new = redescribed(inventory.disk, skill, text)
    earlier_text = meant_description(_text(inventory.disk, skill))
    if earlier_text == text and not misreaders(skill, text):
        raise AlreadySoError(f"{skill.name} already has that description.")
    return splice_between(skill.key, skill.name, skill.file, old, new)._replace(was=earlier_text, text=text)


def _confirm(inventory: Inventory, after: Inventory, skill: Skill, splice: Splice) -> list[str]:
    """Returns a caution for each agent that would not get the description. Refuses an edit that harms or is futile."""
    edited = after.by_file[skill.file]
    refuse_harm(inventory, skill, edited)
    failing = misreaders(edited, splice.text)
    cautions = []
    for placement in failing:
        cautions.append(f"{inventory.agents[placement.agent].title} would not get it. {placement.reason}".strip())
    failing_agents = {placement.agent for placement in failing}
    fails_everywhere = all(placement.agent in failing_agents for placement in edited.placements)
    changes_nothing = splice.before == splice.after
    if failing and (changes_nothing or fails_everywhere):
        raise RefusalError(f"{cautions[0]} Repair its file first.")
    return cautions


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


def _other_fields(text: str) -> dict[str, object]:
    """Returns every field but the description, in a form that can be compared before and after an edit.

    A value that is invalid as it stands is read in another way once the description no longer spoils the rest. So each
    is taken as text, up to any comment.
    """
    start, end = block_range(text) or (0, 0)
    fields: dict[str, object] = dict.fromkeys(field.key for field in fields_by_line(text[start:end]))
    for key, value in meant_fields(text).items():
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
