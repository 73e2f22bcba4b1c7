import click

from skillshelf.analysis.projects import project_budget
from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say_json, say_table
from skillshelf.skills.catalog import Catalog


@click.command("projects")
@with_session
def command(session: Session) -> None:
    """Compare your projects: which are over budget?"""
    shelf, view = session.shelf, session.view
    budgets = [project_budget(shelf.renewed(view, path)) for path in shelf.projects().values()]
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
