import click

from skillshelf.actions.projects import project_budgets
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say_json, say_table
from skillshelf.model.catalog import Catalog


@click.command("projects")
@with_session
def command(session: Call) -> None:
    """Compare your projects: which are over budget?"""
    shelf, view = session.shelf, session.view
    budgets = project_budgets(session, shelf.projects().values())
    if session.as_json:
        say_json({"projects": [{"path": b.path, "windows": list(map(_figures, b.catalogs))} for b in budgets]})
        return
    rows = [
        (shelf.workspace.shorten(budget.path), *_figures(catalog).values())
        for budget in budgets
        for catalog in budget.catalogs
    ]
    say_table([("Project", "Window", "Entries", "Described", f"Short by ({view.window.unit})"), *rows])


def _figures(catalog: Catalog) -> dict[str, str | int]:
    return {
        "label": catalog.window.label,
        "entries": len(catalog.own),
        "described": catalog.described,
        "short": catalog.shortfall,
    }
