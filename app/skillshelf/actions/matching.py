"""Trying a request: how the skills rank for it, and the note that the router would add."""

from typing import NamedTuple

from skillshelf.actions.pins import pinned_files
from skillshelf.actions.session import Session
from skillshelf.analysis.routing import offers_of, router_is_active
from skillshelf.analysis.search.matching import Ranking, rank_skills
from skillshelf.analysis.search.note import best_matches, is_typed_command, matches_note, start_note
from skillshelf.analysis.search.scoring import request_words
from skillshelf.analysis.search.texts import SkillText
from skillshelf.model.notes import Note


class Notes(NamedTuple):
    """What the router gives the model in a new conversation that begins with one request."""

    pins: Note  # as the conversation starts
    matches: Note  # with the request
    is_active: bool  # whether the model really gets them, as the router is on and allowed to run

    @property
    def sentence(self) -> str:
        """Returns what the router does with the request, or would do if it were on."""
        tokens = self.matches.estimated_tokens
        if self.is_active and self.matches.text:
            return f"The router adds this note, of about {tokens:,} tokens:"
        if self.matches.text:
            return f"If it were running, the router would add this note, of about {tokens:,} tokens:"
        if self.is_active:
            return "The router adds nothing to this request."
        return "The router would add nothing to this request."


def try_request(session: Session, request: str) -> Ranking:
    return rank_skills(session.view, request, session.shelf.skill_index.postings)


def notes_for(session: Session, request: str) -> Notes:
    """Returns the notes, whether the router is on or not. They are empty for an agent that cannot have it."""
    offers = offers_of(session.view, pinned_files(session))
    pins = start_note(offers)
    is_active = router_is_active(session.view)
    if not offers or not request or is_typed_command(request):
        return Notes(pins, Note(), is_active)

    spelling = request_words(request)
    texts = [SkillText(offer.name, offer.description, offer.file) for offer in offers]
    postings = session.shelf.skill_index.postings(spelling, texts)
    best = [offers[position] for position in best_matches(spelling, postings, len(offers))]
    lacking = [offer for offer in best if offer.is_cut and offer not in pins.offers]
    return Notes(pins, matches_note(lacking), is_active)
