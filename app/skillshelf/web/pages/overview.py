"""Shows the Overview: what is lost, what to do next, and what takes the room."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import plan_draft
from skillshelf.actions.looking import Overview, overview_of
from skillshelf.actions.pins import Reach, pin_states, pinned
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.budget import Losses, SourceCost, budget_verdict, losses
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.draft import Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.plans.fit.wording import tokens_phrase
from skillshelf.web.fit.ways import way_card
from skillshelf.web.page import CurrentPage, Page, Section
from skillshelf.web.parts.lists import Excerpt, excerpt
from skillshelf.web.parts.routing import LostSkill, Rescue, rescue_of, with_reasons
from skillshelf.web.parts.windows import loss_phrase, shared_scale, window_card

router = APIRouter()
_PINS_SHOWN = 5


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
        return Link("Get your pins to the model", page.url("/fit"))
    if not verdict.losses.total or verdict.rescue.is_active:
        return None
    if view.catalog.names_only or view.catalog.shortfall:
        return Link("Get your skills to the model", page.url("/fit"))
    for catalog in reversed(view.catalogs):
        if catalog.shortfall:
            label = catalog.window.label
            return Link(f"Fit your skills to {label}", page.url("/fit", window=label))
    return None


def agents_section(page: Page) -> Section:
    others = page.view.other_agents
    if not others:
        return None
    return {"verdicts": [_verdict(other) for other in others]}


def proposal_section(page: Page) -> Section:
    """Returns the way that Fit proposes for the draft, unless that is the router, which has a line of its own."""
    try:
        planner = plan_draft(page)
    except RefusalError:  # Fit says why
        return None
    way = planner.proposed
    if way is None or way is Way.ROUTER:
        return None
    return {"card": way_card(planner, way), "tokens": tokens_phrase(planner.fit(way))}


def hints_section(page: Page) -> Section:
    """Returns what could go with nothing lost. It waits for the search for duplicates."""
    if not page.view.catalog.own:
        return None
    advice = advice_for(page.view)
    return {
        "spare_copies": len(advice.spare_copies),
        "unused_packs": len(advice.unused_packs),
        "unused_skills": sum(len(pack.skills) for pack in advice.unused_packs),
    }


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
        "off": "Off, or its plugin is off",
    }
    if view.catalog.known:
        labels["hidden"] = "Loaded but not listed"
        labels["listed"] = "Meant for the catalog"
    else:
        labels["hidden"] = "Loaded"
    return [(label, figures.counts[show], show) for show, label in labels.items()]
