"""Editing a skill: its description, a repair of its file, and a link to it."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.session import Session
from skillshelf.analysis.findings.skill import Finding
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Entry, Window
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan, digest
from skillshelf.plans.edits.descriptions import plan_description, written_description
from skillshelf.plans.edits.guards import content_of, ownership_cautions, why_not_editable
from skillshelf.plans.edits.linking import plan_links
from skillshelf.plans.edits.repairs import REPAIRABLE, plan_repair, repairable
from skillshelf.plans.effect import effect
from skillshelf.plans.switching.planner import AlreadySoError


class Editor(NamedTuple):
    text: str = ""
    seen: str = ""  # a digest of the file that the text is from
    saves: int = 0  # how often skillshelf has written that file
    cautions: Sequence[str] = ()
    refusal: str = ""


class InWindow(NamedTuple):
    window: Window
    state: State
    losers: Sequence[str]  # the skills that would lose their description
    gainers: Sequence[str]


class LinePreview(NamedTuple):
    agent: str  # its title
    entry: Entry | None  # with room for all of it; None where it is not in the catalog
    reason: str
    windows: Sequence[InWindow]


def editor_for(session: Session, skill: Skill) -> Editor:
    inventory = session.view.inventory
    if refusal := why_not_editable(skill):
        return Editor(refusal=refusal)
    try:
        text, content = written_description(inventory.disk, skill), content_of(inventory.disk, skill)
    except RefusalError as cause:
        return Editor(refusal=str(cause))
    saves = sum(splice.key == skill.key for past in session.history.changes for splice in past.splices)
    cautions = inventory.cached((Editor, skill.key), lambda: list(ownership_cautions(inventory, [skill])))
    return Editor(text, digest(content), saves, cautions)


def preview_description(view: View, skill: Skill, text: str) -> Sequence[LinePreview]:
    """For each agent that finds the skill, the chosen one first. Refuses what `describe` would."""
    try:
        plan = plan_description(view.inventory, skill, text)
    except AlreadySoError:
        plan = Plan("")
    views = (one for one in (view, *view.other_agents) if skill.placement(one.agent.id) and one.catalog.known)
    return [_line_preview(one, one.after(plan), skill) for one in views]


def _line_preview(before: View, after: View, skill: Skill) -> LinePreview:
    edited = after.inventory.by_file[skill.file]
    placement = edited.placement(after.agent.id)
    own = placement.name if placement else ""
    windows = [
        InWindow(
            one.after.window,
            after.state(edited, one.after),
            [name for name in one.lost if name != own],
            [name for name in one.gained if name != own],
        )
        for one in effect(before, after).windows
    ]
    roomy = after.window._replace(budget=after.window.budget and 2 * after.catalog.needed + after.window.budget)
    entry = after.catalog_at(roomy).by_file.get(skill.file)
    return LinePreview(after.agent.title, entry, placement.reason if placement else "", windows)


def describe(session: Session, key: SkillKey, text: str, seen: str = "", consent: Consent = AT_ONCE) -> Outcome:
    """`seen` is as in `Editor`."""

    def make_plan(inventory: Inventory, skills: Sequence[Skill]) -> Plan:
        if seen and seen != digest(content_of(inventory.disk, skills[0])):
            raise RefusalError(
                "Its file has changed since it was shown, so nothing was written. Copy your text, and reload the page."
            )
        return plan_description(inventory, skills[0], text)

    return _edit(session, [key], make_plan, consent)


def repair(session: Session, keys: Sequence[SkillKey], consent: Consent = AT_ONCE) -> Outcome:
    return _edit(session, keys, plan_repair, consent)


def with_safe_repair(view: View, findings: Iterable[Finding]) -> list[Skill]:
    """The skills of those findings that a repair clears."""
    inventory = view.inventory
    skills = tuple(dict.fromkeys(found.skill for found in findings if found.skill and found.fault in REPAIRABLE))
    return inventory.cached((plan_repair, skills), lambda: repairable(inventory, skills)) if skills else []


def link(session: Session, keys: Sequence[SkillKey], consent: Consent = AT_ONCE) -> Outcome:
    """Into the chosen agent."""
    agent = session.view.agent.id
    return _edit(session, keys, lambda inventory, skills: plan_links(inventory, skills, agent), consent)


def _edit(
    session: Session, keys: Sequence[SkillKey], make: Callable[[Inventory, Sequence[Skill]], Plan], consent: Consent
) -> Outcome:
    def make_plan(view: View) -> Plan:
        skills = [skill for key in keys if isinstance(skill := view.inventory.subject(key), Skill)]
        if not keys or len(skills) < len(keys):
            raise RefusalError("A selected skill is no longer on disk. Nothing was changed.")
        return make(view.inventory, skills)

    return change(session, make_plan, consent)
