"""The commands that show the budget, in each window and in each project."""

from collections.abc import Sequence
from typing import Any

import click

from skillshelf.actions.projects import project_budgets
from skillshelf.analysis.budget import budget_verdict, fullness, split
from skillshelf.analysis.view import View
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table
from skillshelf.model.catalog import Catalog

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
    "shortened": "    shortened",
    "dropped": "  dropped",
    "estimated_tokens": "Estimated tokens sent",
}
_ONLY_WHEN_MET = ("over", "shortened", "dropped")


@click.command("budget")
@with_session
def budget_command(session: Call) -> None:
    """Show the budget of each window, side by side."""
    view = session.view
    session.warn_of_problems()
    windows = [_figures(catalog) for catalog in view.catalogs if catalog.known]
    if session.as_json:
        about = {"agent": view.agent.id, "model": view.window.model or None, "unit": view.window.exact_unit}
        say_json(about | {"verdict": budget_verdict(view), "notes": view.setup.notes, "windows": windows})
        return
    say(budget_verdict(view) + (f" ({view.window.model}, {view.window.label})" if view.window.model else ""))
    if windows:
        _say_windows(view, windows)
    for note in view.setup.notes:
        say(f"\n{note}")


def _figures(catalog: Catalog) -> dict[str, Any]:
    return {
        "label": catalog.window.label,
        "window": catalog.window.tokens,
        "budget": catalog.window.budget,
        "used": catalog.used,
        "needed": catalog.needed,
        "entries": len(catalog.own),
        "described": catalog.described,
        "shortened": catalog.shortened,
        "dropped": catalog.dropped,
        "estimated_tokens": catalog.estimated_tokens,
        **split(catalog)._asdict(),
    }


def _say_windows(view: View, windows: Sequence[dict[str, Any]]) -> None:
    rows = [
        [label, *("none" if window[key] is None else window[key] for window in windows)]
        for key, label in _LABELS.items()
        if key not in _ONLY_WHEN_MET or any(window[key] for window in windows)
    ]
    say()
    say_table([[f"In {view.window.unit}", *(window["label"] for window in windows)], *rows])
    say()
    for catalog in view.catalogs:
        _, headline, detail = fullness(catalog)
        say(f"{catalog.window.label + ': ' if len(windows) > 1 else ''}{headline} {detail}")


@click.command("projects")
@with_session
def projects_command(session: Call) -> None:
    """Compare your projects: which are over budget?"""
    shelf, view = session.shelf, session.view
    budgets = project_budgets(session, shelf.projects().values())
    if session.as_json:
        say_json({"projects": [{"path": b.path, "windows": list(map(_project_figures, b.catalogs))} for b in budgets]})
        return
    rows = [
        (shelf.workspace.shorten(budget.path), *_project_figures(catalog).values())
        for budget in budgets
        for catalog in budget.catalogs
    ]
    say_table([("Project", "Window", "Entries", "Described", f"Short by ({view.window.unit})"), *rows])


def _project_figures(catalog: Catalog) -> dict[str, str | int]:
    return {
        "label": catalog.window.label,
        "entries": len(catalog.own),
        "described": catalog.described,
        "short": catalog.shortfall,
    }
