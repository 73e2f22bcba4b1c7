"""Editing a skill: its description, a repair of its file, and a link to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.session import Session
from skillshelf.actions.switching import GONE
from skillshelf.analysis.findings.skill import Finding
from skillshelf.analysis.pack_totals import pack_name
from skillshelf.analysis.packs import is_installed
from skillshelf.analysis.search.rows import Query, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Entry, Window
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan, digest
from skillshelf.plans.edits.descriptions import plan_description, plan_descriptions, written_description
from skillshelf.plans.edits.guards import content_of, ownership_cautions, why_not_editable
from skillshelf.plans.edits.linking import plan_links
from skillshelf.plans.edits.repairs import REPAIRABLE, plan_repair, repairable
from skillshelf.plans.effect import WindowEffect, effect
from skillshelf.plans.switching.planner import AlreadySoError


class Editor(NamedTuple):
    """What the form for a description starts from, or why there is none."""

    text: str = ""
    seen: str = ""  # a digest of the file that the text is from
    saves: int = 0  # how often skillshelf has written that file
    cautions: Sequence[str] = ()
    refusal: str = ""


class InWindow(NamedTuple):
    """What a new description would do in one window."""

    window: Window
    state: State
    losers: Sequence[str]  # the skills that would lose their description
    gainers: Sequence[str]


class LinePreview(NamedTuple):
    """The line that one agent would send for a new description."""

    agent: str  # its title
    entry: Entry | None  # with room for all of it; None where it is not in the catalog
    reason: str
    windows: Sequence[InWindow]


def editor_for(session: Session, skill: Skill) -> Editor:
    inventory = session.view.inventory
    if refusal := why_not_editable(skill):
        return Editor(refusal=refusal)
    try:
        text = written_description(inventory.disk, skill)
        content = content_of(inventory.disk, skill)
    except RefusalError as cause:
        return Editor(refusal=str(cause))
    saves = 0
    for past in session.history.changes:
        saves += sum(splice.key == skill.key for splice in past.splices)
    cautions = inventory.cached((Editor, skill.key), lambda: list(ownership_cautions(inventory, [skill])))
    return Editor(text=text, seen=digest(content), saves=saves, cautions=cautions)


def preview_description(view: View, skill: Skill, text: str) -> Sequence[LinePreview]:
    """Returns a preview for each agent that finds the skill, the chosen one first. Refuses what `describe` would."""
    try:
        plan = plan_description(view.inventory, skill, text)
    except AlreadySoError:
        plan = Plan("")
    previews = []
    for before in (view, *view.other_agents):
        if skill.placement(before.agent.id) and before.catalog.known:
            previews.append(_line_preview(before, before.after(plan), skill))
    return previews


def _line_preview(before: View, after: View, skill: Skill) -> LinePreview:
    edited = after.inventory.by_file[skill.file]
    placement = edited.placement(after.agent.id)
    return LinePreview(
        agent=after.agent.title,
        entry=after.catalog_at(_roomy_window(after)).by_file.get(skill.file),
        reason=placement.reason if placement else "",
        windows=[_in_window(after, edited, window) for window in effect(before, after).windows],
    )


def _in_window(after: View, edited: Skill, window: WindowEffect) -> InWindow:
    placement = edited.placement(after.agent.id)
    own_name = placement.name if placement else ""
    return InWindow(
        window=window.after.window,
        state=after.state(edited, window.after),
        losers=[name for name in window.lost if name != own_name],
        gainers=[name for name in window.gained if name != own_name],
    )


def _roomy_window(view: View) -> Window:
    """Returns the view's window with a budget so large that nothing is cut."""
    if not view.window.budget:
        return view.window
    return view.window._replace(budget=view.window.budget + 2 * view.catalog.needed)


def describe(session: Session, key: SkillKey, text: str, seen: str = "", consent: Consent = AT_ONCE) -> Outcome:
    """Sets a skill's description. With the `seen` of an `Editor`, it refuses a file that has changed since."""

    def make_plan(inventory: Inventory, skills: Sequence[Skill]) -> Plan:
        if seen and seen != digest(content_of(inventory.disk, skills[0])):
            raise RefusalError(
                "Its file has changed since it was shown, so nothing was written. Copy your text, and reload the page."
            )
        return plan_description(inventory, skills[0], text)

    return _edit(session, [key], make_plan, consent)


def describe_all(session: Session, texts: Mapping[SkillKey, str], consent: Consent = AT_ONCE) -> Outcome:
    """Sets the descriptions of several skills, as one change."""

    def make_plan(inventory: Inventory, skills: Sequence[Skill]) -> Plan:
        return plan_descriptions(inventory, dict(zip(skills, texts.values(), strict=True)))

    return _edit(session, list(texts), make_plan, consent)


def repair(session: Session, keys: Sequence[SkillKey], consent: Consent = AT_ONCE) -> Outcome:
    """Mends what an agent misreads or rejects in these skills, as one change."""
    return _edit(session, keys, plan_repair, consent)


def with_safe_repair(view: View, findings: Iterable[Finding]) -> list[Skill]:
    """Returns the skills of those findings that a repair clears."""
    candidates = []
    for finding in findings:
        if finding.skill and finding.fault in REPAIRABLE:
            candidates.append(finding.skill)
    if not candidates:
        return []
    skills = tuple(dict.fromkeys(candidates))
    return view.inventory.cached((plan_repair, skills), lambda: repairable(view.inventory, skills))


def link(session: Session, keys: Sequence[SkillKey], consent: Consent = AT_ONCE) -> Outcome:
    """Makes the skills reach the chosen agent, by links."""
    agent = session.view.agent.id
    return _edit(session, keys, lambda inventory, skills: plan_links(inventory, skills, agent), consent)


def skills_of_pack(view: View, typed: str) -> list[Skill]:
    """Returns the installed skills of the pack with that name, whichever agents reach them."""
    query = Query(show="all", pack=pack_name(view.inventory, typed))
    return [row.skill for row in select_rows(view, query) if is_installed(row.skill)]


def _edit(
    session: Session, keys: Sequence[SkillKey], make: Callable[[Inventory, Sequence[Skill]], Plan], consent: Consent
) -> Outcome:
    """Makes a change whose plan needs the keys as skills. Refuses if one is gone."""

    def make_plan(view: View) -> Plan:
        subjects = [view.inventory.subject(key) for key in keys]
        skills = [subject for subject in subjects if isinstance(subject, Skill)]
        if not keys or len(skills) < len(keys):
            raise RefusalError(GONE)
        return make(view.inventory, skills)

    return change(session, make_plan, consent)
