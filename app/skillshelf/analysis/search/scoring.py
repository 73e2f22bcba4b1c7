"""The matcher that the router, `try` and the search share: BM25F over a skill's name, description and body.

A term's weight in a skill depends on that skill alone, so the index keeps it for every agent and project. Its rarity
depends on the skills that are compared, so that is worked out for each request.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from skillshelf.analysis.search.everyday import is_everyday
from skillshelf.analysis.search.words import term_counts, words

REQUEST_LIMIT = 2000  # characters

# For each term of a request, its weight in each skill that has it. A skill is known by its position in some list.
Postings = Mapping[str, Mapping[int, float]]


class _Field(NamedTuple):
    weight: float
    usual_length: int  # in terms
    length_effect: float  # how much a longer text than usual, which meets more words by chance, counts against it


_NAME = _Field(weight=6, usual_length=3, length_effect=0.3)
_DESCRIPTION = _Field(weight=2, usual_length=30, length_effect=0.4)
_BODY = _Field(weight=0.25, usual_length=900, length_effect=0.85)
_SATURATION = 4  # the weighted count at which a term has half its greatest weight
# Rarity is judged as if there were this many more skills, so that scores mean the same among five as among thousands.
_ASSUMED_SKILLS = 100
_RARITY_POWER = 0.7  # below 1, so that one rare word does not outweigh several fitting ones
_CLEAR_SCORE = 1.25  # about one rare word of a description, or a few of a body


def term_weights(name: str, description: str, body: str) -> dict[str, float]:
    """Returns how strongly each of a skill's terms stands for it, from 0 to 1."""
    totals: dict[str, float] = {}
    for field, text in ((_NAME, name), (_DESCRIPTION, description), (_BODY, body)):
        counts = term_counts(text)
        relative_length = sum(counts.values()) / field.usual_length
        per_use = field.weight / (1 - field.length_effect + field.length_effect * relative_length)
        for term, count in counts.items():
            totals[term] = totals.get(term, 0) + count * per_use
    return {term: total / (_SATURATION + total) for term, total in totals.items()}


def request_words(request: str) -> dict[str, str]:
    """Returns the word for each term of a request. Of a long one only both ends count, as pastes lie between them."""
    if len(request) > REQUEST_LIMIT:
        half = REQUEST_LIMIT // 2
        request = f"{request[:half]} {request[-half:]}"
    return dict(words(request))


def rarities(postings: Postings, skill_count: int) -> dict[str, float]:
    """Returns how well each term tells so many skills apart."""
    found = {}
    for term, holders in postings.items():
        others = skill_count + _ASSUMED_SKILLS - len(holders)
        found[term] = math.log(1 + others / (len(holders) + 0.5)) ** _RARITY_POWER
    return found


def scores(postings: Postings, rarity: Mapping[str, float]) -> dict[int, float]:
    """Returns the score of each skill that has any of the terms."""
    totals: dict[int, float] = {}
    for term, holders in postings.items():
        factor = rarity[term]
        for skill, weight in holders.items():
            totals[skill] = totals.get(skill, 0) + factor * weight
    return totals


def best_first(found: Mapping[int, float]) -> list[int]:
    """Returns the skills by falling score. Equal ones stay in the order of their list."""
    return sorted(sorted(found), key=found.__getitem__, reverse=True)


def has_clear_match(spelling: Mapping[str, str], postings: Postings, rarity: Mapping[str, float]) -> bool:
    """Returns whether some skill matches on the request's subject, and not only on everyday words or by chance."""
    telling = {term: holders for term, holders in postings.items() if not is_everyday(spelling[term])}
    return max(scores(telling, rarity).values(), default=0) >= _CLEAR_SCORE
