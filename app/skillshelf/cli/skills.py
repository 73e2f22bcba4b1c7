"""The commands that list skills, or rank them for a request."""

from collections.abc import Sequence
from typing import get_args

import click

from skillshelf.analysis.export import Format, export
from skillshelf.analysis.pack_totals import pack_name, pack_totals
from skillshelf.analysis.packs import Pack
from skillshelf.analysis.search.matching import CAVEAT, Match, try_request
from skillshelf.analysis.search.rows import FILTERS, Query, select_rows
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.model.wording import no_use_seen


@click.command("list")
@click.option("--show", type=click.Choice([name for name in FILTERS if name]), default="all", help="Only these.")
@click.option("--search", default="", metavar="WORDS", help="Words in the name, description or source.")
@click.option("--pack", metavar="NAME", help="Only the skills of this pack; `none` for those of no known pack.")
@click.option("--by-pack", is_flag=True, help="One line for each pack, with its share of the budget and its uses.")
@with_session
def list_command(session: Call, show: str, search: str, pack: str | None, by_pack: bool) -> None:
    """List every skill file, loaded or not."""
    view = session.view
    if by_pack and (search or pack or show != "all"):
        raise click.UsageError("--by-pack lists every pack, and takes no filter.")
    session.warn_of_problems()
    pack = pack_name(view.inventory, pack, ["none"]) if pack else ""
    rows = [row for row in select_rows(view, Query(search, show, pack=pack)) if row.skill.has_file]
    for problem in session.shelf.log_problems:
        warn(problem)
    if not view.usage.history.complete:
        warn("Some logs are not read yet, so uses may be missing. `skillshelf usage` reads them.")
    if by_pack:
        _say_packs(session)
    elif session.as_json:
        skills = [
            {
                "name": row.placement.name,
                "path": row.skill.file,
                "enabled": row.skill.enabled,
                "state": row.state,
                "reason": row.placement.reason,
                "source": row.placement.source.label,
                "pack": row.pack and row.pack.name,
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
                        r.placement.source.label + f" ({r.group})" * (r.group != r.placement.source.label),
                    )
                    for r in rows
                ),
            ]
        )
        say(f"\nUses are counted in every agent. 0 means {no_use_seen(view.usage.since(view.agent.id))}.")
    else:
        say("No skill matches." if search or pack or show != "all" else "No skills found.")


def _say_packs(session: Call) -> None:
    totals = pack_totals(session.view)
    if session.as_json:
        unknown = dict.fromkeys(Pack._fields)
        packs = [
            (t.pack._asdict() if t.pack else unknown)
            | {"skills": len(t.skills), "on": t.on, "cost": t.cost, "share": t.share, "uses": t.uses}
            for t in totals
        ]
        say_json({"packs": packs})
        return
    rows = [
        (
            t.pack.name if t.pack else "(no known pack)",
            *(len(t.skills), t.on, t.cost, "" if t.share is None else f"{t.share:4.0%}", t.uses),
            t.pack.details if t.pack else "",
        )
        for t in totals
    ]
    say_table([("Pack", "Skills", "On", "Cost", "Of the budget", "Uses", "From"), *rows])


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
    click.echo(export(session.view, form), nl=False)


@click.command("try")
@click.argument("request", nargs=-1, required=True)
@with_session
def try_command(session: Call, request: tuple[str, ...]) -> None:
    """Show which skills share words with a request.

    It ranks them twice: on what the model sees, and on their full text.
    """
    session.warn_of_problems()
    ranking = try_request(session.view, " ".join(request))
    if session.as_json:
        lists = {"seen": list(map(_as_json, ranking.seen)), "full": list(map(_as_json, ranking.full))}
        say_json({"agent": session.view.agent.id, "method": "word matching", "verdict": ranking.verdict, **lists})
        return
    say(ranking.verdict)
    _say_list("On what the model sees", ranking.seen)
    _say_list("On the full text", ranking.full)
    say(f"\n{CAVEAT}")


def _say_list(title: str, matches: Sequence[Match]) -> None:
    if matches:
        say(f"\n{title}")
        say_table([rank, match.placement.name, match.state, _words(match)] for rank, match in enumerate(matches, 1))


def _words(match: Match) -> str:
    lost = [f"(lost: {' '.join(match.lost_words)})"] if match.lost_words else []
    return " ".join([*match.seen_words, *lost])


def _as_json(match: Match) -> dict[str, object]:
    placement = match.placement
    figures = {key: value for key, value in match._asdict().items() if key != "placement"}
    return {"name": placement.name, "path": placement.file if placement.path else None, **figures}
