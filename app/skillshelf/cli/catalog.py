"""Holds the command that shows what the model gets."""

from collections.abc import Sequence
from typing import Any

import click

from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, warn
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import State

_JSON_STATES = {State.DESCRIBED: "full", State.SHORTENED: "shortened", State.NAME_ONLY: "name-only"}


@click.command("catalog")
@with_session
def catalog_command(session: Call) -> None:
    """Print the catalog as the model gets it."""
    catalog = session.view.catalog
    notes = [note for note in (*session.view.setup.notes, catalog.caveat) if note]
    session.warn_of_problems()
    if session.as_json:
        say_json(_catalog_json(session.view.agent.id, catalog, notes))
        return
    for note in notes:
        warn(note)
    say(catalog.text)


def _catalog_json(agent: str, catalog: Catalog, notes: Sequence[str]) -> dict[str, Any]:
    window = catalog.window
    return {
        "agent": agent,
        "known": catalog.known,
        "model": window.model or None,
        "window": window.tokens,
        "budget": window.budget,
        "unit": window.exact_unit,
        "used": catalog.used,
        "needed": catalog.needed,
        "entries": [_entry_json(entry) for entry in catalog.sent],
        "dropped": [entry.placement.name for entry in catalog.entries if entry.state is State.DROPPED],
        "notes": notes,
    }


def _entry_json(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.placement.name,
        "line": entry.line,
        "state": _JSON_STATES[entry.state],
        "builtin": entry.built_in,
        "cost": entry.cost,
    }
