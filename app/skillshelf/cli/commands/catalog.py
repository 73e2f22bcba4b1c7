import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.skills.placement import State

_STATES = {State.DESCRIBED: "full", State.SHORTENED: "shortened", State.NAME_ONLY: "name-only"}


@click.command("catalog")
@with_session
def command(session: Session) -> None:
    """Print the catalog as the model gets it."""
    catalog = session.view.catalog
    session.warn_of_problems()
    if not session.as_json:
        say(catalog.text)
        return
    window = catalog.window
    entries = [
        {
            "name": entry.placement.name,
            "line": entry.line,
            "state": _STATES[entry.state],
            "builtin": entry.built_in,
            "cost": entry.cost,
        }
        for entry in catalog.sent
    ]
    say_json(
        {
            "agent": session.view.agent.id,
            "model": window.model,
            "window": window.tokens,
            "budget": window.budget,
            "unit": window.unit,
            "used": catalog.used,
            "needed": catalog.needed,
            "entries": entries,
        }
    )
