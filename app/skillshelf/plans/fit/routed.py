"""Works out what the router would give the model as a conversation starts, if a fit's skills were pinned."""

from collections.abc import Iterable
from dataclasses import replace

from skillshelf.analysis.routing import pinned_offers
from skillshelf.analysis.search.note import start_note
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.notes import Note
from skillshelf.plans.fit.goal import counterpart
from skillshelf.plans.fit.result import Fit


def with_start_note(fit: Fit, pins: Iterable[Skill]) -> Fit:
    """Returns the fit with the skills that the note would describe, and with that note's cost in each window.

    `pins` are the skills that are pinned already, which share the note's room with the goal's.
    """
    after = fit.after
    skills_by_file = {(counterpart(after, skill) or skill).file: skill for skill in (*pins, *fit.goal.skills)}

    def note_at(view: View) -> Note:
        return start_note(pinned_offers(view, skills_by_file))

    routed = {skills_by_file[offer.file] for offer in note_at(after).offers}
    tokens = []
    for catalog in after.catalogs:
        in_window = replace(after, choice=after.choice._replace(tokens=catalog.window.tokens))
        tokens.append(note_at(in_window).estimated_tokens)
    return replace(fit, routed=routed, note_tokens=tokens)
