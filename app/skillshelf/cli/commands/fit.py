from collections.abc import Sequence
from typing import Any

import click

from skillshelf.analysis.diagnosis.lookup import meant
from skillshelf.analysis.view import View
from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.cli.plans import outcome_json
from skillshelf.plans.fit.goal import Goal, goal_for, pinned_skills
from skillshelf.plans.fit.planner import Fit, find_fit
from skillshelf.plans.fit.steps import Step, grouped
from skillshelf.plans.fit.wording import budget_sentence, consequences, verdict
from skillshelf.skills.inventory import Skill
from skillshelf.skills.plan import Plan
from skillshelf.skills.wording import count
from skillshelf.switchboard import Outcome, change

_SHOWN = 8


@click.command("fit")
@click.option("--keep", multiple=True, metavar="SKILL", help="A skill that must be described. Repeat it for more.")
@click.option("--raise-budget", is_flag=True, help="Raise the budget, and switch skills only if that is not enough.")
@click.option("--all", "show_all", is_flag=True, help=f"Print every step, and not the first {_SHOWN} of each group.")
@click.option("--apply", is_flag=True, help="Apply the plan, as one change that `undo` takes back.")
@with_session
def command(session: Session, keep: Sequence[str], raise_budget: bool, show_all: bool, apply: bool) -> None:
    """Plan the least disruptive way to get skills described.

    Without --keep it aims at your pins, and with no pins at every skill in use. Exits with 1 if no plan can do it.
    """
    session.warn_of_problems()
    while session.shelf.read_logs():  # "no use seen" must not rest on logs that are still unread
        pass
    view = session.shelf.view(session.view.choice)
    fit = find_fit(view, _goal(session, view, keep), raise_budget=raise_budget)
    outcome, raised = Outcome(fit.plan, fit.effect), None
    if apply and fit.steps:

        def make_plan(current: View) -> Plan:
            same = current.inventory is view.inventory
            return (fit if same else find_fit(current, _goal(session, current, keep), (), raise_budget)).plan

        outcome = change(session.shelf, view, make_plan, fit.plan.fingerprint)
    elif not raise_budget and fit.lacks_room:
        raised = find_fit(view, fit.goal, raise_budget=True)
    if session.as_json:
        say_json(outcome_json(outcome) | _fit_json(fit, raised))
    else:
        _say_fit(view, fit, outcome, None if show_all else _SHOWN)
        if raised:
            way = "A higher budget is no way out." if raised.obstacle else "Or with --raise-budget:"
            say(f"\n{way} {budget_sentence(view, raised)}")
    if not fit.reached:
        click.get_current_context().exit(1)


def _goal(session: Session, view: View, keep: Sequence[str]) -> Goal:
    if keep:
        return Goal(tuple(dict.fromkeys(_kept(view, name) for name in keep)), pinned=True)
    from skillshelf.index.pins import Pins  # the index is slow to import, and --help does not need it

    return goal_for(view, pinned_skills(view.inventory, Pins(session.shelf.folder).all()).values())


def _kept(view: View, name: str) -> Skill:
    """A name in the catalog means that entry, and not a namesake that it shadows."""
    files = [file for file, entry in view.catalog.by_file.items() if entry.placement.name == name]
    return view.inventory.by_file[files[0]] if len(files) == 1 else meant(view, name)


def _say_fit(view: View, fit: Fit, outcome: Outcome, shown: int | None) -> None:
    say(f"{fit.plan.title}: done, as change {outcome.number}." if outcome.number else verdict(view, fit))
    if fit.obstacle:
        say(f"{fit.obstacle} Nothing was changed.")
    for skill, reason in fit.blocked.items():
        say(f"  {skill.name}: {reason}")
    for group in grouped(fit.steps):
        frees = f", {group.frees:,} {view.window.unit}" if group.frees else ""
        say(f"\n{group.tier.value} ({count(len(group.steps), 'step')}{frees}). {group.gives_up}".rstrip())
        for step in group.steps[:shown]:
            uses = f" ({count(step.uses, 'use')})" if step.uses else ""
            say(f"  {step.frees or '':>6}  {step.name}{uses}{'' if group.gives_up else '. ' + step.gives_up}")
        if shown and group.steps[shown:]:
            say(f"{'':10}and {len(group.steps) - shown:,} more, which --all lists")
    if fit.steps:
        say(f"\n{consequences(view, fit.effect, done=bool(outcome.number))}")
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
        "unit": fit.catalog.window.unit,
        "pins": pins,
        **_way_json(fit),
        "lines": [entry.line for entry in fit.catalog.sent],
        "alternative": _way_json(raised) if raised and raised.reached else None,
    }


def _way_json(fit: Fit) -> dict[str, Any]:
    return {
        "budget": fit.catalog.window.budget,
        "estimated_tokens": fit.catalog.estimated_tokens,
        "steps": [_step_json(step) for step in fit.steps],
    }


def _step_json(step: Step) -> dict[str, Any]:
    group = step.tier.name.lower().replace("_", "-")
    return {"name": step.name, "group": group, "to": step.target, "frees": step.frees, "gives_up": step.gives_up}
