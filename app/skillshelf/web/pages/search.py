"""Answers the Overview's search. A name or a path is diagnosed, and a request is matched against the catalog."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.actions.asking import Answer, ask_why
from skillshelf.actions.looking import why
from skillshelf.actions.matching import Notes, try_request
from skillshelf.analysis.search.matching import CAVEAT, Match, Ranking, reads_as_request
from skillshelf.analysis.search.rows import Row
from skillshelf.analysis.search.scoring import REQUEST_LIMIT
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.web.page import Page, Section
from skillshelf.web.parts.diagnosis import ShownDiagnosis, shown_diagnosis
from skillshelf.web.parts.routing import ShownNotes, example_request, shown_notes

_OTHERS_SHOWN = 5


class Found(NamedTuple):
    row: Row
    linked: Skill | None  # None for a file outside the agents' folders, which has no page


class Diagnosed(NamedTuple):
    """The answer to a name or a path."""

    best: Found
    diagnosis: ShownDiagnosis
    is_exact: bool
    namesakes: Sequence[tuple[Found, ShownDiagnosis]]
    with_this_name: int  # the best and its namesakes
    others: Sequence[Found]
    total: int
    has_more: bool


class ListedMatch(NamedTuple):
    match: Match
    skill: Skill | None
    score: float
    is_rival: bool = False
    loss: str = ""  # what the cut does to its place
    lost_words: Sequence[str] = ()


class Matched(NamedTuple):
    """The answer to a request."""

    ranking: Ranking
    answer: str
    reaches_model: bool  # a skill clearly matches, and the model gets its description
    notes: ShownNotes | None
    is_poor: bool  # nothing matches, or nothing well
    best_skill: Skill | None
    best_score: float
    on_seen_text: Sequence[ListedMatch]
    on_full_text: Sequence[ListedMatch]  # empty if it would say the same
    caveat: str


def search_section(page: Page) -> Section:
    """Returns the answer to the URL's `why`. Several words that name no skill are taken for a request."""
    view = page.view
    if not any(skill.has_file for skill in view.inventory.skills):
        return None
    typed = page.query.get("why", "")
    text = typed.strip()
    answer = ask_why(view, text[:REQUEST_LIMIT])

    matched = None
    refusal = ""
    if text and _is_request(page, text, answer):
        try:
            matched = _matched(view, try_request(page, text), shown_notes(page, text))
        except RefusalError as error:
            refusal = str(error)
    # A refused request may still be a skill's name, unless it was refused for its length.
    is_too_long = bool(refusal) and len(text) > REQUEST_LIMIT
    is_diagnosed = bool(answer.rows) and not matched and not is_too_long
    is_taken_for_name = bool(text) and not matched and not refusal
    return {
        "typed": typed,
        "example": "" if text else example_request(page),
        "refusal": refusal,
        "matched": matched,
        "diagnosed": _diagnosed(page, answer) if is_diagnosed else None,
        "is_taken_for_name": is_taken_for_name,
        "as_request_url": page.here(**{"as": "request"}),
    }


def _is_request(page: Page, text: str, answer: Answer) -> bool:
    if page.query.get("as") == "request":
        return True
    return not answer.is_exact and reads_as_request(text)


def _diagnosed(page: Page, answer: Answer) -> Diagnosed:
    view = page.view
    best, *others = answer.rows
    namesakes = []
    for namesake in answer.namesakes:
        diagnosis = shown_diagnosis(page, namesake.row.skill, namesake.diagnosis)
        namesakes.append((_found(view, namesake.row), diagnosis))
    return Diagnosed(
        best=_found(view, best),
        diagnosis=shown_diagnosis(page, best.skill, why(view, best.skill).diagnosis),
        is_exact=answer.is_exact,
        namesakes=namesakes,
        with_this_name=len(answer.namesakes) + 1,
        others=[_found(view, row) for row in others[:_OTHERS_SHOWN]],
        total=len(answer.rows),
        has_more=len(others) > _OTHERS_SHOWN,
    )


def _found(view: View, row: Row) -> Found:
    return Found(row, view.inventory.by_id.get(row.skill.id))


def _matched(view: View, ranking: Ranking, shown: ShownNotes | None) -> Matched:
    best = ranking.full[0] if ranking.full else None
    cut_matters = ranking.seen != ranking.full or any(match.lost_words for match in ranking.seen)
    routed = _routed_answer(ranking, shown.notes) if shown else ""
    return Matched(
        ranking=ranking,
        answer=routed or ranking.verdict,
        reaches_model=bool(routed) or ranking.is_reassuring,
        notes=shown,
        is_poor=not best or ranking.is_weak,
        best_skill=_skill_of(view, best) if best else None,
        best_score=best.full_score if best else 0,
        on_seen_text=_on_seen_text(view, ranking),
        on_full_text=_on_full_text(view, ranking) if cut_matters else [],
        caveat=CAVEAT,
    )


def _routed_answer(ranking: Ranking, notes: Notes) -> str:
    """Returns the answer for a best match that the router brings to the model, and nothing for any other."""
    if not notes.is_active or not ranking.full or ranking.is_weak:
        return ""
    best = ranking.full[0].placement
    if any(offer.file == best.file for offer in notes.matches.offers):
        return f"{best.name} matches best. The catalog cuts its description, and the router brings it back."
    if any(offer.file == best.file for offer in notes.pins.offers):
        return f"{best.name} matches best. It is pinned, so the router brings its description as a conversation starts."
    return ""


def _on_seen_text(view: View, ranking: Ranking) -> list[ListedMatch]:
    rivals = 0 if ranking.is_weak else len(ranking.rivals)  # they lead the list
    return [
        ListedMatch(match, _skill_of(view, match), match.seen_score, is_rival=place < rivals)
        for place, match in enumerate(ranking.seen)
    ]


def _on_full_text(view: View, ranking: Ranking) -> list[ListedMatch]:
    listed = []
    for match in ranking.full:
        loss = ""
        if match.is_lost and not ranking.is_weak:
            loss = f"falls to place {match.seen_rank:,}" if match.seen_rank else "match lost"
        skill = _skill_of(view, match)
        listed.append(ListedMatch(match, skill, match.full_score, loss=loss, lost_words=match.lost_words))
    return listed


def _skill_of(view: View, match: Match) -> Skill | None:
    return view.inventory.by_file.get(match.placement.file)
