"""Switching skills and plugins, and taking that back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.session import Session
from skillshelf.analysis.duplicates.grouping import Kinship
from skillshelf.analysis.duplicates.report import find_duplicates
from skillshelf.analysis.projects import KnownProjects, names_of
from skillshelf.analysis.search.lookup import resolve, resolve_plugin, resolve_source
from skillshelf.analysis.view import View
from skillshelf.model.agent import Agent
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.placement import ENABLED, State
from skillshelf.model.plan import Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.came_back import names_that_came_back, plan_acceptance, plan_reapply
from skillshelf.plans.left_parked import left_parked
from skillshelf.plans.switching.only_here import plan_only_here
from skillshelf.plans.switching.planner import AlreadySoError, plan_or_refuse
from skillshelf.plans.switching.requests import TURNS_ON, SwitchRequest, current_target, level_of, supported_targets
from skillshelf.plans.switching.wording import not_switched
from skillshelf.plans.undo import plan_undo

GONE = "A selected skill is no longer on disk. Nothing was changed."


def find_keys(
    session: Session, target: Target, skills: Sequence[str], plugins: Sequence[str] = (), sources: Sequence[str] = ()
) -> list[SkillKey]:
    """Returns the keys of what the names mean, in the chosen agent or else in any.

    Of several copies with one name, it takes one that the switch would change.
    """
    inventory = session.view.inventory
    agent = session.view.choice.agent
    preferred = (State.OFF,) if target in TURNS_ON else ENABLED
    found: list[Skill | Plugin] = [resolve(inventory, name, agent, preferred) for name in skills]
    for name in plugins:
        found += resolve_plugin(inventory, name, agent)
    for label in sources:
        found += resolve_source(inventory, label, agent)
    return [subject.key for subject in found]


def keys_by_id(session: Session, ids: Iterable[str]) -> list[SkillKey]:
    """Returns the keys of the skills and plugins that a form names. Refuses if one is gone."""
    inventory = session.view.inventory
    plugins = {plugin.id: plugin for plugin in inventory.plugins.values()}
    keys = []
    for wanted in dict.fromkeys(ids):
        subject = inventory.by_id.get(wanted) or plugins.get(wanted)
        if subject is None:
            raise RefusalError(GONE)
        keys.append(subject.key)
    return keys


def switch(
    session: Session,
    keys: Sequence[SkillKey],
    target: Target,
    agent: str | None = None,
    here: bool = False,
    consent: Consent = AT_ONCE,
) -> Outcome:
    """Switches skills and plugins as one change: in one agent or all, and in this project or all."""

    def make_plan(view: View) -> Plan:
        inventory = view.inventory
        _refuse_if_absent(inventory, agent)
        history = session.history
        requests = []
        for subject in _subjects(inventory, keys):
            request = SwitchRequest(subject, target, agent, here)
            if target is Target.BACK_ON and not agent and isinstance(subject, Skill):
                request = request._replace(left_parked=left_parked(subject, history))
            requests.append(request)
        return plan_or_refuse(inventory, requests, history.replaced)

    return change(session, make_plan, consent)


def only_here(
    session: Session, keys: Sequence[SkillKey], agent: str | None = None, consent: Consent = AT_ONCE
) -> Outcome:
    """Switches skills and plugins on in this project and off in the others, as one change."""

    def make_plan(view: View) -> Plan:
        inventory = view.inventory
        _refuse_if_absent(inventory, agent)
        if not keys:
            raise RefusalError("No skill is selected.")
        plan = plan_only_here(inventory, _subjects(inventory, keys), agent, session.history.replaced)
        if not plan.is_empty:
            return plan
        if plan.skipped:
            raise RefusalError(not_switched(plan.skipped, Target.ON, "for this project alone"))
        raise AlreadySoError("That is already on in this project, and off in those with no setting of their own.")

    return change(session, make_plan, consent)


def _refuse_if_absent(inventory: Inventory, agent: str | None) -> None:
    if agent and agent not in (present.id for present in inventory.present):
        raise RefusalError("That agent is not on this machine. Nothing was changed.")


def _subjects(inventory: Inventory, keys: Sequence[SkillKey]) -> list[Skill | Plugin]:
    """Returns the skills and plugins with these keys. Refuses if one is gone."""
    subjects = []
    for key in keys:
        subject = inventory.subject(key)
        if subject is None:
            raise RefusalError(GONE)
        subjects.append(subject)
    return subjects


def keep_copy(session: Session, key: SkillKey, cluster_id: str = "", consent: Consent = AT_ONCE) -> Outcome:
    """Switches off the copies that this one can replace. With no cluster, those that only share its name stay."""

    def make_plan(view: View) -> Plan:
        kept = view.inventory.by_key.get(key)
        if not kept or not kept.enabled:
            raise RefusalError("The copy to keep is no longer on, so nothing was changed.")
        replaced: list[Skill] = []
        for cluster in find_duplicates(view).of(kept):
            is_meant = cluster.id == cluster_id if cluster_id else cluster.kind is not Kinship.SAME_NAME
            if is_meant:
                replaced += cluster.keeping(kept).verdicts.replaceable
        return _plan_off(view, replaced)

    return change(session, make_plan, consent)


def keep_one_of_each(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    """Switches off the spare copies, whose text and files all stay."""

    def make_plan(view: View) -> Plan:
        spare = [copy.skill for copy in find_duplicates(view).spare]
        return _plan_off(view, spare)

    return change(session, make_plan, consent)


def _plan_off(view: View, copies: Sequence[Skill]) -> Plan:
    if not copies:
        raise AlreadySoError("No copy is spare.")
    return plan_or_refuse(view.inventory, [SwitchRequest(skill, Target.OFF) for skill in copies])


def undo(session: Session, number: int | None = None, consent: Consent = AT_ONCE) -> Outcome:
    """Takes back the change with this number, or else the latest one that stands."""
    return change(session, lambda view: plan_undo(view.inventory, session.history, number), consent)


def came_back(session: Session) -> Sequence[str]:
    """Returns the names of the skills whose switch or edit an update has undone."""
    return names_that_came_back(session.view.inventory, session.history)


def reapply(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    """Repeats the switches and edits that an update has undone."""
    return change(session, lambda view: plan_reapply(view.inventory, session.history), consent)


def keep_on(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    """Forgets the choices that what came back goes against."""
    return change(session, lambda view: plan_acceptance(view.inventory, session.history), consent)


class AgentSwitches(NamedTuple):
    """Where one skill's switch stands in one agent, and where it can go for every project and for this one."""

    agent: Agent
    now: Target | State  # a state where the agent does not load it, which no switch may be the cause of
    usual: Target | State  # in a project with no settings of its own
    everywhere: Sequence[Target]
    here: Sequence[Target]


def switches_of(inventory: Inventory, skill: Skill) -> list[AgentSwitches]:
    """Returns the skill's switches in each agent that finds it."""
    elsewhere = KnownProjects(inventory).everywhere(names_of(inventory, [skill]), in_settings=True)
    found = []
    for agent in inventory.present:
        placement = skill.placement(agent.id)
        if placement is None:
            continue
        now = current_target(inventory, skill, agent.id) if placement.state in ENABLED else placement.state
        usual = None if elsewhere is inventory else level_of(elsewhere, agent.id, key_of(placement))
        switches = AgentSwitches(
            agent=agent,
            now=now,
            usual=usual or now,
            everywhere=supported_targets(inventory, skill, agent.id),
            here=supported_targets(inventory, skill, agent.id, here=True),
        )
        found.append(switches)
    return found
