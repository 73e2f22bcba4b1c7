"""Lists the packs in the catalog, with what the logs show of them and what the draft does to them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.actions.drafts import stored_draft
from skillshelf.analysis.advice import Coverage, ListedPack, advice_for
from skillshelf.analysis.budget import share
from skillshelf.model.draft import Fate
from skillshelf.model.errors import RefusalError
from skillshelf.plans.fit.planner import Planner
from skillshelf.web.page import Page, Section
from skillshelf.web.parts.lists import Excerpt, excerpt

_PROJECTS_SHOWN = 3


class PackRow(NamedTuple):
    pack: ListedPack
    share: str  # of the budget; empty if there is none
    projects: Excerpt[str]
    is_unused: bool
    fate: Fate | None


class PackList(NamedTuple):
    rows: Sequence[PackRow]
    undecided_unused: Sequence[str]  # the ids of the unused packs for which the draft has no choice
    coverage: Coverage


def fates_of(planner: Planner) -> Mapping[str, Fate]:
    """Returns the draft's choices for the chosen agent's packs, by name."""
    return {choice.name: choice.fate for choice in planner.draft.packs if choice.agent == planner.view.agent.id}


def pack_list(planner: Planner) -> PackList:
    view = planner.view
    advice = advice_for(view, planner.draft.options.here)
    fates = fates_of(planner)
    unused = {pack.name for pack in advice.unused_packs}
    budget = view.window.budget

    rows = []
    for pack in advice.packs:
        projects = [view.inventory.workspace.shorten(project) for project in pack.projects]
        row = PackRow(
            pack=pack,
            share=share(pack.cost, budget) if budget else "",
            projects=excerpt(projects, _PROJECTS_SHOWN),
            is_unused=pack.name in unused,
            fate=fates.get(pack.name),
        )
        rows.append(row)
    undecided = [row.pack.id for row in rows if row.is_unused and row.fate is None]
    return PackList(rows, undecided, advice.coverage)


def spare_copies_section(page: Page) -> Section:
    """Returns the number of spare copies that the draft does not switch yet. Finding them takes long."""
    try:
        draft = stored_draft(page)
    except RefusalError:  # the page around this says why
        return None
    switched = {switch.key for switch in draft.switches}
    spare = [copy for copy in advice_for(page.view, draft.options.here).spare_copies if copy.skill.key not in switched]
    return {"copies": len(spare)} if spare else None
