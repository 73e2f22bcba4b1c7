import click

from skillshelf.analysis.rows import FILTERS, Query, select_rows
from skillshelf.analysis.uses import no_use_seen
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn


@click.command("list")
@click.option("--show", type=click.Choice([name for name in FILTERS if name]), default="all", help="Only these.")
@click.option("--search", default="", metavar="WORDS", help="Words in the name, description or source.")
@with_session
def command(session: Call, show: str, search: str) -> None:
    """List every skill file, loaded or not."""
    view = session.view
    session.warn_of_problems()
    rows = [row for row in select_rows(view, Query(search, show)) if row.skill.has_file]
    for problem in session.shelf.log_problems:
        warn(problem)
    if not view.usage.history.complete:
        warn("Some logs are not read yet, so uses may be missing. `skillshelf usage` reads them.")
    if session.as_json:
        skills = [
            {
                "name": row.placement.name,
                "path": row.skill.file,
                "enabled": row.skill.enabled,
                "state": row.state,
                "reason": row.placement.reason,
                "source": row.placement.source.label,
                "cost": row.cost,
                "uses": row.uses,
                "last_used": row.last_used,
                "usage": view.usage.verdict(row.skill),
            }
            for row in rows
        ]
        say_json({"skills": skills})
    elif rows:
        header = ("Name", f"State at {view.window.label}" if view.window.tokens else "State", "Cost", "Uses", "Source")
        say_table(
            [
                header,
                *(
                    (
                        r.placement.name + " (earlier copy)" * r.skill.superseded,
                        r.state,
                        r.cost,
                        r.uses,
                        r.placement.source.label,
                    )
                    for r in rows
                ),
            ]
        )
        say(f"\nUses are counted in every agent. 0 means {no_use_seen(view.usage.since(view.agent.id))}.")
    else:
        say("No skill matches." if search or show != "all" else "No skills found.")
