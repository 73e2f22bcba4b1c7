"""Works out the line that a trial's model gets for the skill, which is what a result rests on."""

from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog
from skillshelf.model.choices import Choice
from skillshelf.model.keys import short_id
from skillshelf.model.placement import Placement, State, best_placement


class Line(NamedTuple):
    """Holds what a catalog says of a skill. The path is left out, as an update moves a skill that stays the same."""

    state: State
    name: str = ""
    text: str = ""


def placement_of(view: View, file: str) -> Placement | None:
    """Returns how the view's agent reaches the file, preferring a way by which it is listed."""
    return best_placement(placement for placement in view.setup.placements if placement.file == file)


def line_of(view: View, file: str, catalog: Catalog | None = None) -> Line:
    """Returns the line of a skill's file in the given catalog, or else in the view's own."""
    entry = (catalog or view.catalog).by_file.get(file)
    if entry:
        return Line(entry.state, entry.placement.name, entry.sent_text)
    placement = placement_of(view, file)
    return Line(placement.state if placement else State.NOT_LOADED)


def view_of_runs(in_project: View, runs_in_project: bool) -> View:
    """Returns the view from the folder in which the runs start: the project, or an empty folder."""
    if runs_in_project:
        return in_project
    choice = Choice(in_project.agent.id, in_project.choice.model)
    return View(in_project.inventory.everywhere, choice)


def line_digest(in_project: View, runs_in_project: bool, file: str) -> str:
    """Returns a digest of the skill's line in the runs and in the project. A change to either makes a result stale."""
    views = (view_of_runs(in_project, runs_in_project), in_project)
    lines = [line_of(view, file) for view in views]
    return short_id(repr([(line.state.value, line.name, line.text) for line in lines]))
