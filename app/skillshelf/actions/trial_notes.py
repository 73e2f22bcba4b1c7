"""Works out the text that the router would give each run of a trial, in which no hook runs."""

from skillshelf.actions.matching import notes_for
from skillshelf.actions.session import Session
from skillshelf.analysis.search.note import matches_note, pins_note
from skillshelf.model.placement import Placement
from skillshelf.model.trials import Arm, RouterText, Trial, is_offer_of


def router_texts(session: Session, trial: Trial, skill: Placement) -> dict[tuple[str, Arm], RouterText]:
    """Returns the text of each request and arm that gets any. The session's view is that of the runs."""
    if not trial.router:
        return {}
    texts: dict[tuple[str, Arm], RouterText] = {}
    for request in trial.requests:
        notes = notes_for(session, request.text)
        with_skill = RouterText(notes.pins, notes.matches)
        texts[request.text, "with"] = with_skill
        if trial.baseline:
            texts[request.text, "without"] = _without(with_skill, skill)
    return {run: given for run, given in texts.items() if given.text}


def _without(given: RouterText, skill: Placement) -> RouterText:
    pins = [offer for offer in given.pins.offers if not is_offer_of(offer, skill)]
    matches = [offer for offer in given.matches.offers if not is_offer_of(offer, skill)]
    return RouterText(pins_note(pins), matches_note(matches))
