"""What every way starts from: the draft's own changes, and the switches that the chosen skills need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.view import View
from skillshelf.model.choices import Choice
from skillshelf.model.draft import Draft, Fate, OwnBudget
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.plan import Plan, Skipped, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.edits.descriptions import plan_description
from skillshelf.plans.fit.budget import cheapest_budget, plan_budget
from skillshelf.plans.fit.candidates import Tier
from skillshelf.plans.fit.goal import on_only_in, projects_with_own_choice
from skillshelf.plans.fit.steps import FitStep
from skillshelf.plans.switching.only_here import plan_only_here
from skillshelf.plans.switching.planner import AlreadySoError, plan_switches
from skillshelf.plans.switching.requests import TURNS_ON, Budget, SwitchRequest, current_target, supported_targets

_GONE = "It is no longer on disk."


class Start:
    """Turns the draft's own choices into requests, and plans them together with any further steps."""

    def __init__(self, view: View, draft: Draft) -> None:
        self._view = view
        self._draft = draft
        self._here = draft.options.here
        self._skipped: list[Skipped] = []  # the choices that cannot be carried out
        self._requests: list[SwitchRequest] = []
        self._only_here: dict[str, list[Skill | Plugin]] = {}  # by agent, or under "" for every agent
        self.kept: set[Skill] = set()  # the user has chosen their fate, so the planner leaves them alone
        self.switched_down: set[Skill] = set()  # those among them that are to be less than on
        self._read_switches()
        self._read_packs()

    @property
    def has_changes(self) -> bool:
        """Returns whether the draft asks for anything but a way."""
        return bool(self._requests or self._only_here or self._draft.descriptions or self._draft.options.budget)

    def _read_switches(self) -> None:
        inventory = self._view.inventory
        for switch in self._draft.switches:
            subject = inventory.subject(switch.key)
            if subject is None:
                self._skipped.append(Skipped(switch.name, _GONE))
            elif switch.agent not in ("", *inventory.agents):
                self._skipped.append(Skipped(switch.name, "It is meant for an agent that is not known."))
            elif switch.only_here:
                self._limit_to_project(subject, switch.agent)
            else:
                self._request(subject, switch.target, switch.agent, switch.here or self._here)

    def _read_packs(self) -> None:
        agent = self._view.agent.id
        fates = {choice.name: choice.fate for choice in self._draft.packs if choice.agent == agent}
        if not fates:
            return
        for pack in advice_for(self._view, self._here).packs:
            if pack.name not in fates:
                continue
            self.kept.update(pack.skills)
            for subject in pack.subjects:
                if fates[pack.name] is Fate.OFF:
                    self._request(subject, Target.OFF, agent, self._here)
                elif fates[pack.name] is Fate.ONLY_HERE:
                    self._limit_to_project(subject, agent)

    def _request(self, subject: Skill | Plugin, target: Target, agent: str, here: bool) -> None:
        self._requests.append(SwitchRequest(subject, target, agent or None, here))
        if agent not in ("", self._view.agent.id):
            return
        skills = self._skills_of(subject)
        self.kept.update(skills)
        if target not in TURNS_ON:
            self.switched_down.update(skills)

    def _limit_to_project(self, subject: Skill | Plugin, agent: str) -> None:
        self._only_here.setdefault(agent, []).append(subject)
        self.kept.update(self._skills_of(subject))

    def _skills_of(self, subject: Skill | Plugin) -> list[Skill]:
        if isinstance(subject, Skill):
            return [subject]
        by_file = self._view.inventory.by_file
        placements = self._view.inventory.setup(subject.agent).placements
        return [by_file[placement.file] for placement in placements if placement.source.plugin == subject.name]

    def needed_steps(self, goal: Sequence[Skill], accepted: Sequence[Target]) -> Iterator[FitStep]:
        """Yields a step for each of the goal's skills whose switch stands at none of the accepted targets."""
        view = self._view
        agent = view.agent.id
        for skill in goal:
            now = current_target(view.inventory, skill, agent)
            if now in accepted or skill in self.kept_by_switch:
                continue
            if Target.ON not in supported_targets(view.inventory, skill, agent):
                continue
            gives_up = f"It is {now} now, and is switched on."
            limited_to = projects_with_own_choice(view, skill)
            if limited_to:
                gives_up = on_only_in(view, limited_to)
            request = self._request_to_wake(skill, here=self._here or bool(limited_to))
            yield FitStep(skill.id, Tier.NEEDED, skill.name, Target.ON, gives_up, requests=(request,), skill=skill)

    @cached_property
    def kept_by_switch(self) -> set[Skill]:
        """Returns the skills for which the draft has a switch of its own, which no needed step may overrule."""
        limited = [subject for subjects in self._only_here.values() for subject in subjects]
        return self.switched_down | {skill for subject in limited for skill in self._skills_of(subject)}

    def _request_to_wake(self, skill: Skill, here: bool) -> SwitchRequest:
        """Returns the request that switches the skill on. For one project, a plugin that is off comes on whole."""
        agent = self._view.agent.id
        placement = skill.placement(agent)
        plugins = self._view.inventory.switches(agent).plugins
        plugin = plugins.get(placement.source.plugin) if placement else None
        if here and plugin and not plugin.on:
            return SwitchRequest(plugin, Target.ON, agent, here)
        return SwitchRequest(skill, Target.ON, agent, here)

    def _plan_own_budget(self, inventory: Inventory, own: OwnBudget) -> Plan:
        """Returns the plan of the budget that the user has named, which may be for another agent or window."""
        view = replace(self._view, inventory=inventory, choice=Choice(own.agent, own.model or None, own.tokens))
        if own.amount is None:
            return plan_budget(view, Budget(own.agent, view.window, amount=None, describe=own.describe))
        return plan_budget(view, cheapest_budget(view, own.amount, self._here, own.describe))

    def plan(self, title: str, steps: Sequence[FitStep], budget: Budget | None) -> Plan:
        """Returns one plan of the draft's own changes, these steps and this budget."""
        first = self._edits_and_limits
        inventory = self._view.inventory.after(first)
        requests = [*self._requests, *(request for step in steps for request in step.requests)]
        plan = replace(first, title=title, skipped=(*self._skipped, *first.skipped))
        if not requests and not budget:
            return plan
        switches = plan_switches(inventory, [_for(inventory, request) for request in requests], budget, title)
        return plan.then(switches)

    @cached_property
    def _edits_and_limits(self) -> Plan:
        """Returns the plan that the rest builds on: descriptions, limits to this project, and the own budget."""
        inventory = self._view.inventory
        plan = Plan("")
        for description in self._draft.descriptions:
            skill = inventory.by_key.get(description.key)
            try:
                if skill is None:
                    raise RefusalError(_GONE)
                plan = plan.then(plan_description(inventory, skill, description.text))
            except AlreadySoError:
                continue
            except RefusalError as refusal:
                plan = replace(plan, skipped=(*plan.skipped, Skipped(description.name, str(refusal))))

        for agent, subjects in self._only_here.items():
            after = inventory.after(plan)
            current = [after.subject(subject.key) or subject for subject in subjects]
            plan = plan.then(plan_only_here(after, current, agent or None))

        if own := self._draft.options.budget:
            plan = plan.then(self._plan_own_budget(inventory.after(plan), own))
        return plan


def _for(inventory: Inventory, request: SwitchRequest) -> SwitchRequest:
    """Returns the request with this inventory's own skill or plugin, as it may have been made on another."""
    return request._replace(subject=inventory.subject(request.subject.key) or request.subject)
