"""The command that plans how to get skills to the model."""

from collections.abc import Sequence
from typing import Any

import click

from skillshelf.actions.changing import Outcome
from skillshelf.actions.drafts import own_budget
from skillshelf.actions.fit import apply_way, plan_for_command, planner_for_command
from skillshelf.actions.fixing import smaller_steps
from skillshelf.actions.looking import find_skill
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.routing import router_is_active, what_stops
from skillshelf.analysis.view import View
from skillshelf.cli.fixes import command_line, fix_json, say_command, say_fix
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.cli.plans import command_consent, headline, outcome_json, say_outcome, warn_of_failures
from skillshelf.model.draft import Draft, Options, Way
from skillshelf.model.inventory import Skill
from skillshelf.model.notes import ROUTER
from skillshelf.model.placement import LISTED
from skillshelf.model.wording import count
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fit.steps import FitStep, step_groups
from skillshelf.plans.fit.wording import (
    WAY_TITLES,
    consequences,
    fit_verdict,
    gives_up,
    headroom_sentence,
    tokens_phrase,
)
from skillshelf.plans.fixes import Fix

_FEW = 12  # steps; more are listed only with --all
_WAY_OPTIONS = {Way.ROUTER: ["--router"], Way.BUDGET: ["--raise-budget"], Way.TRIM: []}


@click.command("fit")
@click.option("--keep", multiple=True, metavar="SKILL", help="A skill that must be described. Default: your pins.")
@click.option("--router", is_flag=True, help="Turn the router on and pin the skills, and switch none off.")
@click.option("--raise-budget", is_flag=True, help="Raise the budget, and switch skills only if that is not enough.")
@click.option("--budget", type=click.IntRange(min=1), metavar="N", help="Only give this window at least this budget.")
@click.option("--descriptions", is_flag=True, help="Only switch descriptions on, in an agent that sends just names.")
@click.option("--here", is_flag=True, help="Change only this project, going by what was used in it.")
@click.option("--all", "show_all", is_flag=True, help="Print every change, and not only what happens to each pack.")
@click.option("--apply", is_flag=True, help="Apply the plan, as one change that `undo` takes back.")
@with_session
def fit_command(session: Call, keep: Sequence[str], show_all: bool, apply: bool, **choices: Any) -> None:
    """Plan how to get skills described, in three ways.

    Without --keep it aims at your pins, and with no pins at every skill in use. It trims, unless you choose another
    way. Exits with 1 if that way cannot do it.
    """
    session.warn_of_problems()
    session.read_logs()
    before = session.view
    draft = _draft_from(session, **choices)
    skills = [find_skill(session, name, LISTED) for name in keep]

    applied = apply_way(session, draft, skills, command_consent(session, dry_run=False)) if apply else None
    if applied and applied[0].number:
        outcome, fit = applied
        report = _Report(session, before, outcome, fit, show_all)
    else:
        planner = planner_for_command(session, draft, skills)
        fit = planner.fit(draft.options.way)
        outcome = Outcome(plan_for_command(session, fit, draft), fit.effect)
        report = _Report(session, before, outcome, fit, show_all, planner, keep)

    if session.as_json:
        say_json(report.as_json())
    else:
        report.say()
    if not fit.reached or outcome.missed:
        click.get_current_context().exit(1)


def _draft_from(
    session: Call, router: bool, raise_budget: bool, budget: int | None, descriptions: bool, here: bool
) -> Draft:
    """Returns the draft that the options stand for. The one that the dashboard keeps is left alone."""
    names_a_setting = budget is not None or descriptions
    if sum([router, raise_budget, names_a_setting]) > 1:
        raise click.UsageError("Choose one of --router, --raise-budget, and --budget or --descriptions.")
    options = Options(session.view.inventory.workspace.project, here=here)
    if names_a_setting:
        return Draft(options._replace(budget=own_budget(session, budget, descriptions)))
    if router:
        return Draft(options._replace(way=Way.ROUTER))
    return Draft(options._replace(way=Way.BUDGET if raise_budget else Way.TRIM))


class _Report:
    """Prints a fit that is planned, with the other ways beside it, or one that was applied."""

    def __init__(
        self,
        session: Call,
        before: View,
        outcome: Outcome,
        fit: Fit,
        show_all: bool,
        planner: Planner | None = None,
        keep: Sequence[str] = (),
    ) -> None:
        self._session = session
        self._view = before
        self._outcome = outcome
        self._fit = fit
        self._lists_every_step = show_all or len(fit.steps) <= _FEW
        self._planner = planner  # None once the plan is applied
        self._keep = keep
        self._fixes: list[tuple[Skill, Fix]] = []
        if planner and not planner.draft.options.here:  # a single fix can reach every project
            self._fixes = smaller_steps(session, fit)

    def say(self) -> None:
        fit = self._fit
        if fit.way is None and not fit.obstacle:
            say_outcome(self._session, self._outcome)
            return
        if fit.way is None and not fit.goal.skills:  # only a setting was asked for, so pins and uses play no part
            say(f"{fit.obstacle} Nothing was changed.")
            return
        self._say_router()
        for skill, fix in self._fixes:
            say_fix(f"For {skill.name}: ", fix)
        if self._fixes:
            say("\nOr by a plan:" if fit.steps else "")

        say(headline(self._outcome) if self._outcome.number else fit_verdict(self._view, fit))
        warn_of_failures(self._outcome)
        if fit.obstacle:
            say(f"{fit.obstacle} Nothing was changed.")
        for skill, reason in fit.blocked.items():
            say(f"  {skill.name}: {reason}")
        self._say_steps()
        if not self._outcome.plan.is_empty:
            self._say_consequences()
        self._say_ways()

    def _say_router(self) -> None:
        """Says if an installed router is stopped, or makes the plan of another way needless."""
        if self._planner is None:
            return
        view = self._view
        obstacle = what_stops(view, ROUTER)
        if obstacle and not self._fit.obstacle:
            say(f"The router is on, but does not run. {obstacle.explanation} {obstacle.fix}\n")
        if self._fit.way is Way.ROUTER or not router_is_active(view):
            return
        as_it_is = self._planner.fit(None)
        are_all_pinned = set(as_it_is.routed) <= set(view.pinned_skills)
        if as_it_is.routed and as_it_is.reached and are_all_pinned and as_it_is.plan.is_empty:
            say(f"The router already gives the model what the catalog cuts of your {self._fit.goal.label}.\n")

    def _say_steps(self) -> None:
        fit = self._fit
        for group in step_groups(fit.steps):
            verb = "frees" if group.packs else "adds"  # the group of no pack is the one that raises the budget
            frees = f" It {verb} {group.frees:,} {self._view.window.unit}." if group.frees else ""
            say(f"  {group.title}: {group.summary}.{frees}")
            if not self._lists_every_step:
                continue
            for step in group.steps:
                uses = f" ({count(step.uses, 'use')})" if step.uses else ""
                say(f"  {step.frees or '':>6}  {step.name}{uses}. {step.gives_up}")
        if not self._lists_every_step:
            say(f"--all lists the {count(len(fit.steps), 'change')}, each with what is given up.")

    def _say_consequences(self) -> None:
        fit = self._fit
        plan = self._outcome.plan
        is_done = bool(self._outcome.number)
        lines = [f"\n{consequences(self._view, fit.effect, is_done)} {headroom_sentence(fit)}".rstrip()]
        lines.append(f"Estimated tokens in every request: {tokens_phrase(fit)}.")
        if fit.way is Way.ROUTER:
            lines += plan.notes
        if fit.trimming_steps:
            lines.append(advice_for(self._view, fit.goal.here).coverage.sentence)
        lines += plan.reach(self._view.inventory.workspace.shorten)
        if not self._outcome.warned:
            lines += plan.cautions
        lines.append("`skillshelf undo` takes it back." if is_done else "Nothing is changed yet. --apply applies it.")
        say("\n".join(lines))

    def _say_ways(self) -> None:
        planner = self._planner
        if planner is None or planner.proposed is None:
            return
        say("\nThe three ways, with what each gives up:")
        for way in Way:
            fit = planner.fit(way)
            mark = " (gives up least)" if way is planner.proposed else ""
            say(f"  {WAY_TITLES[way]}{mark}. {gives_up(self._view, fit)}")
            if not fit.obstacle:
                say(f"       Estimated tokens in every request: {tokens_phrase(fit)}.")
                say_command(self._command(way))
        for skill, saving in planner.expensive_skills().items():
            say(f"Without {skill.name}, the budget could be {saving:,} {self._view.window.unit} lower.")

    def _command(self, way: Way) -> str | None:
        words = ["fit"]
        for name in self._keep:
            words += ["--keep", name]
        words += _WAY_OPTIONS[way]
        if self._planner and self._planner.draft.options.here:
            words.append("--here")
        return command_line([*words, "--apply"])

    def as_json(self) -> dict[str, Any]:
        fit = self._fit
        return {
            **outcome_json(self._outcome),
            "reached": fit.reached,
            "obstacle": fit.obstacle or None,
            "short": fit.short,
            "spare": fit.spare,
            "unit": fit.catalog.window.exact_unit,
            "pins": [_pin_json(fit, skill) for skill in fit.states],
            **_steps_json(fit),
            "lines": [entry.line for entry in fit.catalog.sent],
            "alternative": self._alternative_json(),
            "ways": self._ways_json(),
            "fixes": [{"name": skill.name, **fix_json(fix)} for skill, fix in self._fixes],
        }

    def _alternative_json(self) -> dict[str, Any] | None:
        """Returns the higher budget that would do in place of a trim."""
        if self._planner is None or self._fit.way is not Way.TRIM or not self._fit.lacks_room:
            return None
        raised = self._planner.fit(Way.BUDGET)
        return _steps_json(raised) if raised.reached else None

    def _ways_json(self) -> list[dict[str, Any]]:
        """Returns the three ways of a plan, or the one way that was applied."""
        planner = self._planner
        if planner is None:
            fits = [self._fit]
        else:
            fits = [planner.fit(way) for way in Way]
        return [self._way_json(fit, fit.way) for fit in fits if fit.way]

    def _way_json(self, fit: Fit, way: Way) -> dict[str, Any]:
        can_be_applied = self._planner is not None and not fit.obstacle
        return {
            "kind": way,
            "reached": fit.reached,
            "proposed": self._planner is not None and self._planner.proposed is way,
            "loses": gives_up(self._view, fit),
            "tokens": fit.tokens,
            "command": self._command(way) if can_be_applied else None,
        }


def _pin_json(fit: Fit, skill: Skill) -> dict[str, Any]:
    found = {
        "name": skill.name,
        "path": skill.file if skill.has_file else None,
        "state": fit.states[skill],
        "reaches_model": fit.reaches_model(skill),
    }
    if skill in fit.blocked:
        found["blocked"] = fit.blocked[skill]
    return found


def _steps_json(fit: Fit) -> dict[str, Any]:
    groups = step_groups(fit.steps)
    return {
        "budget": fit.catalog.window.budget,
        "estimated_tokens": fit.catalog.estimated_tokens,
        "decisions": [{"packs": group.packs, "summary": group.summary, "frees": group.frees} for group in groups],
        "steps": [_step_json(step) for step in fit.steps],
    }


def _step_json(step: FitStep) -> dict[str, Any]:
    group = step.tier.name.lower().replace("_", "-")
    return {"name": step.name, "group": group, "to": step.target, "frees": step.frees, "gives_up": step.gives_up}
