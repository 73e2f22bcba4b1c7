from collections.abc import Sequence
from typing import Any

import click

from skillshelf.actions.changing import Outcome
from skillshelf.actions.fit import FitRequest, apply_fit, plan_fit
from skillshelf.actions.fixing import smaller_steps
from skillshelf.actions.looking import find_skill
from skillshelf.analysis.view import View
from skillshelf.cli.fixes import fix_json, say_fix
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.cli.plans import headline, outcome_json, warn_of_failures
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import LISTED
from skillshelf.model.wording import count
from skillshelf.plans.fit.packs import coverage
from skillshelf.plans.fit.planner import Fit
from skillshelf.plans.fit.steps import Step, step_groups
from skillshelf.plans.fit.wording import budget_sentence, consequences, fit_verdict, headroom_sentence

_FEW = 8  # steps; a longer plan is told by pack


@click.command("fit")
@click.option("--keep", multiple=True, metavar="SKILL", help="A skill that must be described. Repeat it for more.")
@click.option("--raise-budget", is_flag=True, help="Raise the budget, and switch skills only if that is not enough.")
@click.option("--all", "show_all", is_flag=True, help="Print every change, and not only what happens to each pack.")
@click.option("--apply", is_flag=True, help="Apply the plan, as one change that `undo` takes back.")
@with_session
def fit_command(session: Call, keep: Sequence[str], raise_budget: bool, show_all: bool, apply: bool) -> None:
    """Plan the least disruptive way to get skills described.

    Without --keep it aims at your pins, and with no pins at every skill in use. Exits with 1 if no plan can do it.
    """
    session.warn_of_problems()
    session.read_logs()
    view, request = (
        session.view,
        FitRequest([find_skill(session, name, LISTED).key for name in keep], raise_budget=raise_budget),
    )
    if apply:
        outcome, fit = apply_fit(session, request)
    if not apply or not outcome.number:
        ways = plan_fit(session, request)
        if ways.pins.problem and not keep:
            raise RefusalError(ways.pins.problem)
        outcome, fit = Outcome(ways.chosen.plan, ways.chosen.effect), ways.chosen
    raised = None if outcome.number else ways.raised
    smaller = [] if outcome.number else smaller_steps(session, fit)
    if session.as_json:
        fixes = [{"name": skill.name} | fix_json(fix) for skill, fix in smaller]
        say_json(outcome_json(outcome) | _fit_json(fit, raised) | {"fixes": fixes})
    else:
        for skill, fix in smaller:
            say_fix(f"For {skill.name}: ", fix)
        if smaller:
            say("\nOr by a plan:" if fit.steps else "")
        _say_fit(view, fit, outcome, show_all or len(fit.steps) <= _FEW)
        if raised:
            way = "A higher budget is no way out." if raised.obstacle else "Or with --raise-budget:"
            say(f"\n{way} {budget_sentence(view, raised)}")
    if not fit.reached or outcome.missed:
        click.get_current_context().exit(1)


def _say_fit(view: View, fit: Fit, outcome: Outcome, every_step: bool) -> None:
    say(headline(outcome) if outcome.number else fit_verdict(view, fit))
    warn_of_failures(outcome)
    if fit.obstacle:
        say(f"{fit.obstacle} Nothing was changed.")
    for skill, reason in fit.blocked.items():
        say(f"  {skill.name}: {reason}")
    for group in step_groups(fit.steps):
        frees = f" It frees {group.frees:,} {view.window.unit}." if group.frees else ""
        say(f"  {group.title}: {group.summary}.{frees}")
        for step in group.steps if every_step else ():
            uses = f" ({count(step.uses, 'use')})" if step.uses else ""
            say(f"  {step.frees or '':>6}  {step.name}{uses}. {step.gives_up}")
    if fit.steps:
        if not every_step:
            say(f"--all lists the {count(len(fit.steps), 'change')}, each with what is given up.")
        say(f"\n{consequences(view, fit.effect, done=bool(outcome.number))} {headroom_sentence(fit)}".rstrip())
        if any(step.pack for step in fit.steps):
            say(coverage(view).sentence)
        say("\n".join([*fit.plan.reach(view.inventory.workspace.shorten), *fit.plan.cautions]))
        if fit.budget:
            say(budget_sentence(view, fit))
        say("`skillshelf undo` takes it back." if outcome.number else "Nothing is changed yet. --apply applies it.")


def _fit_json(fit: Fit, raised: Fit | None) -> dict[str, Any]:
    pins = [
        {"name": skill.name, "path": skill.file if skill.has_file else None, "state": state}
        | ({"blocked": fit.blocked[skill]} if skill in fit.blocked else {})
        for skill, state in fit.states.items()
    ]
    return {
        "reached": fit.reached,
        "obstacle": fit.obstacle or None,
        "short": fit.short,
        "spare": fit.spare,
        "unit": fit.catalog.window.exact_unit,
        "pins": pins,
        **_way_json(fit),
        "lines": [entry.line for entry in fit.catalog.sent],
        "alternative": _way_json(raised) if raised and raised.reached else None,
    }


def _way_json(fit: Fit) -> dict[str, Any]:
    return {
        "budget": fit.catalog.window.budget,
        "estimated_tokens": fit.catalog.estimated_tokens,
        "decisions": [{"packs": g.packs, "summary": g.summary, "frees": g.frees} for g in step_groups(fit.steps)],
        "steps": [_step_json(step) for step in fit.steps],
    }


def _step_json(step: Step) -> dict[str, Any]:
    group = step.tier.name.lower().replace("_", "-")
    return {"name": step.name, "group": group, "to": step.target, "frees": step.frees, "gives_up": step.gives_up}
