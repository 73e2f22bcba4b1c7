"""What the user switched off, and an update, a reinstall or another program has brought back."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from skillshelf.analysis.projects import KnownProjects
from skillshelf.disk.git import repository_folders
from skillshelf.model import parked_names, parking
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE, SkillKey
from skillshelf.model.placement import Placement
from skillshelf.model.plan import VISIBILITY, Decision, Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.edits.overwritten import overwritten, plan_edits_again
from skillshelf.plans.history import History
from skillshelf.plans.switching.planner import AlreadySoError, plan_switches
from skillshelf.plans.switching.requests import SwitchRequest, home_scope, label, level, level_of, most_visible

Judged = tuple[Inventory, Decision]  # a decision, with the inventory of the project in which it is judged
# Gives the paths that were moved for a key's sake, each as it is while it is on. See `namesakes_meant`.
MovedPaths = Callable[[SkillKey], Iterable[str]]


def names_that_came_back(inventory: Inventory, history: History) -> Sequence[str]:
    """Returns the names of the skills and plugins that are on again, and of the skills that have lost an edit."""
    return list(what_came_back(inventory, history))


def what_came_back(inventory: Inventory, history: History) -> dict[str, SkillKey]:
    """Returns a key for each name of `names_that_came_back`."""
    found = {}
    for there, decision in _broken(inventory, history):
        found[label(there, decision.agent, decision.key)] = decision.key
    for skill, splice in overwritten(inventory, history):
        found[skill.name] = splice.key
    return found


def plan_reapply(inventory: Inventory, history: History) -> Plan:
    """Returns the plan that makes the lost edits again, and switches what came back as the user had it."""
    broken = _broken(inventory, history)
    if overwritten(inventory, history):
        plan = replace(plan_edits_again(inventory, history), title="Reapply what was overwritten")
    elif broken:
        plan = Plan("")
    else:
        raise AlreadySoError("Nothing has come back.")
    return with_decisions(plan, broken, partial(_left_parked, history))


def plan_acceptance(inventory: Inventory, history: History) -> Plan:
    """Returns a plan that changes no file, and records that what came back may stay."""
    decisions = tuple(decision._replace(target=Target.ON) for _, decision in _broken(inventory, history))
    forgets = tuple(splice.key for _, splice in overwritten(inventory, history))
    if not decisions and not forgets:
        raise AlreadySoError("Nothing has come back.")
    return Plan("Keep what came back", decisions=decisions, forgets=forgets)


def with_decisions(plan: Plan, decisions: Iterable[Judged], moved: MovedPaths) -> Plan:
    """Returns the plan, followed by the steps that meet each decision in the inventory that it comes with."""
    by_inventory = defaultdict(list)
    for inventory, decision in decisions:
        by_inventory[inventory].append(decision)
    for inventory, group in by_inventory.items():
        after = inventory.after(plan)
        requests = []
        for decision in group:
            requests += [_request(after, decision, subject) for subject in _subjects(after, decision, moved)]
        more = plan_switches(after, requests)
        plan = replace(plan.then(more), title=plan.title or more.title)
    return plan


def _subjects(inventory: Inventory, decision: Decision, moved: MovedPaths) -> list[Skill | Plugin]:
    """Returns the skills or the plugin that the decision is about; none if they are gone."""
    if namesakes := namesakes_meant(inventory, decision, moved):
        return [inventory.by_file[placement.file] for placement in namesakes]
    subject = inventory.subject(decision.key)
    return [subject] if subject else []


def _request(inventory: Inventory, decision: Decision, subject: Skill | Plugin) -> SwitchRequest:
    placement = subject.placement(decision.agent) if isinstance(subject, Skill) else None
    # A decision that holds wherever the agent finds the skill is not one for a single project.
    here = bool(decision.scope.path)
    if placement and decision.scope.path == home_scope(inventory.disk, placement).path:
        here = False
    agent = decision.agent if decision.only_agent else None
    return SwitchRequest(subject, decision.target, agent, here)


def namesakes_meant(inventory: Inventory, decision: Decision, moved: MovedPaths) -> list[Placement]:
    """Returns what a decision is about if its key names several things, and else nothing.

    A plugin can give one name, and so one key, to a command and to a skill. The moves tell which the user switched.
    Where they do not, it was all of them.
    """
    if not decision.key.plugin or not decision.key.place:
        return []
    by_ending: dict[tuple[str, ...], Placement] = {}
    for placement in inventory.placed(decision.agent).get(decision.key, ()):
        ending = _ending(os.path.join(placement.source.root, parked_names.original(placement.entry)))
        if ending not in by_ending or not placement.parked:  # a parked copy yields to one that has taken its place
            by_ending[ending] = placement
    if len(by_ending) < 2:
        return []
    endings = {_ending(path) for path in moved(decision.key)}
    meant = [placement for ending, placement in by_ending.items() if ending in endings]
    return meant or list(by_ending.values())


def _ending(path: str) -> tuple[str, ...]:
    """Returns the last two parts of a path, such as `commands/glaze.md`, which an update leaves as they are."""
    return tuple(path.split(os.sep)[-2:])


def _left_parked(history: History, key: SkillKey) -> list[str]:
    """Returns the paths that were parked for this key's sake and not brought back since."""
    parked = {}
    for move in history.moves_with(key):
        if parking.parks(move.source, move.destination):
            parked[_ending(move.source)] = move.source
        else:
            parked.pop(_ending(move.destination), None)
    return list(parked.values())


def _broken(inventory: Inventory, history: History) -> list[Judged]:
    """Returns the user's last decisions for this project that no longer hold."""
    if all(decision.target is Target.ON for decision in history.decisions):
        return []
    known_projects = KnownProjects(inventory)
    broken = []
    for decision in _last_decisions_here(inventory, history):
        if not _is_broken(inventory, history, decision):
            continue
        there = judged_in(inventory, known_projects, decision)
        if _is_broken(there, history, decision):
            broken.append((there, decision))
    return broken


def _last_decisions_here(inventory: Inventory, history: History) -> Iterable[Decision]:
    """Returns the last decision that reaches this project, for each skill or plugin in each agent that is present."""
    scope_paths = (EVERYWHERE.path, *repository_folders(inventory.disk, inventory.workspace.project))
    present = {agent.id for agent in inventory.present}
    latest = {}
    for decision in history.decisions:
        if decision.scope.path in scope_paths and decision.agent in present:
            latest[decision.agent, decision.key] = decision
    return latest.values()


def judged_in(inventory: Inventory, known_projects: KnownProjects, decision: Decision) -> Inventory:
    """Returns the inventory that shows whether a decision holds.

    A choice for every project is judged in one with no settings of its own, so that an exception does not count.
    """
    if decision.scope != EVERYWHERE:
        return inventory.at(decision.scope.path)
    if decision.key.plugin and decision.key.place:
        return inventory  # no setting of a project reaches one skill of a plugin
    names = [label(inventory, decision.agent, decision.key), decision.key.plugin]
    plain_project = known_projects.everywhere(names)
    if level_of(plain_project, decision.agent, decision.key) is None:
        return inventory  # only this project has it
    return plain_project


def _is_broken(inventory: Inventory, history: History, decision: Decision) -> bool:
    """Returns whether the skill or plugin is more visible than the user chose."""
    if decision.target is Target.ON:
        return False
    now = level_of(inventory, decision.agent, decision.key)
    if now is None or VISIBILITY[now] <= VISIBILITY[decision.target]:
        return False
    if namesakes := namesakes_meant(inventory, decision, partial(_left_parked, history)):
        now = most_visible(level(inventory, placement) for placement in namesakes)
    return VISIBILITY[now] > VISIBILITY[decision.target]
