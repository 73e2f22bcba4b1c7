"""Pins: the skills that must reach the model, in every project or in one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.looking import find_skill
from skillshelf.actions.session import Session
from skillshelf.analysis.pins import is_gone, pin_of, pinned_skills, project_scope
from skillshelf.analysis.routing import pins_in_start_note, router_is_active
from skillshelf.analysis.view import View
from skillshelf.model.choices import Pin
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import EVERYWHERE, Scope, widest
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan
from skillshelf.model.wording import count, some
from skillshelf.plans.fit.goal import read_by_agent, states
from skillshelf.plans.switching.planner import AlreadySoError
from skillshelf.store.choices import Pins


class Pinned(NamedTuple):
    """The pins that hold in one project."""

    skills: Mapping[Skill, Pin]
    absent: Sequence[Pin]  # their skills are gone, or in another project
    problem: str = ""
    gone: Sequence[Pin] = ()  # those of the absent ones whose skills are on disk nowhere


class Reach(StrEnum):
    """How a pin's description gets to the model."""

    CATALOG = "catalog"
    ROUTER = "router"
    NEEDS_ROUTER = "needs router"  # it does not, and would if the router were on and allowed to run
    LOST = "lost"


class PinState(NamedTuple):
    skill: Skill
    pin: Pin
    state: State  # in the catalog
    reach: Reach

    @property
    def is_in_start_note(self) -> bool:
        """Returns whether the router gives its description, whenever the agent runs the hooks."""
        return self.reach in (Reach.ROUTER, Reach.NEEDS_ROUTER)

    @property
    def reaches_model(self) -> bool:
        return self.reach in (Reach.CATALOG, Reach.ROUTER)


def pinned(session: Session) -> Pinned:
    """Returns this project's pins. A damaged file of pins must not take a page down, so it is only a problem."""
    inventory = session.view.inventory
    try:
        pins = Pins(session.shelf.folder).holding_in(project_scope(inventory))
    except RefusalError as refusal:
        return Pinned({}, (), str(refusal))
    found = pinned_skills(inventory, pins)
    skills = {skill: pin for pin, skill in found.items()}
    absent = [pin for pin in pins if pin not in found]
    return Pinned(skills, absent, gone=[pin for pin in absent if is_gone(inventory, pin)])


def pinned_files(session: Session) -> set[str]:
    return {skill.file for skill in pinned(session).skills}


def pin_states(session: Session) -> list[PinState]:
    """Returns how each pin that the chosen agent reads gets to its model."""
    view = session.view
    pins = pinned(session).skills
    if not pins:
        return []
    in_note = pins_in_start_note(view)
    by_router = Reach.ROUTER if router_is_active(view) else Reach.NEEDS_ROUTER

    found = []
    for skill, state in states(view, read_by_agent(view, pins)).items():
        if state is State.DESCRIBED:
            reach = Reach.CATALOG
        elif skill in in_note:
            reach = by_router
        else:
            reach = Reach.LOST
        found.append(PinState(skill, pins[skill], state, reach))
    return found


def pin(session: Session, skills: Iterable[Skill], here: bool = False, consent: Consent = AT_ONCE) -> Outcome:
    wanted = list(skills)

    def make_plan(view: View) -> Plan:
        plan = plan_pinning(session, wanted, project_scope(view.inventory) if here else EVERYWHERE)
        if plan.is_empty:
            raise AlreadySoError(f"Already pinned: {some([skill.name for skill in wanted])}.")
        return plan

    prepare_pins(session, consent)
    return change(session, make_plan, consent)


def prepare_pins(session: Session, consent: Consent) -> None:
    """Saves pins of an earlier format in the one that a plan's steps expect. Call it only for a change."""
    if not consent.dry_run:
        Pins(session.shelf.folder).bring_up_to_date()


def plan_pinning(session: Session, skills: Sequence[Skill], scope: Scope) -> Plan:
    """Returns the plan that pins those of the skills that are not pinned in this scope yet."""
    stored = Pins(session.shelf.folder)
    taken = {key for pin in stored.all() if pin.scope == scope for key in pin.keys}
    new = []
    for skill in dict.fromkeys(skills):
        pin = pin_of(skill)._replace(scope=scope)
        if not pin.keys:
            raise RefusalError(f"No agent loads {pin.name}, so it cannot be pinned.")
        if taken.isdisjoint(pin.keys):
            new.append(pin)
    return Plan(f"Pin {_names(new)}", records=tuple(map(stored.adding, new)), scope=scope)


def find_pins(session: Session, typed: Sequence[str], here: bool) -> list[Pin]:
    """Returns the pins of these skills that hold in this project, or with no skill named every pin.

    `here` leaves out those that are not for this project alone.
    """
    scope = project_scope(session.view.inventory)
    stored = Pins(session.shelf.folder)
    holding = stored.holding_in(scope)
    if not typed:
        return [pin for pin in stored.all() if pin.scope == scope or not here]

    found = []
    for name in typed:
        named = _pins_called(session, name, holding)
        wanted = [pin for pin in named if pin.scope == scope or not here]
        if named and not wanted:
            raise RefusalError(f"{named[0].name} is pinned for every project. Unpin it without --here.")
        found += wanted
    return found


def _pins_called(session: Session, typed: str, pins: Sequence[Pin]) -> list[Pin]:
    """Returns the pins by their own name if they have it, as their skill may be gone, and else by their skill's."""
    named = [pin for pin in pins if pin.name == typed]
    if named:
        return named
    keys = set(pin_of(find_skill(session, typed)).keys)
    return [pin for pin in pins if keys.intersection(pin.keys)]


def unpin(session: Session, ids: Collection[str], consent: Consent = AT_ONCE) -> Outcome:
    def make_plan(_view: View) -> Plan:
        going = [pin for pin in Pins(session.shelf.folder).all() if pin.id in ids]
        if not going:
            raise AlreadySoError("There is no such pin.")
        return plan_unpinning(session, going)

    prepare_pins(session, consent)
    return change(session, make_plan, consent)


def plan_unpinning(session: Session, pins: Sequence[Pin]) -> Plan:
    stored = Pins(session.shelf.folder)
    scope = widest(pin.scope for pin in pins)
    return Plan(f"Unpin {_names(pins)}", records=tuple(map(stored.removing, pins)), scope=scope)


def _names(pins: Sequence[Pin]) -> str:
    return pins[0].name if len(pins) == 1 else count(len(pins), "skill")
