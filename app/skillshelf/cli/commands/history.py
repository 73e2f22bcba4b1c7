import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.cli.plans import steps_json
from skillshelf.plans.comebacks import comebacks
from skillshelf.plans.wording import moment, status
from skillshelf.switchboard import history


@click.command("history")
@with_session
def command(session: Session) -> None:
    """List every change, the latest first."""
    past = history(session.shelf)
    for path, cause in past.problems:
        warn(f"{session.shelf.workspace.shorten(path)}: {cause}")
    changes = past.changes[::-1]
    back = [wish.name for wish in comebacks(session.view.inventory, past)]
    if session.as_json:
        listed = [
            {"number": c.number, "time": c.time, "undone_by": past.undone_by.get(c.number), "failure": c.failure}
            | steps_json(c)
            for c in changes
        ]
        say_json({"changes": listed, "came_back": back})
        return
    if changes:
        rows = ((c.number, moment(c), c.title, c.failure or status(past, c)) for c in changes)
        say_table([("Change", "When", "What", "Status"), *rows])
    else:
        say("Nothing has been changed yet.")
    if back:
        say(f"Back since you switched them: {', '.join(back)}. `skillshelf reapply` switches them again.")
