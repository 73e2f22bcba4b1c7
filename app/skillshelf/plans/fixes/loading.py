"""The fixes that get a skill read or listed. It may still lack room afterwards."""

from dataclasses import replace

from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ACTIVE, ENABLED, WITH_TEXT, Placement, State, is_switchable
from skillshelf.model.plan import Plan, Target
from skillshelf.plans.edits.guards import file_after
from skillshelf.plans.edits.linking import plan_links
from skillshelf.plans.edits.repairs import plan_repair
from skillshelf.plans.fit.budget import plan_budget, token_price
from skillshelf.plans.fit.goal import on_only_in, projects_with_own_choice, states
from skillshelf.plans.fixes.fix import Fix, Remedy, typed_name
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget, SwitchRequest

_HELD_BACK = (State.OFF, State.NOT_LOADED, State.MANUAL_ONLY, State.NAME_ONLY)


class LoadingFixes:
    """Each method returns its fix, or None if that does not apply or does not work."""

    def __init__(self, view: View, skill: Skill) -> None:
        self._view = view
        self._inventory = view.inventory
        self._agent = view.agent.id
        self._skill = skill
        self._placement = skill.placement(self._agent)

    def switch_on(self) -> Fix | None:
        """Uses its own switch or its plugin's; for this project alone if it is held back here, or on only in others."""
        placement = self._placement
        if not placement or placement.state not in _HELD_BACK or not is_switchable(placement):
            return None
        request, fix = self._switch_for(placement)
        limited_to = projects_with_own_choice(self._view, self._skill)
        if limited_to:
            fix = fix._replace(action=f"{fix.action} {on_only_in(self._view, limited_to)}")

        scopes_to_try = [True] if limited_to else [False, True]  # as values of `here`
        for here in scopes_to_try:
            plan = plan_switches(self._inventory, [request._replace(here=here)])
            if not plan.is_empty and self._state_after(plan) is not self._view.state(self._skill):
                command = [*fix.command, "--here"] if here else fix.command
                return self._if_it_loads(fix._replace(plan=plan, command=command))
        return None

    def _switch_for(self, placement: Placement) -> tuple[SwitchRequest, Fix]:
        """Returns the request that switches the skill on, and its fix without a plan."""
        plugin = self._inventory.switches(self._agent).plugins.get(placement.source.plugin)
        if plugin and not plugin.on:
            request = SwitchRequest(plugin, Target.ON, self._agent)
            action = f"Switch on its plugin, {plugin.name}."
            command = ["enable", "--plugin", plugin.name]
        else:
            # A parked skill comes back for every agent.
            request = SwitchRequest(self._skill, Target.BACK_ON, None if placement.parked else self._agent)
            action = "Switch it on."
            command = ["enable", typed_name(self._view, self._skill)]
        if request.agent:
            command += ["--agent", self._agent]
        return request, Fix(Remedy.ON, action, command=command)

    def descriptions_on(self) -> Fix | None:
        """Switches on the descriptions of an agent that sends only names."""
        view = self._view
        if not self._inventory.switches(self._agent).describing_edits():
            return None
        plan = plan_budget(view, Budget(self._agent, view.window, amount=None, describe=True))
        plan = replace(plan, title=f"Switch descriptions on in {view.agent.title}")
        state = self._state_after(plan)
        if state not in WITH_TEXT:
            return None
        price = f"It is then {state}. {token_price(view, view.after(plan))}"
        command = ["fit", "--descriptions", "--apply", "--agent", self._agent]
        return Fix(Remedy.DESCRIPTIONS, f"{plan.title}, which sends only names now.", price, plan, command)

    def repair(self) -> Fix | None:
        placement = self._placement
        if not placement:
            return None
        if placement.state in ENABLED and not misreading(self._inventory, placement):
            return None
        plan = plan_repair(self._inventory, [self._skill])
        what = "".join(plan.notes).removeprefix(f"{self._skill.name}: ")
        command = ["repair", typed_name(self._view, self._skill)]
        return self._if_it_loads(Fix(Remedy.REPAIR, f"Repair its file: {what}", plan=plan, command=command))

    def link(self) -> Fix | None:
        plan = plan_links(self._inventory, [self._skill], self._agent)
        action = " ".join(f"{link.sentence(self._inventory.workspace.shorten)}." for link in plan.links)
        command = ["link", typed_name(self._view, self._skill)]
        return self._if_it_loads(Fix(Remedy.LINK, action, plan=plan, command=command))

    def rival(self) -> Fix | None:
        """Switches off the namesake that shadows the skill."""
        winner = self._winner()
        if winner is None:
            return None
        rival = self._inventory.by_file[winner.file]
        plan = plan_switches(self._inventory, [SwitchRequest(rival, Target.OFF, self._agent)])
        if plan.is_empty or self._state_after(plan) in (State.SHADOWED, State.OFF):
            return None
        where = self._inventory.workspace.shorten(winner.path) or "the built-in one"
        command = ["disable", typed_name(self._view, rival), "--agent", self._agent]
        return self._if_it_loads(Fix(Remedy.RIVAL, f"Switch off its rival, {where}.", plan=plan, command=command))

    def _winner(self) -> Placement | None:
        shadowed = self._placement
        if not shadowed or shadowed.state is not State.SHADOWED:
            return None
        for placement in self._view.setup.placements:
            if placement.state in ACTIVE and placement.name == shadowed.name and placement.file != shadowed.file:
                return placement
        return None

    def _state_after(self, plan: Plan) -> State:
        after = self._view.after(plan)
        skill = after.inventory.by_file.get(file_after(plan, self._skill.file), self._skill)
        return states(after, [skill])[skill]

    def _if_it_loads(self, fix: Fix) -> Fix | None:
        """Returns the fix with its price, if the agent loads the skill afterwards."""
        if not fix.plan or fix.plan.is_empty:
            return None
        state = self._state_after(fix.plan)
        if state not in ENABLED:
            return None
        return fix._replace(price=" ".join([f"It is then {state}.", *fix.plan.cautions]))
