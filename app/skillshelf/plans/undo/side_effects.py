"""Drops the steps of an undo that, after what has happened since the change, would switch something else."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from skillshelf.analysis.projects import names_of
from skillshelf.model.disk import is_within
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.plan import Decision, Plan, Skipped, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.move_checks import MoveChecks
from skillshelf.plans.switching.simulation import Simulation


def without_side_effects(
    plan: Plan, inventory: Inventory, move_checks: MoveChecks, change_title: str, decisions: Sequence[Decision]
) -> Plan:
    """Returns the plan with only its harmless steps. `decisions` are those of the change that it undoes."""
    if problem := next(Simulation(inventory, plan).new_problems(), None):
        plan = replace(plan, moves=(), edits=(), splices=(), links=(), records=())
        return _skipping(plan, change_title, f"That would break {problem}")
    plan = _keeping_plugins_of_single_skills(plan, inventory, decisions)
    decided = {decision.key for decision in decisions}
    plugin_keys = dict.fromkeys(plugin_key(decision.key) for decision in decisions)
    plugins = [inventory.plugins[key] for key in plugin_keys if key in inventory.plugins]
    if not plugins:
        return plan
    other_projects = move_checks.known_projects.others(names_of(inventory, plugins))
    for there in (inventory, *other_projects):
        plan = _keeping_dependencies(plan, there, plugins)
    if not plan.edits:
        plan = _keeping_unlisted_skills_off(plan, inventory, decided)
    return replace(plan, projects=(*plan.projects, *(other.workspace.project for other in other_projects)))


def plugin_key(key: SkillKey) -> SkillKey:
    """Returns the key of the whole plugin that a skill's key belongs to."""
    return key._replace(place="")


def _keeping_plugins_of_single_skills(plan: Plan, inventory: Inventory, decisions: Sequence[Decision]) -> Plan:
    """Keeps a plugin on that would go off only for one of its skills, as it may have gained others since.

    Restoring the meaning then plans that skill afresh.
    """
    at_risk = set()
    for decision in decisions:
        goes_off_again = decision.before is Target.OFF and decision.target is not Target.OFF
        if goes_off_again:
            at_risk.add(plugin_key(decision.key))
    at_risk -= {decision.key for decision in decisions}  # the user switched these as a whole
    if not at_risk:
        return plan
    for plugin in _going_off(inventory, plan):
        if plugin.key in at_risk:
            plan = _without_edits_of(plan, plugin)
    return plan


def _keeping_dependencies(plan: Plan, inventory: Inventory, plugins: Sequence[Plugin]) -> Plan:
    """Leaves each of the change's plugins as it is if another plugin would stop loading without it."""
    own_keys = {plugin.key for plugin in plugins}
    for dependent in _going_off(inventory, plan):
        if dependent.key in own_keys:
            continue
        for plugin in plugins:
            if dependent.name in names_of(inventory, [plugin]):  # these include the plugins that depend on it
                cause = f"The plugin {dependent.name} depends on it, and would stop loading."
                plan = _skipping(_without_edits_of(plan, plugin), f"the plugin {plugin.name}", cause)
    return plan


def _keeping_unlisted_skills_off(plan: Plan, inventory: Inventory, decided: Collection[SkillKey]) -> Plan:
    """Moves nothing in a plugin that would lose the last of its listed skills, and load others in their place."""
    for state_change in Simulation(inventory, plan).state_changes:
        placement = state_change.placement
        comes_on_unasked = state_change.rises and key_of(placement) not in decided
        if not comes_on_unasked or not placement.source.plugin:
            continue
        plugin = inventory.switches(placement.agent).plugins[placement.source.plugin]
        moves = tuple(move for move in plan.moves if not is_within(move.source, plugin.folder))
        plan = _skipping(replace(plan, moves=moves), placement.source.label, f"That would switch {placement.name} on.")
    return plan


def _going_off(inventory: Inventory, plan: Plan) -> list[Plugin]:
    return [plugin for plugin in Simulation(inventory, plan).plugin_state_changes() if not plugin.on]


def _without_edits_of(plan: Plan, plugin: Plugin) -> Plan:
    return replace(plan, edits=tuple(edit for edit in plan.edits if plugin.name not in edit.keys))


def _skipping(plan: Plan, name: str, reason: str) -> Plan:
    return replace(plan, skipped=(*plan.skipped, Skipped(name, reason)))
