"""Holds the commands that read the agents' logs."""

from collections.abc import Sequence
from typing import Any

import click

from skillshelf.actions.looking import find_skill
from skillshelf.actions.uses import uses
from skillshelf.analysis.view import View
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.model.wording import ago, count, no_use_seen
from skillshelf.usage.report import DAYS_LIMIT, Total, UsageReport, Used, quiet_skills
from skillshelf.usage.self_check import SelfCheck

_ROWS_SHOWN = 20  # of each table
_LINES_SHOWN = 10  # of each cause


@click.command("usage")
@click.argument("skill", required=False)
@click.option("--days", type=click.IntRange(1, DAYS_LIMIT), default=30, help="How far back to look. Default: 30.")
@with_session
def usage_command(session: Call, skill: str | None, days: int) -> None:
    """Show the uses of every skill, or of one, from the logs."""
    _read_logs(session)
    view = session.shelf.view(session.view.choice)  # afresh, as the logs may have taught something
    one_skill = find_skill(session, skill) if skill else None
    report = uses(view, days, one_skill)
    if session.as_json:
        say_json(_report_json(report))
        return

    if one_skill:
        say(view.usage.verdict(one_skill))
    total = report.total
    say(
        f"The logs of the last {count(days, 'day')} show {count(total.uses, 'use')}: "
        f"{total.typed:,} typed, {total.chosen:,} chosen by the model."
    )
    if not one_skill:
        _say_totals("Skill", [(used.key.name, used) for used in report.skills])
    shorten = session.shelf.workspace.shorten
    _say_totals("Project", [(shorten(project.key), project) for project in report.projects])
    _say_totals("Day", [(day.key.isoformat(), day) for day in reversed(report.days) if day.uses])
    if not one_skill:
        _say_quiet_skills(view)


def _read_logs(session: Call) -> None:
    session.read_logs()
    for problem in session.shelf.log_problems:
        warn(problem)


def _report_json(report: UsageReport) -> dict[str, Any]:
    skills = [_skill_json(used.key) | _total_json(used) for used in report.skills]
    days = [{"day": day.key.isoformat()} | _total_json(day) for day in report.days if day.uses]
    projects = [{"path": project.key} | _total_json(project) for project in report.projects]
    return _total_json(report.total) | {"skills": skills, "days": days, "projects": projects}


def _skill_json(used: Used) -> dict[str, Any]:
    path = used.skill.file if used.skill and used.skill.has_file else None
    return {"name": used.name, "path": path}


def _total_json(total: Total[Any]) -> dict[str, Any]:
    return {"uses": total.uses, "typed": total.typed, "chosen": total.chosen}


def _say_totals(title: str, totals: Sequence[tuple[str, Total[Any]]]) -> None:
    """Prints the first of the labelled totals as a table, or nothing if there are none."""
    if not totals:
        return
    rows = [(label, total.typed, total.chosen) for label, total in totals[:_ROWS_SHOWN]]
    say()
    say_table([(title, "Typed", "Chosen"), *rows])
    if len(totals) > _ROWS_SHOWN:
        say(f"and {len(totals) - _ROWS_SHOWN:,} more, which --json lists")


def _say_quiet_skills(view: View) -> None:
    quiet = quiet_skills(view)
    if not quiet.total:
        return
    since = view.usage.since(view.agent.id)
    say(f"\n{count(quiet.total, 'skill')} with {no_use_seen(since)}.")
    if quiet.not_chosen or quiet.not_shown:
        say(f"{quiet.not_chosen:,} described and not chosen; {quiet.not_shown:,} never shown with a description.")


@click.command("selfcheck")
@with_session
def selfcheck_command(session: Call) -> None:
    """Compare the preview with the catalog that the agent last sent. Exits 1 if they differ."""
    shelf = session.shelf
    agent = session.view.agent
    shelf.read_logs()  # a conversation can log a new catalog long after its start
    for problem in shelf.log_problems:
        warn(problem)
    check = shelf.self_check(agent.id)
    if session.as_json:
        say_json({"agent": agent.id} | _check_json(check))
    elif check:
        _say_check(session, check)
    elif agent.learner:
        say(f"{agent.title} has logged no catalog yet. Start a conversation, then run this again.")
    else:
        say(f"skillshelf cannot read the logs of {agent.title}, so there is nothing to compare.")
    if check and not check.matches:
        click.get_current_context().exit(1)


def _check_json(check: SelfCheck | None) -> dict[str, object]:
    if not check:
        return {"matches": None}
    sent = check.sent
    return {
        "matches": check.matches,
        "conversation": {"time": sent.moment, "project": sent.project, "model": sent.model, "version": sent.version},
        "differences": [line._asdict() for line in check.differences],
        "warnings": check.warnings,
        "learned": check.observations,
    }


def _say_check(session: Call, check: SelfCheck) -> None:
    when = ago(check.sent.moment, session.view.inventory.now)
    project = session.shelf.workspace.shorten(check.sent.project)
    say(check.verdict)
    say(f"It began {when} in {project}, with {check.catalog.window.model}.")
    for warning in check.warnings:
        say(f"\n{warning}")

    for cause, lines in check.causes:
        say(f"\n{cause}:")
        for line in lines[:_LINES_SHOWN]:
            say(f"  sent     {line.sent or '(not listed)'}")
            say(f"  preview  {line.predicted or '(not listed)'}")
        if len(lines) > _LINES_SHOWN:
            say(f"  and {len(lines) - _LINES_SHOWN:,} more, which --json lists")

    if check.observations:
        say("\nLearned from your conversations:")
    for observation in check.observations:
        say(f"  {observation}")
