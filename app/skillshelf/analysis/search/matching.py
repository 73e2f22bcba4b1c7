"""Which skills share words with a request: in the text that the model gets, and in the text as written."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillshelf.analysis.findings.frontmatter import read_frontmatter
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.search.rows import row_for
from skillshelf.analysis.search.words import common_verbs, is_unspaced, terms, words
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.placement import ENABLED, LISTED, WITH_TEXT, Placement, State
from skillshelf.model.wording import count

REQUEST_LIMIT = 2000  # characters
SHOWN = 10
CAVEAT = "This is word matching, not the model's choice. A model also knows synonyms and other languages."
_NAME_WEIGHT = 1.5
_LENGTH_WEIGHT = 0.3  # a long description meets more words by chance
_VERB_WEIGHT = 0.3
_WIDESPREAD = 0.05  # the share of the skills past which one word tells none apart
_FEW = 3  # skills; a word that no more have is never widespread


class Match(NamedTuple):
    placement: Placement
    state: State
    seen_rank: int | None  # None where nothing that the model gets matches
    full_rank: int
    seen_score: float
    full_score: float
    seen_words: Sequence[str]
    lost_words: Sequence[str]  # they match only text that the model does not get

    @property
    def is_lost(self) -> bool:
        return bool(self.lost_words) and (self.seen_rank is None or self.seen_rank > self.full_rank)


class Ranking(NamedTuple):
    seen: Sequence[Match]
    full: Sequence[Match]
    is_weak: bool = False  # the best has only words that would suit many skills

    @property
    def rivals(self) -> Sequence[Match]:
        """Those that come before the best match only because of what was cut."""
        if not self.full or not self.full[0].is_lost:
            return ()
        return self.seen[: self.full[0].seen_rank - 1] if self.full[0].seen_rank else self.seen

    @property
    def verdict(self) -> str:
        if not self.full:
            return "No skill shares a word with this request."
        best = self.full[0]
        name = best.placement.name
        if self.is_weak:
            shared = ", ".join(f"“{word}”" for word in (*best.seen_words, *best.lost_words))
            return f"No skill stands out. The nearest share only {shared} with it, which would suit many skills."
        rival = f" {self.rivals[0].placement.name} comes first instead." if self.rivals else ""
        if best.state not in (*LISTED, State.LOADED):
            return f"{name} matches best on its full text, but it is {best.state}, so the model does not see it.{rival}"
        if best.is_lost:
            fate = f"falls to place {best.seen_rank:,}" if best.seen_rank else "does not match at all"
            return f"{name} matches best on its full text, but {fate} on what the model sees.{rival}"
        lost = sum(match.is_lost for match in self.full)
        rest = f" {count(lost, 'other match', 'other matches')} fell behind for lost words." if lost else ""
        if best.state is State.NAME_ONLY:
            return f"{name} matches best, but the model sees only its name, and rarely chooses a skill by that.{rest}"
        return f"{name} matches best, on the full text and on what the model sees.{rest}"

    @property
    def is_reassuring(self) -> bool:
        return bool(self.full) and not self.is_weak and not self.full[0].is_lost and self.full[0].state in WITH_TEXT


class _Hit(NamedTuple):
    placement: Placement
    state: State
    in_name: frozenset[str]
    seen: frozenset[str]
    full: frozenset[str]
    length: int


def reads_as_request(typed: str) -> bool:
    """As against a name or a path. Chinese has no spaces to tell by."""
    if typed.startswith(("~", "/", ".")) or "\\" in typed:
        return False
    return len(typed.split()) > 1 or len(typed) > REQUEST_LIMIT or is_unspaced(typed)


def try_request(view: View, request: str) -> Ranking:
    if len(request) > REQUEST_LIMIT:
        raise RefusalError(f"The request has {len(request):,} characters. The limit is {REQUEST_LIMIT:,}.")
    if not view.catalog.known:
        raise RefusalError(f"What {view.agent.title} shows its model cannot be predicted. Choose another agent.")
    spelling = dict(words(request))
    candidates = [(entry.placement, entry.state, entry.sent_text) for entry in view.catalog.entries]
    listed = {entry.placement.file for entry in view.catalog.entries}
    unlisted = (row_for(view, skill) for skill in view.inventory.skills if skill.file not in listed)
    candidates += [(row.placement, row.state, "") for row in unlisted if not row.is_stray]
    asked = frozenset(spelling)
    hits = [hit for candidate in candidates if (hit := _hit(view, asked, *candidate)).full]
    # Both rankings use the same weights, so a skill's two scores differ only by the words that it lost.
    holders = Counter(term for hit in hits for term in hit.full)
    weights = {term: math.log(1 + len(candidates) / number) for term, number in holders.items()}
    weights |= {term: weights[term] * _VERB_WEIGHT for term in weights.keys() & common_verbs()}
    ranking = _rank(hits, weights, spelling)
    if not hits:
        return ranking
    best = next(hit for hit in hits if hit.placement is ranking.full[0].placement)
    telling = best.full - common_verbs()
    widespread = {term for term in telling - best.in_name if holders[term] > max(_FEW, _WIDESPREAD * len(candidates))}
    return ranking._replace(is_weak=not telling or (len(telling) == 1 and telling == widespread))


def _hit(view: View, asked: frozenset[str], placement: Placement, state: State, sent_text: str) -> _Hit:
    in_name = asked & terms(f"{placement.name} {placement.alias}")
    written = terms(placement.description)
    if misread := misreading(view.inventory, placement):
        written |= terms(misread.written)
    elif not written and state not in ENABLED and placement.path:  # the agent has not read it
        with suppress(UnreadableError):
            text = view.inventory.disk.content(placement.file).decode("utf-8-sig", "replace").replace("\r\n", "\n")
            written = terms(str((read_frontmatter(text).fields or {}).get("description") or ""))
    full = in_name | (asked & written)
    named = full and state in (*LISTED, State.LOADED)
    seen = full & (in_name | terms(sent_text)) if named else frozenset()
    return _Hit(placement, state, in_name, seen, full, len(written))


def _rank(hits: Sequence[_Hit], weights: Mapping[str, float], spelling: Mapping[str, str]) -> Ranking:
    usual_length = max(1, sum(hit.length for hit in hits) / (len(hits) or 1))

    def score(hit: _Hit, matched: frozenset[str]) -> float:
        in_text = 1 / (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * max(1, hit.length / usual_length))
        return math.fsum(weights[term] * (_NAME_WEIGHT if term in hit.in_name else in_text) for term in matched)

    full_scores = [score(hit, hit.full) for hit in hits]
    seen_scores = [score(hit, hit.seen) for hit in hits]
    # Ties break the same way on both sides, so that only lost words change the order.
    places = sorted(range(len(hits)), key=lambda n: (-seen_scores[n], hits[n].length, hits[n].placement.name))
    by_seen = [n for n in places if hits[n].seen]
    by_full = sorted(places, key=lambda n: -full_scores[n])
    seen_ranks, full_ranks = ({n: rank for rank, n in enumerate(order, 1)} for order in (by_seen, by_full))

    def match(n: int) -> Match:
        hit = hits[n]
        seen, lost = ([word for term, word in spelling.items() if term in of] for of in (hit.seen, hit.full - hit.seen))
        return Match(
            hit.placement, hit.state, seen_ranks.get(n), full_ranks[n], seen_scores[n], full_scores[n], seen, lost
        )

    return Ranking([match(n) for n in by_seen[:SHOWN]], [match(n) for n in by_full[:SHOWN]])
