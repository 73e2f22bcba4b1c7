"""What the user switched off, and an update, a reinstall or another program has brought back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from skillshelf.analysis.projects import KnownProjects
from skillshelf.disk.git import repository_folders
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.plan import VISIBILITY, Decision, Plan, Target
from skillshelf.plans.edits.overwritten import overwritten, plan_edits_again
from skillshelf.plans.history import History
from skillshelf.plans.switching.planner import AlreadySoError, plan_switches
from skillshelf.plans.switching.requests import SwitchRequest, home_scope, label, level_of


def names_that_came_back(inventory: Inventory, history: History) -> Sequence[str]:
    """Those that are on again, and those that have lost an edit."""
    switched = [label(there, i.agent, i.key) for there, i in _broken(inventory, history)]
    return list(dict.fromkeys(switched + [skill.name for skill, _ in overwritten(inventory, history)]))


def plan_reapply(inventory: Inventory, history: History) -> Plan:
    broken, lost = _broken(inventory, history), overwritten(inventory, history)
    if not broken and not lost:
        raise AlreadySoError("Nothing has come back.")
    edits = replace(plan_edits_again(inventory, history), title="Reapply what was overwritten") if lost else Plan("")
    return with_decisions(edits, broken)


def with_decisions(plan: Plan, decisions: Iterable[tuple[Inventory, Decision]]) -> Plan:
    """The plan, and then the steps that meet each decision in the inventory that it comes with."""
    grouped = defaultdict(list)
    for inventory, decision in decisions:
        grouped[inventory].append(decision)
    for inventory, group in grouped.items():
        after = inventory.after(plan)
        more = plan_switches(after, [request for decision in group if (request := _request(after, decision))])
        plan = replace(plan.then(more), title=plan.title or more.title)
    return plan


def plan_acceptance(inventory: Inventory, history: History) -> Plan:
    """Changes no file. It records that what came back may stay."""
    decisions = tuple(decision._replace(target=Target.ON) for _, decision in _broken(inventory, history))
    forgets = tuple(splice.key for _, splice in overwritten(inventory, history))
    if not decisions and not forgets:
        raise AlreadySoError("Nothing has come back.")
    return Plan("Keep what came back", decisions=decisions, forgets=forgets)


def _request(inventory: Inventory, decision: Decision) -> SwitchRequest | None:
    if (subject := inventory.subject(decision.key)) is None:
        return None
    placement = subject.placement(decision.agent) if isinstance(subject, Skill) else None
    here = decision.scope.path not in ("", placement and home_scope(inventory.disk, placement).path)
    return SwitchRequest(subject, decision.target, decision.agent if decision.only_agent else None, here)


def _broken(inventory: Inventory, history: History) -> list[tuple[Inventory, Decision]]:
    if all(decision.target is Target.ON for decision in history.decisions):
        return []
    folders = ("", *repository_folders(inventory.disk, inventory.workspace.project))
    present, known_projects = {agent.id for agent in inventory.present}, KnownProjects(inventory)
    latest = {(i.agent, i.key): i for i in history.decisions if i.scope.path in folders and i.agent in present}
    found = []
    for decision in latest.values():
        if _is_broken(inventory, decision) and _is_broken(
            there := judged_in(inventory, known_projects, decision), decision
        ):
            found.append((there, decision))
    return found


def judged_in(inventory: Inventory, known_projects: KnownProjects, decision: Decision) -> Inventory:
    """A choice for every project is judged in one with no settings of its own, so that an exception does not count."""
    if decision.scope != EVERYWHERE:
        return inventory.at(decision.scope.path)
    if decision.key.plugin and decision.key.place:
        return inventory  # no setting of a project reaches one skill of a plugin
    there = known_projects.everywhere([label(inventory, decision.agent, decision.key), decision.key.plugin])
    return there if level_of(there, decision.agent, decision.key) else inventory


def _is_broken(inventory: Inventory, decision: Decision) -> bool:
    now = decision.target is not Target.ON and level_of(inventory, decision.agent, decision.key)
    return bool(now and VISIBILITY[now] > VISIBILITY[decision.target])
