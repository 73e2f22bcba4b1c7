"""Lists the switches, descriptions and budget that the user has put into the draft."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.advice import ListedPack, advice_for
from skillshelf.analysis.view import View
from skillshelf.model.draft import DraftDescription, DraftSwitch, Fate, OwnBudget
from skillshelf.model.errors import RefusalError
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT
from skillshelf.plans.fit.planner import Planner
from skillshelf.web.fit.packs import fates_of
from skillshelf.web.parts.lists import Excerpt, excerpt
from skillshelf.web.parts.names import agent_title

_SWITCHES_SHOWN = 200
_FATES = {Fate.KEEP: "kept out of any trim", Fate.OFF: "off", Fate.ONLY_HERE: "only in this project"}


class ShownSwitch(NamedTuple):
    switch: DraftSwitch
    words: str
    agent: str  # a title, if the switch is not for the chosen agent alone


class OwnChanges(NamedTuple):
    total: int
    packs: Sequence[tuple[ListedPack, str]]  # each with its fate in words
    switches: Excerpt[ShownSwitch]
    descriptions: Sequence[DraftDescription]
    description_limit: int
    budget: OwnBudget | None
    budget_agent: str
    why_no_budget: str


def own_changes(planner: Planner) -> OwnChanges:
    view = planner.view
    draft = planner.draft
    fates = fates_of(planner)
    listed_packs = advice_for(view, draft.options.here).packs
    packs = [(pack, _FATES[fates[pack.name]]) for pack in listed_packs if pack.name in fates]
    budget = draft.options.budget
    return OwnChanges(
        total=len(packs) + len(draft.switches) + len(draft.descriptions) + bool(budget),
        packs=packs,
        switches=excerpt([_shown_switch(view, switch) for switch in draft.switches], _SWITCHES_SHOWN),
        descriptions=draft.descriptions,
        description_limit=DESCRIPTION_LIMIT,
        budget=budget,
        budget_agent=agent_title(view, budget.agent) if budget else "",
        why_no_budget=_why_no_budget(view),
    )


def switch_words(switch: DraftSwitch) -> str:
    if switch.only_here:
        return "only in this project"
    return f"{switch.target} in this project" if switch.here else str(switch.target)


def _shown_switch(view: View, switch: DraftSwitch) -> ShownSwitch:
    agent = ""
    if not switch.agent:
        agent = "every agent"
    elif switch.agent != view.agent.id:
        agent = agent_title(view, switch.agent)
    return ShownSwitch(switch, switch_words(switch), agent)


def _why_no_budget(view: View) -> str:
    """Returns why the user cannot name a budget for the chosen agent, or nothing if they can."""
    if view.window.budget is None:
        return f"{view.agent.title} has no budget."
    try:
        view.inventory.switches(view.agent.id).budget_edits(view.window, view.window.budget or 1)
    except RefusalError as refusal:
        return str(refusal)
    return ""
