"""What the user switched off, and an update, a reinstall or another program has brought back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from skillshelf.analysis.projects import Survey
from skillshelf.disk.git import repository_folders
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.plan import VISIBILITY, Intent, Plan, Target
from skillshelf.plans.history import History
from skillshelf.plans.overwritten import overwritten, plan_edits_again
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
    return with_intents(edits, broken)


def with_intents(plan: Plan, intents: Iterable[tuple[Inventory, Intent]]) -> Plan:
    """The plan, and then the steps that meet each intent in the inventory that it comes with."""
    grouped = defaultdict(list)
    for inventory, intent in intents:
        grouped[inventory].append(intent)
    for inventory, group in grouped.items():
        after = inventory.after(plan)
        more = plan_switches(after, [request for intent in group if (request := _request(after, intent))])
        plan = replace(plan.then(more), title=plan.title or more.title)
    return plan


def plan_acceptance(inventory: Inventory, history: History) -> Plan:
    """Changes no file. It records that what came back may stay."""
    intents = tuple(intent._replace(target=Target.ON) for _, intent in _broken(inventory, history))
    forgets = tuple(splice.key for _, splice in overwritten(inventory, history))
    if not intents and not forgets:
        raise AlreadySoError("Nothing has come back.")
    return Plan("Keep what came back", intents=intents, forgets=forgets)


def _request(inventory: Inventory, intent: Intent) -> SwitchRequest | None:
    if (subject := inventory.subject(intent.key)) is None:
        return None
    placement = subject.placement(intent.agent) if isinstance(subject, Skill) else None
    here = intent.scope.path not in ("", placement and home_scope(inventory.disk, placement).path)
    return SwitchRequest(subject, intent.target, intent.agent if intent.only_agent else None, here)


def _broken(inventory: Inventory, history: History) -> list[tuple[Inventory, Intent]]:
    if all(intent.target is Target.ON for intent in history.intents):
        return []
    folders = ("", *repository_folders(inventory.disk, inventory.workspace.project))
    present, survey = {agent.id for agent in inventory.present}, Survey(inventory)
    latest = {(i.agent, i.key): i for i in history.intents if i.scope.path in folders and i.agent in present}
    found = []
    for intent in latest.values():
        if _is_broken(inventory, intent) and _is_broken(there := judged_in(inventory, survey, intent), intent):
            found.append((there, intent))
    return found


def judged_in(inventory: Inventory, survey: Survey, intent: Intent) -> Inventory:
    """A choice for every project is judged in one with no settings of its own, so that an exception does not count."""
    if intent.scope != EVERYWHERE:
        return inventory.at(intent.scope.path)
    if intent.key.plugin and intent.key.place:
        return inventory  # no setting of a project reaches one skill of a plugin
    there = survey.everywhere([label(inventory, intent.agent, intent.key), intent.key.plugin])
    return there if level_of(there, intent.agent, intent.key) else inventory


def _is_broken(inventory: Inventory, intent: Intent) -> bool:
    now = intent.target is not Target.ON and level_of(inventory, intent.agent, intent.key)
    return bool(now and VISIBILITY[now] > VISIBILITY[intent.target])
