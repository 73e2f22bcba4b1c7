"""Prepares what every page has around its content: the header, and the notices at the top."""

from typing import NamedTuple

from skillshelf.analysis.budget import Losses, losses
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog
from skillshelf.model.keys import short_id
from skillshelf.web.page import Page, Section
from skillshelf.web.parts.lists import Options, options_with

_PROBLEMS_SHOWN = 5


class Tab(NamedTuple):
    url: str
    label: str
    current: str  # the value of aria-current: "page" on the tab's own page, "true" on one below it, else empty


class Gauge(NamedTuple):
    """How many skills are described in one window."""

    catalog: Catalog
    losses: Losses
    text: str


def header_section(page: Page) -> Section:
    view = page.view
    is_overview = page.path == "/"
    chosen_model = page.query.get("model", "")
    return {
        "summary": _summary(page),
        "tabs": _tabs(page),
        "shows_gauges": not is_overview,  # the Overview says the same at length
        "gauges": [] if is_overview else _gauges(view),
        "agents": [(agent.id, agent.title) for agent in view.inventory.present],
        "projects": [(_project_value(page, path), page.shorten(path)) for path in page.projects.values()],
        "chosen_project": _project_value(page, view.inventory.workspace.project),
        "models": _model_options(view, chosen_model),
        "chosen_model": chosen_model,
        "typed_window": page.query.get("window", ""),
    }


def _summary(page: Page) -> str:
    """Returns the chosen agent, window and project on one line, for a screen too narrow for their selectors."""
    view = page.view
    parts = [view.agent.title]
    if view.window.tokens:
        parts.append(view.window.label)
    parts.append(page.shorten(view.inventory.workspace.project))
    return " · ".join(parts)


def _tabs(page: Page) -> list[Tab]:
    tabs = []
    for path, label in page.request.app.state.tabs.items():
        if page.path == path:
            current = "page"
        elif page.path.startswith(f"{path}/"):
            current = "true"
        else:
            current = ""
        tabs.append(Tab(page.url(path), label, current))
    return tabs


def _gauges(view: View) -> list[Gauge]:
    return [_gauge(catalog) for catalog in view.catalogs if catalog.own]


def _gauge(catalog: Catalog) -> Gauge:
    loss = losses(catalog)
    text = f"{loss.kept:,} of {loss.total:,} described"
    if loss.shortened:
        text += f", {loss.shortened:,} shortened"
    if loss.dropped:
        text += f", {loss.dropped:,} dropped"
    return Gauge(catalog, loss, text)


def _project_value(page: Page, folder: str) -> str:
    """Returns what the URL holds for a project, which is nothing for the one that skillshelf started in."""
    return "" if folder == page.shelf.workspace.project else short_id(folder)


def _model_options(view: View, chosen: str) -> Options:
    """Returns the models to choose from, or none for an agent whose catalog does not depend on the model."""
    if not view.agent.models:
        return []
    default = "Default" if chosen else f"{view.window.model} (default)"
    return [("", default), *options_with(view.agent.models, chosen)]


def warnings_notice(page: Page) -> Section:
    return {"warnings": page.warnings, "problems": page.view.setup.problems[:_PROBLEMS_SHOWN]}


def demo_notice(page: Page) -> Section:
    return {} if page.shelf.is_demo else None
