import sys
from collections.abc import Sequence
from typing import Any

import click

from skillshelf.actions.switching import find_skill
from skillshelf.analysis.uses import no_use_seen
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.model.wording import count
from skillshelf.usage.report import DAYS_LIMIT, Total, quiet_skills, usage_report

_ROWS = 20


@click.command("usage")
@click.argument("skill", required=False)
@click.option("--days", type=click.IntRange(1, DAYS_LIMIT), default=30, help="How far back to look. Default: 30.")
@with_session
def command(session: Call, skill: str | None, days: int) -> None:
    """Show the uses of every skill, or of one, from the logs."""
    _read_logs(session)
    view, shorten = session.shelf.view(session.view.choice), session.shelf.workspace.shorten
    one = find_skill(session, skill) if skill else None
    found = usage_report(view, view.usage.of(one).tallies if one else view.usage.history.tallies, days)
    total, used_days = found.total, [day for day in found.days if day.uses]
    if session.as_json:
        skills = [
            {"name": t.key.name, "path": t.key.skill.file if t.key.skill and t.key.skill.has_file else None} | _json(t)
            for t in found.skills
        ]
        by_day = [{"day": day.key.isoformat()} | _json(day) for day in used_days]
        projects = [{"path": project.key} | _json(project) for project in found.projects]
        say_json(_json(total) | {"skills": skills, "days": by_day, "projects": projects})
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


def _json(total: Total[Any]) -> dict[str, Any]:
    return {"uses": total.uses, "typed": total.typed, "chosen": total.chosen}


def _table(title: str, rows: Sequence[tuple[str, Total[Any]]]) -> None:
    if rows:
        say()
        say_table([(title, "Typed", "Chosen"), *((label, t.typed, t.chosen) for label, t in rows[:_ROWS])])
    if len(rows) > _ROWS:
        say(f"and {len(rows) - _ROWS:,} more, which --json lists")
