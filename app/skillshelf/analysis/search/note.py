"""The notes that the router gives the model: which skills they offer, and in what words."""

import re
from collections.abc import Iterable, Mapping, Sequence

from skillshelf.analysis.search.scoring import Postings, best_first, has_clear_match, rarities, scores
from skillshelf.model.notes import MATCHES_LEAD, PINS_LEAD, Note, Offer

# Such as `/review 12` or `$pdf`, but not a path or a price.
_TYPED_COMMAND = re.compile(r"\s*[/$](?!\d)[\w:.-]{1,200}(\s|$)")
# An agent wraps the note in a tag, which a skill's author must not be able to close or to imitate.
_TAG_START = re.compile(r"<(?=\s*/|[A-Za-z])")
_NOT_A_TAG = "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}"
_MOST_MATCHES = 10
_SHARE_OF_BEST = 0.5  # a skill that scores less than this is not offered
_BEST_FEW = 3
_BEST_LENGTH = 240  # characters of a description, for the best few
_OTHER_LENGTH = 120
_PIN_LENGTHS = (1536, 800, 400, 240, 120, 60)  # tried in turn, until all pins fit
_LONGEST_WORD = 30
_NOTE_BYTES = 9500  # the agents cut a hook's text at 10,000 characters


def is_typed_command(prompt: str) -> bool:
    """Returns whether the user has already chosen what to run."""
    return _TYPED_COMMAND.match(prompt) is not None


def best_matches(spelling: Mapping[str, str], postings: Postings, skill_count: int) -> list[int]:
    """Returns the few skills that match a request, best first. There are none for small talk."""
    rarity = rarities(postings, skill_count)
    if not has_clear_match(spelling, postings, rarity):
        return []
    found = scores(postings, rarity)
    best = best_first(found)[:_MOST_MATCHES]
    least = found[best[0]] * _SHARE_OF_BEST
    return [skill for skill in best if found[skill] >= least]


def matches_note(offers: Sequence[Offer]) -> Note:
    """Returns the note for one prompt. The offers come best first, and the best get the most room.

    Where the catalog has the start of a description, the best go on beyond it, and no other merely repeats it.
    """
    best = offers[:_BEST_FEW]
    others = [offer for offer in offers[_BEST_FEW:] if _adds_to_catalog(offer, _OTHER_LENGTH)]
    lines = [_line(offer, offer.sent_length + _BEST_LENGTH) for offer in best]
    lines += [_line(offer, _OTHER_LENGTH) for offer in others]
    return _note(MATCHES_LEAD, [*best, *others], lines)


def _adds_to_catalog(offer: Offer, length: int) -> bool:
    return not offer.sent_length or len(_shortened(offer.description, length)) > offer.sent_length


def start_note(offers: Iterable[Offer]) -> Note:
    """Returns the note on those among all of a catalog's offers that are pinned and cut."""
    return pins_note([offer for offer in offers if offer.is_cut and offer.is_pinned])


def pins_note(offers: Sequence[Offer]) -> Note:
    """Returns the note for a conversation's start. Descriptions are whole, unless that would leave a pin out."""
    for length in _PIN_LENGTHS:
        note = _note(PINS_LEAD, offers, [_line(offer, offer.sent_length + length) for offer in offers])
        if len(note.offers) == len(offers):
            break
    return note


def fit_together(first: Note, second: Note) -> bool:
    """Returns whether one hook can give both notes."""
    return _size(first.text) + _size(second.text) <= _NOTE_BYTES


def _note(lead: str, offers: Sequence[Offer], lines: Iterable[str]) -> Note:
    """Returns the lead with as many of the lines as fit, or an empty note if none does."""
    kept = []
    room = _NOTE_BYTES - _size(lead)
    for line in lines:
        room -= _size(line)
        if room < 0:
            break
        kept.append(line)
    if not kept:
        return Note()
    return Note("\n".join([lead, *kept]), tuple(offers[: len(kept)]))


def _line(offer: Offer, length: int) -> str:
    description = _TAG_START.sub(_NOT_A_TAG, _shortened(offer.description, length))
    line = f"- {offer.name}: {description}"
    if offer.shown_path:
        return f"{line} (file: {offer.shown_path})"
    return line


def _shortened(text: str, length: int) -> str:
    """Returns the text in at most so many characters, cut after a whole word where one ends near the limit."""
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    last_space = cut.rfind(" ", length - min(length // 4, _LONGEST_WORD))
    if last_space > 0:
        cut = cut[:last_space]
    return f"{cut}…"


def _size(line: str) -> int:
    return len(line.encode("utf-8", "replace")) + 1
