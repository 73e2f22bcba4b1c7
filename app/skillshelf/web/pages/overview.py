"""Shows the Overview: what is lost, what to do next, and what takes the room."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import next_actions
from skillshelf.actions.looking import Overview, overview_of
from skillshelf.actions.pins import Reach, pin_states, pinned
from skillshelf.analysis.budget import Losses, SourceCost, budget_verdict, losses
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.plans.fit.suggestions import Suggestion
from skillshelf.web.page import CurrentPage, Page, Section
from skillshelf.web.parts.lists import Excerpt, excerpt
from skillshelf.web.parts.routing import LostSkill, Rescue, is_router_proposed, rescue_of, with_reasons
from skillshelf.web.parts.windows import loss_phrase, shared_scale, window_card

router = APIRouter()
_PINS_SHOWN = 5
LaterSlot = Literal["attention", "next", "projects", "router-check", "alerts-check"]


class Verdict(NamedTuple):
    """What the one sentence on an agent's catalog is made of."""

    view: View
    losses: Losses
    loss_phrase: str
    when_empty: str  # the sentence for a catalog that is not known, or has none of the user's skills
    rescue: Rescue


class PinWarning(NamedTuple):
    """The pins whose descriptions do not reach the model."""

    total: int
    for_router: Excerpt[Skill]  # the router would bring these
    lost: Excerpt[LostSkill]


class Link(NamedTuple):
    label: str
    url: str


@router.get("/")
def overview(page: CurrentPage) -> HTMLResponse:
    view = page.view
    counts = overview_of(view).counts
    verdict = _verdict(view)
    pin_warning = _pin_warning(page)
    scale = shared_scale(view.catalogs)

    # A pin is named once, in the pins' own warning.
    pins = pinned(page)
    unpinned_lost = [skill for skill in verdict.rescue.lost if skill not in pins.skills]

    return page.render(
        "overview/page.html",
        verdict=verdict,
        lost=with_reasons(view, unpinned_lost if verdict.rescue.is_active else ()),
        rejected=counts["rejected"],
        has_no_skills=not counts[""] and not counts["rejected"],
        proposes_router=is_router_proposed(view),
        fit_link=_fit_link(page, verdict, has_lost_pins=pin_warning.total > 0),
        pins_problem=pins.problem,
        pin_warning=pin_warning,
        cards=[window_card(catalog, scale) for catalog in view.catalogs],
        selected_window=view.window if len(view.catalogs) > 1 else None,
    )


def _verdict(view: View) -> Verdict:
    loss = losses(view.catalog)
    when_empty = "" if loss.total else budget_verdict(view)
    return Verdict(view, loss, loss_phrase(loss), when_empty, rescue_of(view))


def _pin_warning(page: Page) -> PinWarning:
    pins = pin_states(page)
    for_router = [pin.skill for pin in pins if pin.reach is Reach.NEEDS_ROUTER]
    lost = [pin.skill for pin in pins if pin.reach is Reach.LOST]
    return PinWarning(
        total=len(for_router) + len(lost),
        for_router=excerpt(for_router, _PINS_SHOWN),
        lost=with_reasons(page.view, lost),
    )


def _fit_link(page: Page, verdict: Verdict, has_lost_pins: bool) -> Link | None:
    """Returns the link to Fit for the chosen window, or for another if only that one is short of room."""
    view = page.view
    if has_lost_pins:
        return Link("Make room for your pins", page.url("/fit"))
    if not verdict.losses.total or verdict.rescue.is_active:
        return None
    if view.catalog.names_only:
        return Link("Get descriptions sent", page.url("/fit"))
    if view.catalog.shortfall:
        return Link("Clean up", page.url("/fit/clean-up"))
    for catalog in reversed(view.catalogs):
        if catalog.shortfall:
            label = catalog.window.label
            return Link(f"Clean up for {label}", page.url("/fit/clean-up", window=label))
    return None


@router.get("/parts/{slot}")
def load_part(page: CurrentPage, slot: LaterSlot) -> HTMLResponse:
    """Returns a part of the Overview that takes long to work out, and so loads after the page."""
    page.path = "/"  # the part's links lead on from the Overview
    return page.render("overview/part.html", slot=slot)


def agents_section(page: Page) -> Section:
    others = page.view.other_agents
    if not others:
        return None
    return {"verdicts": [_verdict(other) for other in others]}


class NextAction(NamedTuple):
    """A suggestion with its button, which posts `fields` to /switch, or else leads to `url`."""

    suggestion: Suggestion
    label: str
    fields: Mapping[str, str | None] | None = None
    url: str = ""


def next_section(page: Page) -> Section:
    if not page.view.catalog.own:
        return None
    try:
        suggestions = next_actions(page)
    except RefusalError as refusal:  # nobody asked for this request, so a toast would be out of place
        return {"actions": (), "refusal": str(refusal)}
    if not suggestions:
        return None
    return {"actions": [_next_action(page, suggestion) for suggestion in suggestions], "refusal": ""}


def _next_action(page: Page, suggestion: Suggestion) -> NextAction:
    requests = suggestion.requests
    if not requests:
        label = "See the plan" if suggestion.id == "plan" else "See the setting"
        anchor = "#budget" if suggestion.id == "budget" else ""
        return NextAction(suggestion, label, url=page.url("/fit") + anchor)

    is_plugin = suggestion.id == "plugin"
    subject_field = "plugin" if is_plugin else "skill"
    fields = {
        subject_field: " ".join(request.subject.id for request in requests),
        "to": requests[0].target.value,
        "only": requests[0].agent,
    }
    shows_plan_first = is_plugin or len(requests) > 1
    return NextAction(suggestion, "Review the change" if shows_plan_first else "Do it", fields)


class RankedSource(NamedTuple):
    label: str
    skills: int
    lost: int
    size: int  # its whole cost, or its number of skills if the agent's catalog is not known


class RankedSkill(NamedTuple):
    entry: Entry
    skill: Skill | None


class TypicalWindow(NamedTuple):
    catalog: Catalog
    lost: int


def figures_section(page: Page) -> Section:
    """Returns the figures that are folded away at the end of the Overview."""
    view = page.view
    figures = overview_of(view)
    counts = figures.counts
    sources = [_ranked_source(source) for source in figures.sources]
    in_any_state = counts["not-loaded"] + counts["off"] + counts["hidden"] + counts["listed"]
    return {
        "sources": sources,
        "largest_source": max((source.size for source in sources), default=0),
        "skills": [RankedSkill(entry, view.inventory.by_file.get(entry.placement.file)) for entry in figures.biggest],
        "largest_skill": max((entry.full_cost for entry in figures.biggest), default=0),
        "stages": _stages(view, figures),
        "counts_some_twice": in_any_state > counts["all"],
        "totals": figures.totals,
        "is_cut": view.catalog.needed > view.catalog.used,
        "typical": [TypicalWindow(catalog, losses(catalog).lost) for catalog in figures.typical],
    }


def _ranked_source(source: SourceCost | tuple[str, int]) -> RankedSource:
    if isinstance(source, SourceCost):
        return RankedSource(source.label, skills=source.entries, lost=source.lost, size=source.full_cost)
    label, skills = source
    return RankedSource(label, skills=skills, lost=0, size=skills)


def _stages(view: View, figures: Overview) -> Sequence[tuple[str, int, str]]:
    """Returns each stage between the disk and the model: its label, its number of skills, and their filter."""
    labels = {
        "all": "Skills on disk, for any agent",
        "not-loaded": f"Not loaded by {view.agent.title}",
        "off": "Off, or in a plugin that is",
    }
    if view.catalog.known:
        labels["hidden"] = "Loaded but not listed"
        labels["listed"] = "Meant for the catalog"
    else:
        labels["hidden"] = "Loaded"
    return [(label, figures.counts[show], show) for show, label in labels.items()]
