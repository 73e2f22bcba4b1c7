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
from skillshelf.plans.switching.planner import AlreadySoError, plan_or_refuse
from skillshelf.plans.switching.requests import TURNS_ON, SwitchRequest, current_target, level_of, supported_targets
from skillshelf.plans.undo import plan_undo

_GONE = "A selected skill is no longer on disk. Nothing was changed."


def find_keys(
    session: Session, target: Target, skills: Sequence[str], plugins: Sequence[str] = (), sources: Sequence[str] = ()
) -> list[SkillKey]:
    """For a switch, which is for every agent unless one was chosen."""
    inventory, agent = session.view.inventory, session.view.choice.agent
    prefer = (State.OFF,) if target in TURNS_ON else ENABLED
    found: list[Skill | Plugin] = [resolve(inventory, name, agent, prefer) for name in skills]
    found += (plugin for name in plugins for plugin in resolve_plugin(inventory, name, agent))
    found += (skill for label in sources for skill in resolve_source(inventory, label, agent))
    return [subject.key for subject in found]


def keys_by_id(session: Session, ids: Iterable[str]) -> list[SkillKey]:
    inventory = session.view.inventory
    known: dict[str, Skill | Plugin] = {
        **{plugin.id: plugin for plugin in inventory.plugins.values()},
        **inventory.by_id,
    }
    try:
        return [known[wanted].key for wanted in dict.fromkeys(ids)]
    except KeyError as error:
        raise RefusalError(_GONE) from error


def switch(
    session: Session,
    keys: Sequence[SkillKey],
    target: Target,
    agent: str | None = None,
    here: bool = False,
    consent: Consent = AT_ONCE,
) -> Outcome:
    def make_plan(view: View) -> Plan:
        inventory = view.inventory
        if agent and agent not in (present.id for present in inventory.present):
            raise RefusalError("That agent is not on this machine. Nothing was changed.")
        subjects = [subject for key in keys if (subject := inventory.subject(key))]
        if len(subjects) < len(keys):
            raise RefusalError(_GONE)
        requests = [SwitchRequest(subject, target, agent, here) for subject in subjects]
        return plan_or_refuse(inventory, requests, session.history.replaced)

    return change(session, make_plan, consent)


def keep_copy(session: Session, key: SkillKey, cluster_id: str = "", consent: Consent = AT_ONCE) -> Outcome:
    """Switches off the copies that are spare beside this one. With no cluster, those that only share its name stay."""

    def make_plan(view: View) -> Plan:
        kept = view.inventory.by_key.get(key)
        if not kept or not kept.enabled:
            raise RefusalError("The copy to keep is no longer on, so nothing was changed.")
        clusters = find_duplicates(view).of(kept)
        clusters = [c for c in clusters if (c.id == cluster_id if cluster_id else c.kind is not Kinship.SAME_NAME)]
        return _without(view, [skill for cluster in clusters for skill in cluster.keeping(kept).verdicts.spare])

    return change(session, make_plan, consent)


def keep_one_of_each(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    """Switches off each spare copy whose text and files stay."""

    def make_plan(view: View) -> Plan:
        return _without(view, [copy.skill for copy in find_duplicates(view).identical if copy.exact])

    return change(session, make_plan, consent)


def _without(view: View, spare: Sequence[Skill]) -> Plan:
    if not spare:
        raise AlreadySoError("No copy is spare.")
    return plan_or_refuse(view.inventory, [SwitchRequest(skill, Target.OFF) for skill in spare])


def undo(session: Session, number: int | None = None, consent: Consent = AT_ONCE) -> Outcome:
    return change(session, lambda view: plan_undo(view.inventory, session.history, number), consent)


def came_back(session: Session) -> Sequence[str]:
    return names_that_came_back(session.view.inventory, session.history)


def reapply(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    return change(session, lambda view: plan_reapply(view.inventory, session.history), consent)


def keep_on(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    """Forgets the choices that what came back goes against."""
    return change(session, lambda view: plan_acceptance(view.inventory, session.history), consent)


class AgentSwitches(NamedTuple):
    agent: Agent
    now: Target | State  # a state where the agent does not load it, which no switch may be the cause of
    usual: Target | State  # in a project with no settings of its own
    everywhere: Sequence[Target]
    here: Sequence[Target]


def switches_of(inventory: Inventory, skill: Skill) -> list[AgentSwitches]:
    rest = KnownProjects(inventory).everywhere(names_of(inventory, [skill]), in_settings=True)
    return [
        AgentSwitches(
            agent,
            now := current_target(inventory, skill, agent.id) if placement.state in ENABLED else placement.state,
            (rest is not inventory and level_of(rest, agent.id, key_of(placement))) or now,
            supported_targets(inventory, skill, agent.id),
            supported_targets(inventory, skill, agent.id, here=True),
        )
        for agent in inventory.present
        if (placement := skill.placement(agent.id))
    ]
