"""What the user switched off, and an update, a reinstall or another program has brought back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from skillshelf.analysis.projects import Survey
from skillshelf.plans.history import History
from skillshelf.plans.switching import AlreadySoError, plan_wishes
from skillshelf.plans.wishes import Wish, home_scope, label, level_of
from skillshelf.skills.inventory import Inventory, Skill
from skillshelf.skills.plan import VISIBILITY, Intent, Plan, Target
from skillshelf.skills.repositories import repository_folders
from skillshelf.skills.scope import EVERYWHERE


def comebacks(inventory: Inventory, history: History) -> Sequence[str]:
    """Their names."""
    return list(dict.fromkeys(label(there, i.agent, i.key) for there, i in _broken(inventory, history)))


def plan_reapply(inventory: Inventory, history: History) -> Plan:
    """Each in the scope that it was chosen for."""
    by_project: dict[str, list[Intent]] = defaultdict(list)
    for there, intent in _broken(inventory, history):
        by_project[there.workspace.project].append(intent)
    if not by_project:
        raise AlreadySoError("Nothing has come back.")
    plan = None
    for project, intents in by_project.items():
        there = inventory.at(project).after(plan or Plan(""))
        more = plan_wishes(there, [wish for intent in intents if (wish := wish_for(there, intent))])
        plan = replace(plan.then(more), title="Switch again what came back") if plan else more
    assert plan
    return plan


def plan_acceptance(inventory: Inventory, history: History) -> Plan:
    """Changes no file. It records that what came back may stay."""
    if not (broken := _broken(inventory, history)):
        raise AlreadySoError("Nothing has come back.")
    return Plan("Keep what came back", intents=tuple(intent._replace(target=Target.ON) for _, intent in broken))


def wish_for(inventory: Inventory, intent: Intent) -> Wish | None:
    if (subject := inventory.subject(intent.key)) is None:
        return None
    placement = subject.placement(intent.agent) if isinstance(subject, Skill) else None
    here = intent.scope not in (EVERYWHERE, placement and home_scope(inventory.disk, placement))
    return Wish(subject, intent.target, intent.agent if intent.only_agent else None, here)


def _broken(inventory: Inventory, history: History) -> list[tuple[Inventory, Intent]]:
    """Each choice is judged where it was to hold, so that a project's own exception is no return."""
    if all(intent.target is Target.ON for intent in history.intents):
        return []
    folders = ("", *repository_folders(inventory.disk, inventory.workspace.project))
    present, survey = {agent.id for agent in inventory.present}, Survey(inventory)
    latest = {(i.agent, i.key): i for i in history.intents if i.scope.path in folders and i.agent in present}
    found = []
    for intent in latest.values():
        if not _is_broken(inventory, intent):
            continue
        if intent.scope != EVERYWHERE:
            there = inventory.at(intent.scope.path)
        else:
            there = survey.everywhere([label(inventory, intent.agent, intent.key), intent.key.plugin])
            if intent.key.place and (intent.key.plugin or intent.key not in there.placed(intent.agent)):
                there = inventory  # no setting of a project reaches a plugin's skill, or the project's own elsewhere
        if _is_broken(there, intent):
            found.append((there, intent))
    return found


def _is_broken(inventory: Inventory, intent: Intent) -> bool:
    now = intent.target is not Target.ON and level_of(inventory, intent.agent, intent.key)
    return bool(now and VISIBILITY[now] > VISIBILITY[intent.target])
