"""What the user switched off, and an update, a reinstall or another program has brought back."""

from collections.abc import Sequence

from skillshelf.plans.history import History
from skillshelf.plans.switching import AlreadySoError, plan_or_refuse
from skillshelf.plans.wishes import Wish, level, place_key, plugins
from skillshelf.skills.inventory import Inventory
from skillshelf.skills.plan import VISIBILITY, Intent, Plan, Target


def comebacks(inventory: Inventory, history: History) -> Sequence[Wish]:
    """The wishes that would put them back."""
    return list(dict.fromkeys(wish for wish, _ in _broken(inventory, history)))


def plan_reapply(inventory: Inventory, history: History) -> Plan:
    if not (wishes := comebacks(inventory, history)):
        raise AlreadySoError("Nothing has come back.")
    return plan_or_refuse(inventory, wishes)


def plan_acceptance(inventory: Inventory, history: History) -> Plan:
    """Changes no file. It records that what came back may stay."""
    accepted = (intent._replace(target=Target.ON) for _, intent in _broken(inventory, history))
    return Plan("Keep what came back", intents=tuple(dict.fromkeys(accepted)))


def _broken(inventory: Inventory, history: History) -> list[tuple[Wish, Intent]]:
    # Of a choice for this project and one for every project, the later counts.
    here = ("", inventory.workspace.project)
    intents = {(i.agent, i.place): i for change in history.changes for i in change.intents if i.project in here}
    agents = {intent.agent for intent in intents.values() if intent.target is not Target.ON}
    found = []
    for agent in (agent.id for agent in inventory.present if agent.id in agents):
        for plugin in plugins(inventory, agent):
            if plugin.on and (intent := intents.get((agent, plugin.key))) and intent.target is Target.OFF:
                found.append((Wish(plugin, Target.OFF, agent, bool(intent.project)), intent))
        for placement in inventory.loadout(agent).placements:
            intent = intents.get((agent, place_key(placement)))
            if intent and VISIBILITY[level(inventory, placement)] > VISIBILITY[intent.target]:
                skill, only = inventory.by_file[placement.file], agent if intent.only_agent else None
                found.append((Wish(skill, intent.target, only, bool(intent.project)), intent))
    return found
