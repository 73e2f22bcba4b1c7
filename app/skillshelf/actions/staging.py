"""Staging changes to see what they would do. Only `apply_staged` touches the user's files."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.session import Session
from skillshelf.analysis.view import View
from skillshelf.model.choices import Staged, StagedBudget, StagedSwitch, TriedDescription
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Target
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT, written_description
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.switching.requests import SwitchRequest, supported_targets
from skillshelf.plans.what_if import ChangedLine, WhatIf, changed_lines, plan_staged, simulate_set
from skillshelf.store.choices import Staging


def staged_changes(session: Session) -> Staged:
    return Staging(session.shelf.folder, session.view.inventory).read()


def stage_switches(
    session: Session, keys: Sequence[SkillKey], target: Target, agent: str = "", here: bool = False
) -> None:
    inventory = session.view.inventory
    if agent not in ("", *inventory.agents):
        raise RefusalError("That agent is not known.")
    subjects = filter(None, map(inventory.subject, keys))
    switches = [
        StagedSwitch(subject.key, SwitchRequest(subject, target).name, target, agent, here) for subject in subjects
    ]
    _update(session, lambda staged: staged.with_switches(switches))


def stage_budget(session: Session, amount: str, describe: bool) -> None:
    view, digits = session.view, re.sub(r"[\s_]|,(?=\d{3})", "", amount)
    if not re.fullmatch(r"[1-9][0-9]{0,11}", digits) and (digits or not describe):
        raise RefusalError("Give the budget as a whole number above 0, such as 12,000.")
    budget = StagedBudget(
        view.agent.id, view.window.model, view.window.tokens, int(digits) if digits else None, describe
    )
    plan_staged(view.inventory, Staged(budget=budget))  # refuses one that the agent would not take
    _update(session, lambda staged: staged._replace(budget=budget))


def try_description(session: Session, skill: Skill, text: str | None = None) -> None:
    """With no text it starts from the skill's own description, unless one is being tried already."""
    if text is None:
        earlier = (tried.text for tried in staged_changes(session).descriptions if tried.key == skill.key)
        text = next(earlier, None) or written_description(session.view.inventory.disk, skill)
    elif len(text) > DESCRIPTION_LIMIT:
        raise RefusalError(f"A description to try may have at most {DESCRIPTION_LIMIT:,} characters.")
    tried = TriedDescription(skill.key, skill.name, text.replace("\r\n", "\n"))
    _update(session, lambda staged: staged.with_description(tried))


Stageable = Literal["switch", "budget", "description", "all"]


def unstage(session: Session, what: Stageable, subject_id: str = "", agent: str = "") -> None:
    edits: dict[str, Callable[[Staged], Staged]] = {
        "switch": lambda staged: staged.without_switch(subject_id, agent),
        "budget": lambda staged: staged._replace(budget=None),
        "description": lambda staged: staged.without_description(subject_id),
        "all": lambda _: Staged(),
    }
    _update(session, edits[what])


def apply_staged(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    outcome = change(session, lambda view: plan_staged(view.inventory, staged_changes(session)), consent)
    if outcome.number:
        _update(session, lambda staged: Staged(descriptions=staged.descriptions))
    return outcome


def _update(session: Session, edit: Callable[[Staged], Staged]) -> None:
    Staging(session.shelf.folder, session.view.inventory).update(edit)
    session.shelf.show_anew()


def simulate_staged(session: Session, staged: Staged) -> tuple[WhatIf, Effect, Sequence[ChangedLine]]:
    view = session.view
    result = view.inventory.cached(WhatIf, lambda: simulate_set(view.inventory, staged), staged)
    after = view.on(result.after)
    return result, effect(view, after), changed_lines(view, after)


def stageable_targets(inventory: Inventory, skill: Skill, only: str, here: bool) -> Sequence[Target]:
    agents = [only] if only else [placement.agent for placement in skill.placements]
    found = {target for agent in agents for target in supported_targets(inventory, skill, agent, here)}
    return [target for target in Target if target in found]


def why_no_budget(view: View) -> str:
    if view.window.budget is None:
        return f"{view.agent.title} has no budget."
    try:
        view.inventory.switches(view.agent.id).budget_edits(view.window, 1)
    except RefusalError as refusal:
        return str(refusal)
    return ""
