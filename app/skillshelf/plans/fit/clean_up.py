"""A clean-up in three decisions, which builds one plan: packs, spare copies, and the skills to keep described."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.duplicates import Redundant, find_duplicates
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Plan, Target
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.fit.goal import Goal, in_use, read_by_agent
from skillshelf.plans.fit.packs import ListedPack, coverage, listed_packs
from skillshelf.plans.fit.planner import Fit, both_ways, settings_of
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget, SwitchRequest


class Answers(NamedTuple):
    """Where the user has departed from the advice, by id."""

    packs: frozenset[str] = frozenset()
    copies: frozenset[str] = frozenset()
    skills: frozenset[str] = frozenset()
    raise_budget: bool | None = None


class CleanUp:
    """Each decision is made on the result of those before it, and is worked out only when it is asked for."""

    def __init__(self, view: View, pins: Collection[Skill], answers: Answers) -> None:
        self.view, self.answers = view, answers
        self.coverage = coverage(view)
        self.packs = listed_packs(view)
        self._pins = read_by_agent(view, pins)

    def is_advised_off(self, pack: ListedPack) -> bool:
        """The logs do not show the use of a hook or a server, so a pack with one is left to the user."""
        return self.coverage.enough and not (pack.uses or pack.extras or self.has_pin(pack))

    def has_pin(self, pack: ListedPack) -> bool:
        return any(pin in pack.skills for pin in self._pins)

    @cached_property
    def packs_off(self) -> Sequence[ListedPack]:
        return [pack for pack in self.packs if self.is_advised_off(pack) != (pack.id in self.answers.packs)]

    @cached_property
    def copies(self) -> Sequence[Redundant]:
        """Of what the packs leave, so that a copy never goes together with the one that stands in for it."""
        left = self._after(self._pack_requests).catalog.by_file
        exact = (copy for copy in find_duplicates(self.view).identical if copy.exact and copy.skill not in self._pins)
        return [copy for copy in exact if copy.skill.file in left and copy.kept.file in left]

    @cached_property
    def copies_off(self) -> Sequence[Redundant]:
        """One in use stays unless the user says otherwise, as its name is a habit."""
        return [
            c
            for c in self.copies
            if bool(self.view.usage.of(c.skill).least_uses) == (c.skill.id in self.answers.copies)
        ]

    @cached_property
    def offered(self) -> Sequence[Skill]:
        """The pins, those in use, and those that the user has added."""
        added = filter(None, map(self.view.inventory.by_id.get, sorted(self.answers.skills)))
        return [
            skill for skill in dict.fromkeys([*self._advised, *read_by_agent(self.view, added)]) if self.stays(skill)
        ]

    def stays(self, skill: Skill) -> bool:
        return skill not in self._gone

    @cached_property
    def kept(self) -> Sequence[Skill]:
        return [skill for skill in self.offered if (skill in self._advised) != (skill.id in self.answers.skills)]

    @cached_property
    def ways(self) -> tuple[Fit, Fit | None]:
        """To get the kept skills described: within the budget, and by raising it. A pack that stays is left whole."""
        tidied = self._after(self._tidying)
        skills = filter(None, (tidied.inventory.by_id.get(skill.id) for skill in self.kept))
        spared = frozenset(pack.id for pack in self.packs if pack not in self.packs_off)
        return both_ways(tidied, Goal(tuple(skills), pinned=True), spared)

    @property
    def fit(self) -> Fit:
        """Unless the user has chosen, the budget rises where the other way fails, or rests on too few logs."""
        within, raised = self.ways
        wanted = self.answers.raise_budget
        if wanted is None:
            wanted = bool(within.obstacle) or not self.coverage.enough
        return raised if raised and not raised.obstacle and wanted else within

    def plan(self, decisions: int = 3) -> Plan:
        if decisions < 3:
            return self._planned(self._tidying if decisions == 2 else self._pack_requests)
        more = (request for step in self.fit.steps for request in step.requests)
        known = (
            request._replace(subject=self.view.inventory.subject(request.subject.key) or request.subject)
            for request in more
        )
        plan = self._planned([*self._tidying, *known], settings_of(self.view, self.fit.steps, self.fit.budget))
        return replace(plan, title=f"Clean up {self.view.agent.title}")

    def effect(self, decisions: int) -> Effect:
        """Of the first so many together."""
        return effect(self.view, self.view.after(self.plan(decisions)))

    @cached_property
    def _advised(self) -> Sequence[Skill]:
        return [*self._pins, *in_use(self.view)]

    @cached_property
    def _gone(self) -> set[Skill]:
        return {skill for pack in self.packs_off for skill in pack.skills} | {copy.skill for copy in self.copies_off}

    @property
    def _pack_requests(self) -> list[SwitchRequest]:
        return [request for pack in self.packs_off for request in pack.off(self.view.agent.id)]

    @property
    def _tidying(self) -> list[SwitchRequest]:
        copies = (SwitchRequest(copy.skill, Target.OFF, self.view.agent.id) for copy in self.copies_off)
        return [*self._pack_requests, *copies]

    def _after(self, requests: Sequence[SwitchRequest]) -> View:
        return self.view.cached((View, *requests), lambda: self.view.after(self._planned(requests)))

    def _planned(self, requests: Sequence[SwitchRequest], budget: Budget | None = None) -> Plan:
        if not requests and not budget:
            return Plan("")
        return self.view.cached((Plan, budget, *requests), lambda: plan_switches(self.view.inventory, requests, budget))
