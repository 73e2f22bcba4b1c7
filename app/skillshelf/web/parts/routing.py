"""Prepares what the pages say of the router: the skills that it can bring back, and the note for a request."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.actions.matching import Notes, notes_for
from skillshelf.actions.session import Session
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.routing import can_be_offered, hooks_of, installed_hooks, router_is_active
from skillshelf.analysis.view import View
from skillshelf.demo.example import EXAMPLE_REQUEST
from skillshelf.model.catalog import Entry
from skillshelf.model.inventory import Skill
from skillshelf.model.notes import ALERTS, ROUTER
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan
from skillshelf.plans.hooks import turns_on
from skillshelf.web.parts.lists import Excerpt, excerpt
from skillshelf.web.parts.plans import Remarks

_LOST_SHOWN = 5


class LostSkill(NamedTuple):
    skill: Skill
    reason: str


class Rescue(NamedTuple):
    """What the router can do for the user's skills that the catalog cuts."""

    is_active: bool
    offered: int  # it can bring these back
    lost: Sequence[Skill]


class ShownNotes(NamedTuple):
    notes: Notes
    can_turn_on: bool


def rescue_of(view: View) -> Rescue:
    return view.cached(Rescue, lambda: _rescue(view))


def _rescue(view: View) -> Rescue:
    offered = 0
    lost = []
    for entry in _cut_entries(view):
        if can_be_offered(view, entry):
            offered += 1
        elif entry.placement.file in view.inventory.by_file:
            lost.append(view.inventory.by_file[entry.placement.file])
    return Rescue(router_is_active(view), offered, lost)


def _cut_entries(view: View) -> list[Entry]:
    """Returns the entries that the verdict counts as cut."""
    own = [entry for entry in view.catalog.by_file.values() if not entry.built_in]
    return [entry for entry in own if entry.state is not State.DESCRIBED]


def is_router_proposed(view: View) -> bool:
    """Returns whether the router is off, and could bring a description back."""
    return rescue_of(view).offered > 0 and not installed_hooks(view, ROUTER)


def turns_hooks_on(plan: Plan) -> bool:
    return turns_on(plan, ROUTER) or turns_on(plan, ALERTS)


def should_offer_alerts(view: View, applied: Plan) -> bool:
    """Returns whether a plan has just turned the router on, while the alerts are off."""
    return turns_on(applied, ROUTER) and bool(installed_hooks(view, ROUTER)) and not installed_hooks(view, ALERTS)


def with_notes_folded(view: View, remarks: Remarks) -> Remarks:
    """Folds away the notes on hooks, which the user has just read, but for the consent that the agent will ask for."""
    hooks = hooks_of(view)
    notes = [*remarks.notes, *remarks.folded_notes]
    left_to_do = [note for note in notes if hooks and note == hooks.consent]
    return remarks._replace(notes=left_to_do, folded_notes=[note for note in notes if note not in left_to_do])


def with_reasons(view: View, skills: Sequence[Skill]) -> Excerpt[LostSkill]:
    """Returns the first of these skills, each with why its description does not reach the model."""
    first = excerpt(skills, _LOST_SHOWN)
    explained = [LostSkill(skill, diagnose(view, skill).headline) for skill in first.items]
    return Excerpt(explained, first.more)


def shown_notes(session: Session, request: str) -> ShownNotes | None:
    """Returns the router's notes for a request, or None for an agent that cannot have the router."""
    if session.view.agent.hooks is None:
        return None
    return ShownNotes(notes_for(session, request), can_turn_on=not installed_hooks(session.view, ROUTER))


def example_request(session: Session) -> str:
    """Returns a request to try, if this is the demo and the router has something to bring back."""
    has_example = session.shelf.is_demo and rescue_of(session.view).offered > 0
    return EXAMPLE_REQUEST if has_example else ""
