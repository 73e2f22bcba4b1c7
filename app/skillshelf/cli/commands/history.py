import click

from skillshelf.actions.switching import came_back
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.cli.plans import steps_json
from skillshelf.plans.history import moment, status


@click.command("history")
@with_session
def command(session: Call) -> None:
    """List every change, the latest first."""
    past = session.history
    for path, cause in past.problems:
        warn(f"{session.shelf.workspace.shorten(path)}: {cause}")
    changes = past.changes[::-1]
    if session.as_json:
        listed = [
            {"number": c.number, "time": c.time, "undone_by": past.undone_by.get(c.number), "failure": c.failure}
            | steps_json(c)
            for c in changes
        ]
        say_json({"changes": listed, "came_back": came_back(session)})
        return
    if changes:
        rows = ((c.number, moment(c), c.title, c.failure or status(past, c)) for c in changes)
        say_table([("Change", "When", "What", "Status"), *rows])
    else:
        say("Nothing has been changed yet.")
