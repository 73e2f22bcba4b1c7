"""The commands that list the skills."""

from collections.abc import Sequence
from typing import get_args

import click

from skillshelf.analysis.export import Format, export
from skillshelf.analysis.findings.written import description_as_written
from skillshelf.analysis.pack_totals import PackTotal, pack_name, pack_totals
from skillshelf.analysis.packs import Pack
from skillshelf.analysis.search.rows import FILTERS, NO_PACK, Query, Row, select_rows
from skillshelf.analysis.view import View
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, say_verbatim, warn
from skillshelf.model.wording import count, no_use_seen


@click.command("list")
@click.option("--show", type=click.Choice([name for name in FILTERS if name]), help="Only these, or `all` files.")
@click.option("--search", default="", metavar="WORDS", help="Words in the name, description or source.")
@click.option("--pack", metavar="NAME", help="Only the skills of this pack; `none` for those of no known pack.")
@click.option("--by-pack", is_flag=True, help="One line for each pack, with its share of the budget and its uses.")
@with_session
def list_command(session: Call, show: str | None, search: str, pack: str | None, by_pack: bool) -> None:
    """List your skills, with their state, cost and uses.

    Files that the agent would not load even if they were on are only counted. --show all and --json list them too.
    """
    view = session.view
    is_filtered = bool(search or pack) or show not in (None, "all")
    if by_pack and is_filtered:
        raise click.UsageError("--by-pack lists every pack, and takes no filter.")
    session.warn_of_problems()
    query = Query(search, show or "all", pack=pack_name(view.inventory, pack, [NO_PACK]) if pack else "")
    rows = [row for row in select_rows(view, query) if row.skill.has_file]
    _warn_of_unread_logs(session)

    if by_pack:
        _say_packs(session)
        return
    if session.as_json:
        say_json({"skills": [_skill_json(view, row) for row in rows]})
        return

    listed = rows if show else [row for row in rows if row.within_reach]
    if listed:
        _say_skills(view, listed)
    if not rows:
        say("No skill matches." if is_filtered else "No skills found.")
    if len(listed) < len(rows):
        others = count(len(rows) - len(listed), "skill file")
        say(f"Left out: {others} that {view.agent.title} does not load. `--show all` lists every file.")


def _warn_of_unread_logs(session: Call) -> None:
    for problem in session.shelf.log_problems:
        warn(problem)
    if not session.view.usage.history.complete:
        warn("Some logs are not read yet, so uses may be missing. `skillshelf usage` reads them.")


def _skill_json(view: View, row: Row) -> dict[str, object]:
    return {
        "name": row.placement.name,
        "description": description_as_written(view.inventory.disk, row.skill),
        "path": row.skill.file,
        "enabled": row.skill.enabled,
        "state": row.state,
        "reason": row.placement.reason,
        "source": row.placement.source.label,
        "pack": row.pack.name if row.pack else None,
        "cost": row.cost,
        "uses": row.uses,
        "last_used": row.last_used,
        "usage": view.usage.verdict(row.skill),
    }


def _say_skills(view: View, rows: Sequence[Row]) -> None:
    state_heading = f"State at {view.window.label}" if view.window.tokens else "State"
    table: list[Sequence[object]] = [("Name", state_heading, "Cost", "Uses", "Source")]
    for row in rows:
        name = row.placement.name
        if row.skill.superseded:
            name += " (earlier copy)"
        source = row.placement.source.label
        if row.group != source:
            source += f" ({row.group})"
        table.append((name, row.state, row.cost, row.uses, source))
    say_table(table)
    say(f"\nUses are counted in every agent. 0 means {no_use_seen(view.usage.since(view.agent.id))}.")


def _say_packs(session: Call) -> None:
    totals = pack_totals(session.view)
    if session.as_json:
        say_json({"packs": [_pack_json(total) for total in totals]})
        return
    table: list[Sequence[object]] = [("Pack", "Skills", "On", "Cost", "Of the budget", "Uses", "From")]
    for total in totals:
        name = total.pack.name if total.pack else "(no known pack)"
        origin = total.pack.details if total.pack else ""
        share = "" if total.share is None else f"{total.share:4.0%}"
        table.append((name, len(total.skills), total.on, total.cost, share, total.uses, origin))
    say_table(table)


def _pack_json(total: PackTotal) -> dict[str, object]:
    origin = total.pack._asdict() if total.pack else dict.fromkeys(Pack._fields)
    figures = {"skills": len(total.skills), "on": total.on, "cost": total.cost, "share": total.share}
    return {**origin, **figures, "uses": total.uses}


@click.command("export")
@click.option("--format", "form", type=click.Choice(get_args(Format)), default="json", help="Default: json.")
@with_session
def export_command(session: Call, form: Format) -> None:
    """Print the inventory as JSON or CSV.

    It has one row for each skill, with its state in each agent.
    """
    if session.as_json and form != "json":
        raise click.UsageError(f"--json contradicts --format {form}.")
    session.warn_of_problems()
    session.read_logs()  # a file outlives a warning that its counts are incomplete
    say_verbatim(export(session.view, form))
