"""Holds the commands that show the budget, in each window and in each project."""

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
_HIDDEN_WHEN_ZERO = ("over", "shortened", "dropped")


@click.command("budget")
@with_session
def budget_command(session: Call) -> None:
    """Show the budget of each window, side by side."""
    view = session.view
    session.warn_of_problems()
    windows = [_figures(catalog) for catalog in view.catalogs if catalog.known]
    if session.as_json:
        say_json(_budget_json(view, windows))
        return
    verdict = budget_verdict(view)
    if view.window.model:
        verdict += f" ({view.window.model}, {view.window.label})"
    say(verdict)
    if windows:
        _say_windows(view, windows)
    for note in view.setup.notes:
        say(f"\n{note}")


def _budget_json(view: View, windows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        "agent": view.agent.id,
        "model": view.window.model or None,
        "unit": view.window.exact_unit,
        "verdict": budget_verdict(view),
        "notes": view.setup.notes,
        "windows": windows,
    }


def _figures(catalog: Catalog) -> dict[str, Any]:
    """Returns one window's figures, under the keys of the JSON and of `_LABELS`."""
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
    """Prints the figures with a column for each window, and then what each budget does to the catalog."""
    labels = [window["label"] for window in windows]
    rows = [[f"In {view.window.unit}", *labels]]
    for key, label in _LABELS.items():
        values = [window[key] for window in windows]
        if key in _HIDDEN_WHEN_ZERO and not any(values):
            continue
        cells = ["none" if value is None else value for value in values]
        rows.append([label, *cells])
    say()
    say_table(rows)
    say()
    for catalog in view.catalogs:
        summary = fullness(catalog)
        lead = f"{catalog.window.label}: " if len(windows) > 1 else ""
        say(f"{lead}{summary.headline} {summary.detail}")


@click.command("projects")
@with_session
def projects_command(session: Call) -> None:
    """Compare your projects: which are over budget?"""
    shelf = session.shelf
    projects: list[dict[str, Any]] = []
    for budget in project_budgets(session, shelf.projects().values()):
        windows = [_project_figures(catalog) for catalog in budget.catalogs]
        projects.append({"path": budget.path, "windows": windows})
    if session.as_json:
        say_json({"projects": projects})
        return

    rows = [["Project", "Window", "Entries", "Described", f"Short by ({session.view.window.unit})"]]
    for project in projects:
        path = shelf.workspace.shorten(project["path"])
        for window in project["windows"]:
            rows.append([path, window["label"], window["entries"], window["described"], window["short"]])
    say_table(rows)


def _project_figures(catalog: Catalog) -> dict[str, str | int]:
    return {
        "label": catalog.window.label,
        "entries": len(catalog.own),
        "described": catalog.described,
        "short": catalog.shortfall,
    }
