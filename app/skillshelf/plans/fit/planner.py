"""Turns a draft into a plan, in each of the three ways. A way is worked out only when it is asked for."""

import copy
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from skillshelf.analysis.routing import hooks_of, installed_hooks, router_is_active
from skillshelf.analysis.view import View
from skillshelf.model.draft import Draft, Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.fit_model import FitModel
from skillshelf.model.inventory import Skill
from skillshelf.model.notes import PROMPT_TOKENS, ROUTER
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan, Target
from skillshelf.model.wording import count
from skillshelf.plans.effect import effect
from skillshelf.plans.fit.budget import cheapest_budget, headroom, highest_budget
from skillshelf.plans.fit.candidates import Candidates, Tier
from skillshelf.plans.fit.goal import Goal, counterpart, overruled_pins, states, why_room_cannot_help
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fit.routed import with_start_note
from skillshelf.plans.fit.start import Start
from skillshelf.plans.fit.steps import FitStep
from skillshelf.plans.fit.trim import TooSmallError, trimmed
from skillshelf.plans.switching.planner import AlreadySoError
from skillshelf.plans.switching.requests import Budget

_MOST_PRICED = 60  # skills; pricing each takes a model of its own
_EXPENSIVE = 0.1  # the share of a raise from which one skill's part in it is worth telling

RouterPlan = Callable[[View], Plan]  # gives the plan that turns the router on for a view's agent, or refuses


class Planner:
    def __init__(self, view: View, draft: Draft, goal: Goal, plan_router: RouterPlan) -> None:
        if not view.catalog.known:
            raise RefusalError(f"What {view.agent.title} sends to its model is not known, so nothing can be planned.")
        self.view = view
        self.draft = draft
        self.goal = goal
        self._plan_router = plan_router
        self._start = Start(view, draft)
        self._here = draft.options.here
        self._fits: dict[Way | None, Fit] = {}
        self._starts: dict[bool, Fit] = {}  # by whether descriptions are switched on
        self._turn = threading.RLock()  # pages share a planner, and a search changes its model

    def with_way(self, way: Way | None) -> "Planner":
        """Returns a planner for the same draft with another way chosen. It shares all that is worked out."""
        other = copy.copy(self)
        other.draft = self.draft._replace(options=self.draft.options._replace(way=way))
        return other

    def fit(self, way: Way | None) -> Fit:
        """Returns what the way makes of the draft. None stands for the draft's own changes alone."""
        planners = {None: self._as_it_is, Way.ROUTER: self._routed, Way.BUDGET: self._raised, Way.TRIM: self._trimmed}
        with self._turn:
            if way not in self._fits:
                try:
                    self._fits[way] = self._with_running_router(planners[way]())
                except RefusalError as refusal:
                    self._fits[way] = self._refused(way, refusal)
            return self._fits[way]

    @property
    def proposed(self) -> Way | None:
        """Returns the way that gives up least, or None if the goal needs none.

        Only a trim gives up skills, so it comes last. Of the other two, the one with fewer tokens wins.
        """
        if self.fit(None).does_all_it_can:
            return None
        keeping_all = [fit for fit in map(self.fit, (Way.ROUTER, Way.BUDGET)) if _keeps_every_skill(fit)]
        if keeping_all:
            return min(keeping_all, key=_tokens_over_windows).way
        working = (way for way in (Way.BUDGET, Way.TRIM) if not self.fit(way).obstacle)
        return next(working, None)

    @property
    def chosen(self) -> Fit:
        """Returns the fit that Apply carries out: that of the user's way, or else of the proposed one."""
        return self.fit(self.draft.options.way or self.proposed)

    def expensive_skills(self) -> Mapping[Skill, int]:
        """Returns the skills without which the budget would have to rise much less, each with by how much."""
        return self.view.cached((Planner.expensive_skills, self._start), self._price_each_skill)

    def _price_each_skill(self) -> Mapping[Skill, int]:
        raised = self.fit(Way.BUDGET)
        amount = raised.budget.amount if raised.budget else None
        wanted = [skill for skill in self.goal.skills if skill not in raised.blocked]
        if amount is None or not 1 < len(wanted) <= _MOST_PRICED:
            return {}
        base = self._described_start(Way.BUDGET).after
        enough = self._model(base, wanted).enough
        now = self.view.window.budget or 0
        least = (enough - now) * _EXPENSIVE
        savings = {}
        for skill in wanted:
            others = [other for other in wanted if other is not skill]
            savings[skill] = enough - max(now, self._model(base, others).enough)  # no way lowers the budget
        return {skill: saving for skill, saving in savings.items() if saving >= least > 0}

    def _as_it_is(self) -> Fit:
        if router_is_active(self.view):
            return self._with_start_note(self._routed_start(None))
        return self._described_start(None, describe=False)

    def _routed(self) -> Fit:
        view = self.view
        if view.agent.hooks is None:
            raise RefusalError(f"{view.agent.title} cannot have the router.")
        start = self._routed_start(Way.ROUTER)
        try:
            hooks_on = self._plan_router(start.after)
        except AlreadySoError:
            hooks_on = Plan("")
        if hooks_on.skipped:
            raise RefusalError(hooks_on.skipped[0].reason)
        if self._here and not hooks_on.is_empty:
            wider = "The router's hooks hold in every project. Only the pins and switches are for this one."
            hooks_on = replace(hooks_on, cautions=(wider, *hooks_on.cautions))

        fit = self._simulated(start, start.plan.then(hooks_on))
        hooks = hooks_of(fit.after)
        obstacle = hooks.obstacle(installed_hooks(fit.after, ROUTER)) if hooks else None
        if obstacle:
            raise RefusalError(f"{obstacle.explanation} {obstacle.fix}")
        return self._with_start_note(fit)

    def _with_running_router(self, fit: Fit) -> Fit:
        """Adds the price of the note on pins, which a router that is on still sends in a window that cuts them."""
        if fit.note_tokens or not router_is_active(self.view):
            return fit
        return replace(fit, note_tokens=self._with_start_note(fit).note_tokens)

    def _with_start_note(self, fit: Fit) -> Fit:
        overruled = overruled_pins(self.view, self.draft)
        return with_start_note(fit, [skill for skill in self.view.pinned_skills if skill not in overruled])

    def _raised(self) -> Fit:
        """Raises the budget, and trims too if the agent's highest is too low."""
        start = self._described_start(Way.BUDGET)
        if start.does_all_it_can:
            return self._unless_useless(start)
        base = start.after
        enough = self._model(base, self._unblocked(start)).enough
        amount = highest_budget(base, enough + headroom(base), self._here)
        describe = bool(start.budget and start.budget.describe)
        budget = cheapest_budget(base, amount, self._here, describe)

        added = (budget.amount or 0) - (base.window.budget or 0)
        gives_up = "Room in every conversation, with other models too."
        step = FitStep("raise", Tier.NEEDED, "Raise the budget", Target.ON, gives_up, frees=added)
        raised = self._with_steps(replace(start, budget=budget), [*start.steps, step])
        if raised.does_all_it_can:
            return replace(raised, spare=max(0, (raised.catalog.window.budget or 0) - enough))
        return self._with_room(raised, base)

    def _trimmed(self) -> Fit:
        start = self._described_start(Way.TRIM)
        if start.does_all_it_can:
            return self._unless_useless(start)
        return self._with_room(start, start.after)

    def _with_room(self, start: Fit, base: View) -> Fit:
        """Returns the start with the switches that make room. `base` is the view on which they are chosen."""
        wanted = self._unblocked(start)
        kept = {counterpart(base, skill) or skill for skill in (*self.goal.skills, *self._start.kept)}
        candidates = Candidates(base, self._model(base, wanted), kept, self._here)
        return trimmed(start, candidates, partial(self._with_steps, start))

    def _unless_useless(self, start: Fit) -> Fit:
        """Returns a start that needs no room, unless it helps none of the skills that are held back."""
        helps_some = bool(start.steps) and not start.plan.is_empty and len(start.blocked) < len(self.goal.skills)
        if start.reached or helps_some or self._start.has_changes:
            return start
        causes = "".join(f" {skipped.reason}" for skipped in start.plan.skipped[:1])
        raise RefusalError(f"Room would not help {count(len(start.blocked), 'skill')}.{causes}")

    def _unblocked(self, start: Fit) -> list[Skill]:
        return [skill for skill in self.goal.skills if skill not in start.blocked]

    def _model(self, base: View, wanted: Sequence[Skill]) -> FitModel:
        build = base.agent.fit_model
        if build is None:
            raise RefusalError(f"{base.agent.title} has no budget.")
        files = {(counterpart(base, skill) or skill).file for skill in wanted}
        return build(base.setup, base.catalog, files, base.inventory.now)

    def _described_start(self, way: Way | None, describe: bool = True) -> Fit:
        """Returns the draft's own changes, with what the catalog needs before it can describe the goal's skills."""
        switches_descriptions_on = describe and self._sends_only_names and bool(self.goal.skills)
        if switches_descriptions_on not in self._starts:
            self._starts[switches_descriptions_on] = self._simulated_start(switches_descriptions_on)
        return replace(self._starts[switches_descriptions_on], way=way)

    @property
    def _sends_only_names(self) -> bool:
        return bool(self.view.inventory.switches(self.view.agent.id).describing_edits())

    def _simulated_start(self, describe: bool) -> Fit:
        view = self.view
        steps = list(self._start.needed_steps(self.goal.skills, accepted=[Target.ON]))
        budget = None
        if describe:
            gives_up = f"{view.agent.title} sends only names now. Descriptions take more of every conversation."
            steps.insert(0, FitStep("describe", Tier.NEEDED, "Switch descriptions on", Target.ON, gives_up))
            budget = Budget(view.agent.id, view.window, amount=None, describe=True)

        start = self._with_steps(replace(self._unchanged(None), budget=budget), steps)
        # Where one setting withholds every description, that is for the ways to mend, and blocks no single skill.
        accepted = [State.DESCRIBED]
        if self._sends_only_names and not describe:
            accepted.append(State.NAME_ONLY)
        return replace(start, blocked=why_room_cannot_help(start.after, self.goal.skills, accepted))

    def _routed_start(self, way: Way | None) -> Fit:
        """Returns the draft's own changes, with what the router needs. To it, a skill that is name only will do."""
        steps = list(self._start.needed_steps(self.goal.skills, accepted=[Target.ON, Target.NAME_ONLY]))
        start = self._with_steps(self._unchanged(way), steps)
        blocked = why_room_cannot_help(start.after, self.goal.skills, [State.DESCRIBED, State.NAME_ONLY])
        return replace(start, blocked=blocked)

    def _unchanged(self, way: Way | None) -> Fit:
        view = self.view
        where = f" at {view.window.label}" if view.window.tokens else ""
        title = f"Fit {self.goal.label} in {view.agent.title}{where}"
        if not self.goal.skills:
            title = f"Change the catalog of {view.agent.title}"
        return Fit(way, self.goal, [], Plan(title), effect(view, view), view, states(view, self.goal.skills))

    def _refused(self, way: Way | None, refusal: RefusalError) -> Fit:
        """Returns a fit that changes nothing, and says why."""
        short = refusal.short if isinstance(refusal, TooSmallError) else None
        try:
            blocked = self._described_start(way).blocked
        except RefusalError:
            blocked = {}
        return replace(self._unchanged(way), obstacle=str(refusal), short=short, blocked=blocked)

    def _with_steps(self, fit: Fit, steps: Sequence[FitStep]) -> Fit:
        """Returns the fit with these steps in place of its own, simulated."""
        plan = self._start.plan(fit.plan.title, steps, fit.budget)
        if self._here and fit.budget and fit.budget.describe:
            wider = f"{self.view.agent.title} then sends descriptions in every project."
            plan = replace(plan, cautions=(wider, *plan.cautions))
        fit = self._simulated(replace(fit, steps=steps), plan)

        # A switch by name can leave a shadowed namesake as it is, which is no loss once the name is gone.
        listed = {entry.placement.name for entry in fit.catalog.entries}
        gone = {step.name for step in steps if len(step.requests) > 1} - listed
        skipped = tuple(one for one in plan.skipped if one.name not in gone)
        return replace(fit, plan=replace(plan, skipped=skipped))

    def _simulated(self, fit: Fit, plan: Plan) -> Fit:
        after = self.view.after(plan)
        return replace(
            fit, plan=plan, effect=effect(self.view, after), after=after, states=states(after, self.goal.skills)
        )


def _keeps_every_skill(fit: Fit) -> bool:
    return not fit.obstacle and fit.does_all_it_can and not fit.trimming_steps


def _tokens_over_windows(fit: Fit) -> int:
    per_prompt = PROMPT_TOKENS if fit.way is Way.ROUTER else 0
    return sum(tokens + per_prompt for tokens in fit.tokens.values())
