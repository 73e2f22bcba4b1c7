"""Completes an undo, so that each skill and plugin stands as it did before the change.

Reversing the steps is not enough once an update has installed other copies than those that the change moved.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from skillshelf.model import parking
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey
from skillshelf.model.plan import Change, Decision, Move, Plan, Skipped, Target
from skillshelf.plans.came_back import Judged, judged_in, namesakes_meant, with_decisions
from skillshelf.plans.history import History
from skillshelf.plans.switching.move_checks import MoveChecks
from skillshelf.plans.switching.requests import label, level_of, most_visible, own_level
from skillshelf.plans.switching.unparking import Unparking
from skillshelf.plans.undo.side_effects import plugin_key
from skillshelf.plans.undo.steps import ReversedSteps


class Meaning:
    """Goes through the decisions of one change. Each has the `target` that it chose, and the state from `before`."""

    def __init__(
        self, inventory: Inventory, history: History, change: Change, move_checks: MoveChecks, steps: ReversedSteps
    ) -> None:
        self._inventory = inventory
        self._history = history
        self._change = change
        self._known_projects = move_checks.known_projects
        self._steps = steps
        # What later changes chose, by agent and key.
        self._later_choices: dict[tuple[str, SkillKey], set[tuple[Scope, Target]]] = defaultdict(set)
        for later in history.since(change):
            for decision in later.decisions:
                self._later_choices[decision.agent, decision.key].add((decision.scope, decision.target))

    def restore(self, plan: Plan, decisions: Sequence[Decision]) -> Plan:
        """Returns the plan with the steps that are still needed, and with the decisions that the undo records."""
        decisions = [decision for decision in decisions if not self._is_overruled(decision)]
        plan = self._with_missing_steps(plan, decisions)
        return self._with_decisions_back(plan, decisions)

    def _is_overruled(self, decision: Decision) -> bool:
        """Returns whether a later change chose something else. One that only chose the same is taken back too."""
        return bool(self._later_choices[decision.agent, decision.key] - {(decision.scope, decision.target)})

    def _was_chosen_again(self, decision: Decision) -> bool:
        return (decision.scope, decision.target) in self._later_choices[decision.agent, decision.key]

    def _with_missing_steps(self, plan: Plan, decisions: Sequence[Decision]) -> Plan:
        """Adds steps for each skill that the plan so far would leave as the change had it."""
        unparking = Unparking(self._inventory.after(plan))
        moves: list[Move] = []
        notes = []
        unmet: list[Judged] = []
        for decision in self._skills_to_restore(decisions):
            there = self._judged_in(decision)
            after = there.after(plan)
            now = self._own_level(after, decision)
            if now is None:
                continue
            still_holds = _still_holds(decision, now)
            plugin = after.plugins.get(plugin_key(decision.key))
            if plugin is None or plugin.on:
                if still_holds:
                    unmet.append((there, _opposite(decision, decisions)))
            elif self._plugin_went_with_it(decision):
                unmet.append((there, _opposite(decision, decisions)))
            elif decision.before is not Target.OFF:
                # The plugin stays off. The skill is put in place, so that it is there when the plugin comes on.
                if still_holds:
                    moves += unparking.of(after.by_key[decision.key])
                if not there.plugins[plugin.key].on:
                    notes.append(f"{decision.key.place} loads only once its plugin {plugin.name} does.")
        plan = replace(plan, moves=(*plan.moves, *dict.fromkeys(moves)), notes=(*plan.notes, *notes))
        return with_decisions(plan, unmet, self._moved_paths)

    def _skills_to_restore(self, decisions: Sequence[Decision]) -> list[Decision]:
        """Returns the decisions that changed the state of a single skill, and that need to be checked."""
        for_all_projects = {(decision.agent, decision.key) for decision in decisions if decision.scope == EVERYWHERE}
        found = []
        for decision in decisions:
            is_whole_plugin = not decision.key.place
            if is_whole_plugin or decision.before is decision.target:
                continue
            if decision.scope != EVERYWHERE:
                if (decision.agent, decision.key) in for_all_projects:
                    continue  # its `before` was taken halfway through the change, after the step for all projects
                if decision.scope in self._steps.scopes_left_alone:
                    continue  # its settings file is among the skipped already
            found.append(decision)
        return found

    def _own_level(self, inventory: Inventory, decision: Decision) -> Target | None:
        """Returns where the switch of the decision's skill stands, or None if the agent does not find it."""
        if namesakes := namesakes_meant(inventory, decision, self._moved_paths):
            return most_visible(own_level(inventory, placement) for placement in namesakes)
        return level_of(inventory, decision.agent, decision.key, own_level)

    def _moved_paths(self, _key: SkillKey) -> list[str]:
        """Returns the paths that the change moved, each as it is while it is on."""
        return [
            move.source if parking.parks(move.source, move.destination) else move.destination
            for move in self._change.moves
        ]

    def _plugin_went_with_it(self, decision: Decision) -> bool:
        """Returns whether the skill's plugin is off only because a reapply found this skill to be its last."""
        if decision.target is not Target.OFF or not self._was_chosen_again(decision):
            return False
        plugin = plugin_key(decision.key)
        user_switched_it_off = any(last.key == plugin and last.target is Target.OFF for last in self._history.decisions)
        return not user_switched_it_off

    def _with_decisions_back(self, plan: Plan, decisions: Sequence[Decision]) -> Plan:
        """Makes what the undo leaves the user's last word, so that nothing counts as having come back."""
        skipped = list(plan.skipped)
        decisions_back = []
        for decision in decisions:
            after = self._judged_in(decision).after(plan)
            now = level_of(after, decision.agent, decision.key, own_level)
            if now is None:
                now = decision.before
                if self._steps.something_is_gone and decision.before is not decision.target:
                    skipped.append(Skipped(label(after, decision.agent, decision.key), "It is no longer on disk."))
            target = most_visible([now, decision.before])
            decisions_back.append(decision._replace(target=target, before=decision.target))
        return replace(plan, skipped=tuple(dict.fromkeys(skipped)), decisions=tuple(decisions_back))

    def _judged_in(self, decision: Decision) -> Inventory:
        return judged_in(self._inventory, self._known_projects, decision)


def _still_holds(decision: Decision, now: Target) -> bool:
    """Returns whether a skill stands as the decision chose, or is on in any way though it was off before."""
    if now is decision.target:
        return True
    return decision.before is Target.OFF and now is not Target.OFF


def _opposite(decision: Decision, decisions: Sequence[Decision]) -> Decision:
    """Returns the decision for the earlier state. It is for one agent alone if the agents' states differed."""
    differed = any(other.before is not decision.before for other in decisions if other.key == decision.key)
    return decision._replace(target=decision.before, only_agent=decision.only_agent or differed)
