"""Records the user's choices in this project's draft. Nothing here touches their skills or settings."""

import re
from collections.abc import Callable, Iterable, Sequence

from skillshelf.actions.session import Session
from skillshelf.analysis.advice import advice_for
from skillshelf.model.draft import (
    Draft,
    DraftDescription,
    DraftSwitch,
    Fate,
    Options,
    OwnBudget,
    PackChoice,
    Way,
    Wish,
)
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT, tidied
from skillshelf.plans.fit.goal import read_by_agent
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.store.drafts import Drafts


def stored_draft(session: Session) -> Draft:
    """Returns this project's draft. Refuses if its file is damaged."""
    return Drafts(session.shelf.folder, session.view.inventory).read()


def _update(session: Session, edit: Callable[[Draft], Draft]) -> None:
    Drafts(session.shelf.folder, session.view.inventory).update(edit)
    session.shelf.show_anew()


def _project(session: Session) -> str:
    return session.view.inventory.workspace.project


def want(session: Session, skills: Sequence[Skill], is_wanted: bool = True) -> None:
    """Records that these skills must reach the model, or that they need not, whatever the advice says."""
    unread = set(skills) - set(read_by_agent(session.view, skills))
    if unread and is_wanted:
        raise RefusalError(f"{session.view.agent.title} does not load {unread.pop().name}, so room would not help it.")
    wishes = []
    for skill in dict.fromkeys(skills):
        overrules_pin = not is_wanted and skill in session.view.pinned_skills
        wishes.append(Wish(_project(session), skill.key, skill.name, is_wanted, overrules_pin))
    keys = {wish.key for wish in wishes}

    def edit(draft: Draft) -> Draft:
        others = [wish for wish in draft.wishes if wish.key not in keys]
        switches = draft.switches
        if is_wanted:  # the later choice counts
            switches = tuple(one for one in switches if one.key not in keys or one.target is Target.ON)
        return draft._replace(wishes=(*others, *wishes), switches=switches)

    _update(session, edit)


def draft_switches(
    session: Session, subjects: Iterable[Skill | Plugin], target: Target, only_here: bool = False
) -> None:
    """Records switches for the chosen agent, in the draft's scope. `only_here` means on here and off elsewhere."""
    new = []
    for subject in dict.fromkeys(subjects):
        name = SwitchRequest(subject, target).name
        agent = session.view.agent.id
        new.append(DraftSwitch(_project(session), subject.key, name, target, agent, only_here=only_here))
    lowered = {switch.key for switch in new if switch.target is not Target.ON}

    def is_replaced(old: DraftSwitch) -> bool:
        return any(old.contradicts(switch) for switch in new)

    def edit(draft: Draft) -> Draft:
        others = [old for old in draft.switches if not is_replaced(old)]
        wishes = tuple(wish for wish in draft.wishes if wish.key not in lowered)  # the later choice counts
        return draft._replace(switches=(*others, *new), wishes=wishes)

    _update(session, edit)


def choose_for_packs(session: Session, pack_ids: Sequence[str], fate: Fate | None) -> None:
    """Records what is to become of these packs. None leaves them to the trim again."""
    packs = {pack.id: pack for pack in advice_for(session.view).packs}
    if not packs.keys() >= set(pack_ids):
        raise RefusalError("That pack is no longer in the catalog.")
    agent = session.view.agent.id
    names = [packs[pack_id].name for pack_id in dict.fromkeys(pack_ids)]
    new = [PackChoice(_project(session), name, agent, fate) for name in names] if fate else []

    def edit(draft: Draft) -> Draft:
        others = [old for old in draft.packs if old.agent != agent or old.name not in names]
        return draft._replace(packs=(*others, *new))

    _update(session, edit)


def draft_description(session: Session, skill: Skill, text: str) -> None:
    if len(text) > DESCRIPTION_LIMIT:
        raise RefusalError(f"A description may have at most {DESCRIPTION_LIMIT:,} characters.")
    new = DraftDescription(_project(session), skill.key, skill.name, tidied(text))

    def edit(draft: Draft) -> Draft:
        others = [old for old in draft.descriptions if old.key != skill.key]
        return draft._replace(descriptions=(*others, new))

    _update(session, edit)


def choose_way(session: Session, way: Way | None) -> None:
    _update(session, lambda draft: draft._replace(options=draft.options._replace(way=way)))


def choose_scope(session: Session, here: bool) -> None:
    _update(session, lambda draft: draft._replace(options=draft.options._replace(here=here)))


def choose_budget(session: Session, typed: str) -> None:
    """Records a budget of the user's own for the chosen window. An empty text takes it out of the draft."""
    budget = own_budget(session, parse_budget(typed)) if typed.strip() else None
    _update(session, lambda draft: draft._replace(options=draft.options._replace(budget=budget)))


def parse_budget(typed: str) -> int:
    digits = re.sub(r"[\s_]|,(?=\d{3})", "", typed)
    if not re.fullmatch(r"[1-9][0-9]{0,11}", digits):
        raise RefusalError("Give the budget as a whole number above 0, such as 12,000.")
    return int(digits)


def own_budget(session: Session, amount: int | None, describe: bool = False) -> OwnBudget:
    """Returns the budget for the chosen agent and window. Refuses one that the agent would not take."""
    view = session.view
    if amount is not None:
        view.inventory.switches(view.agent.id).budget_edits(view.window, amount)
    return OwnBudget(view.agent.id, view.window.model, view.window.tokens, amount, describe)


def take_out(session: Session, choice_id: str) -> None:
    """Takes one switch or description out of the draft, by its id."""

    def edit(draft: Draft) -> Draft:
        return draft._replace(
            switches=tuple(switch for switch in draft.switches if switch.id != choice_id),
            descriptions=tuple(description for description in draft.descriptions if description.id != choice_id),
        )

    _update(session, edit)


def discard(session: Session) -> None:
    _update(session, lambda draft: Draft(Options(draft.project)))
