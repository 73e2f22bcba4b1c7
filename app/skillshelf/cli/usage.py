"""The commands that read the agents' logs."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from skillshelf.actions.looking import find_skill
from skillshelf.actions.uses import uses
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.model.wording import ago, count, no_use_seen
from skillshelf.usage.report import DAYS_LIMIT, Total, quiet_skills
from skillshelf.usage.self_check import SelfCheck

_ROWS = 20
_LINES = 10


@click.command("usage")
@click.argument("skill", required=False)
@click.option("--days", type=click.IntRange(1, DAYS_LIMIT), default=30, help="How far back to look. Default: 30.")
@with_session
def usage_command(session: Call, skill: str | None, days: int) -> None:
    """Show the uses of every skill, or of one, from the logs."""
    _read_logs(session)
    view, shorten = session.shelf.view(session.view.choice), session.shelf.workspace.shorten
    one = find_skill(session, skill) if skill else None
    found = uses(view, days, one)
    total, used_days = found.total, [day for day in found.days if day.uses]
    if session.as_json:
        skills = [
            {"name": t.key.name, "path": t.key.skill.file if t.key.skill and t.key.skill.has_file else None}
            | _totals_json(t)
            for t in found.skills
        ]
        by_day = [{"day": day.key.isoformat()} | _totals_json(day) for day in used_days]
        projects = [{"path": project.key} | _totals_json(project) for project in found.projects]
        say_json(_totals_json(total) | {"skills": skills, "days": by_day, "projects": projects})
        return
    if one:
        say(view.usage.verdict(one))
    say(
        f"The logs of the last {count(days, 'day')} show {count(total.uses, 'use')}: "
        f"{total.typed:,} typed, {total.chosen:,} chosen by the model."
    )
    _table("Skill", [] if one else [(used.key.name, used) for used in found.skills])
    _table("Project", [(shorten(project.key), project) for project in found.projects])
    _table("Day", [(day.key.isoformat(), day) for day in reversed(used_days)])
    if not one and (quiet := quiet_skills(view)).total:
        say(f"\n{count(quiet.total, 'skill')} with {no_use_seen(view.usage.since(view.agent.id))}.")
        if quiet.not_chosen or quiet.not_shown:
            say(f"{quiet.not_chosen:,} described and not chosen; {quiet.not_shown:,} never shown with a description.")


def _read_logs(session: Call) -> None:
    shelf = session.shelf
    if shelf.read_logs() and (first := shelf.logbook.progress):
        with click.progressbar(length=first.total, label="Reading logs", file=sys.stderr) as bar:
            while shelf.read_logs() and (progress := shelf.logbook.progress):
                bar.update(progress.done - bar.pos)
            bar.update(first.total - bar.pos)
    for problem in shelf.log_problems:
        warn(problem)


def _totals_json(total: Total[Any]) -> dict[str, Any]:
    return {"uses": total.uses, "typed": total.typed, "chosen": total.chosen}


def _table(title: str, rows: Sequence[tuple[str, Total[Any]]]) -> None:
    if rows:
        say()
        say_table([(title, "Typed", "Chosen"), *((label, t.typed, t.chosen) for label, t in rows[:_ROWS])])
    if len(rows) > _ROWS:
        say(f"and {len(rows) - _ROWS:,} more, which --json lists")


@click.command("selfcheck")
@with_session
def selfcheck_command(session: Call) -> None:
    """Compare the preview with the catalog that the agent last sent. Exits 1 if they differ."""
    shelf, agent = session.shelf, session.view.agent
    shelf.read_logs()  # a conversation can log a new catalog long after its start
    for problem in shelf.log_problems:
        warn(problem)
    check = shelf.self_check(agent.id)
    if session.as_json:
        say_json({"agent": agent.id} | (_json(check) if check else {"matches": None}))
    elif check:
        _print(session, check)
    elif agent.learner:
        say(f"{agent.title} has logged no catalog yet. Start a conversation, then run this again.")
    else:
        say(f"skillshelf cannot read the logs of {agent.title}, so there is nothing to compare.")
    if check and not check.matches:
        click.get_current_context().exit(1)


def _json(check: SelfCheck) -> dict[str, object]:
    sent = check.sent
    return {
        "matches": check.matches,
        "conversation": {"time": sent.moment, "project": sent.project, "model": sent.model, "version": sent.version},
        "differences": [line._asdict() for line in check.differences],
        "warnings": check.warnings,
        "learned": check.observations,
    }


def _print(session: Call, check: SelfCheck) -> None:
    sent, project = check.sent, session.shelf.workspace.shorten(check.sent.project)
    say(check.verdict)
    say(f"It began {ago(sent.moment, session.view.inventory.now)} in {project}, with {check.catalog.window.model}.")
    for warning in check.warnings:
        say(f"\n{warning}")
    for cause, lines in check.causes:
        say(f"\n{cause}:")
        for line in lines[:_LINES]:
            say(f"  sent     {line.sent or '(not listed)'}\n  preview  {line.predicted or '(not listed)'}")
        if len(lines) > _LINES:
            say(f"  and {len(lines) - _LINES:,} more, which --json lists")
    if check.observations:
        say(
            "\nLearned from your conversations:\n" + "\n".join(f"  {observation}" for observation in check.observations)
        )
