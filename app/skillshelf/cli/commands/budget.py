import click

from skillshelf.analysis.budget import split, verdict
from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say, say_json, say_table

_LABELS = {
    "budget": "Budget",
    "used": "Sent",
    "built_ins": "  built-ins",
    "names": "  names",
    "descriptions": "  descriptions",
    "over": "Over the budget",
    "needed": "Needed for everything",
    "entries": "Your entries",
    "described": "  with a description",
}


@click.command("budget")
@with_session
def command(session: Session) -> None:
    """Show the budget of each window, side by side."""
    view = session.view
    session.warn_of_problems()
    windows = [
        {
            "label": catalog.window.label,
            "window": catalog.window.tokens,
            "budget": catalog.window.budget,
            "used": catalog.used,
            "needed": catalog.needed,
            "entries": len(catalog.own),
            "described": catalog.described,
            **split(catalog)._asdict(),
        }
        for catalog in view.catalogs
    ]
    if session.as_json:
        say_json({"agent": view.agent.id, "model": view.window.model, "unit": view.window.unit, "windows": windows})
        return
    say(f"{verdict(view)} ({view.window.model}, {view.window.label})\n")
    rows = [[label, *("none" if w[key] is None else w[key] for w in windows)] for key, label in _LABELS.items()]
    say_table([[f"In {view.window.unit}", *(window["label"] for window in windows)], *rows])
    for note in view.loadout.notes:
        say(f"\n{note}")
