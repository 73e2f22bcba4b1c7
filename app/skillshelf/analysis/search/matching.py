"""Ranks skills for a request twice: on the text that the model gets, and on all that they say."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.search import scoring
from skillshelf.analysis.search.rows import row_for
from skillshelf.analysis.search.scoring import REQUEST_LIMIT, Postings
from skillshelf.analysis.search.texts import SkillText, text_of
from skillshelf.analysis.search.words import is_unspaced, terms
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import LISTED, WITH_TEXT, Placement, State
from skillshelf.model.wording import count

SHOWN = 10
CAVEAT = "This is word matching, not the model's choice. A model also knows synonyms and other languages."
_NAMED = LISTED | {State.LOADED}  # the states in which the model sees at least the name

LookUp = Callable[[Iterable[str], Sequence[SkillText]], Postings]  # the index's answer for some terms and skills


class Match(NamedTuple):
    placement: Placement
    state: State
    seen_rank: int | None  # None where nothing that the model gets matches
    full_rank: int
    seen_score: float
    full_score: float
    seen_words: Sequence[str]
    lost_words: Sequence[str]  # they match only a part of the name or description that the model does not get
    body_words: Sequence[str]  # they match only the rest of the file, which the model reads once it has chosen

    @property
    def is_lost(self) -> bool:
        """Returns whether it falls behind for words that were cut."""
        falls = self.seen_rank is None or self.seen_rank > self.full_rank
        return falls and bool(self.lost_words)


class Ranking(NamedTuple):
    seen: Sequence[Match]
    full: Sequence[Match]
    is_weak: bool = False  # the skills share only everyday or chance words with the request

    @property
    def rivals(self) -> Sequence[Match]:
        """Returns those that come before the best match once its words are cut."""
        if not self.full or not self.full[0].is_lost:
            return ()
        place = self.full[0].seen_rank
        return self.seen[: place - 1] if place else self.seen

    @property
    def verdict(self) -> str:
        if not self.full:
            return "No skill shares a word with this request."
        best = self.full[0]
        if self.is_weak:
            shared = ", ".join(f"“{word}”" for word in (*best.seen_words, *best.lost_words, *best.body_words))
            return f"No skill stands out. The nearest shares only {shared} with it, which says too little."
        sentences = [_verdict_on(best)]
        fallen = sum(match.is_lost for match in self.full)
        if self.rivals:
            sentences.append(f"{self.rivals[0].placement.name} comes first instead.")
        elif fallen and not best.is_lost:
            sentences.append(f"{count(fallen, 'other match', 'other matches')} fell behind for lost words.")
        return " ".join(sentences)

    @property
    def is_reassuring(self) -> bool:
        """Returns whether a skill clearly matches, and the model sees why."""
        if not self.full or self.is_weak:
            return False
        best = self.full[0]
        return best.state in WITH_TEXT and best.seen_rank == 1


def _verdict_on(best: Match) -> str:
    name = best.placement.name
    if best.state not in _NAMED:
        return f"{name} matches best on its full text, but it is {best.state}, so the model does not see it."
    if best.seen_rank is None:
        return f"{name} matches best on its full text, but does not match at all on what the model sees."
    if best.seen_rank > 1:
        return f"{name} matches best on its full text, but falls to place {best.seen_rank:,} on what the model sees."
    if best.state is State.NAME_ONLY:
        return f"{name} matches best, but the model sees only its name, and rarely chooses a skill by that."
    return f"{name} matches best, on the full text and on what the model sees."


class _Candidate(NamedTuple):
    placement: Placement
    state: State
    sent_text: str


class _Scored(NamedTuple):
    """Holds one of the two rankings. A skill goes by its position among the candidates."""

    postings: Postings
    scores: Mapping[int, float]
    ranks: Mapping[int, int]  # the best first


def reads_as_request(typed: str) -> bool:
    """Returns whether the text is a request, as against a name or a path. Chinese has no spaces to tell by."""
    if typed.startswith(("~", "/", ".")) or "\\" in typed:
        return False
    return len(typed.split()) > 1 or len(typed) > REQUEST_LIMIT or is_unspaced(typed)


def rank_skills(view: View, request: str, look_up: LookUp) -> Ranking:
    if len(request) > REQUEST_LIMIT:
        raise RefusalError(f"The request has {len(request):,} characters. The limit is {REQUEST_LIMIT:,}.")
    if not view.catalog.known:
        raise RefusalError(f"What {view.agent.title} shows its model cannot be predicted. Choose another agent.")

    candidates = _candidates(view)
    spelling = scoring.request_words(request)
    postings = look_up(spelling, [text_of(candidate.placement) for candidate in candidates])

    # Both rankings use the same rarities, so a skill's two scores differ only by the text that the model lacks.
    rarity = scoring.rarities(postings, len(candidates))
    full = _scored(postings, rarity)
    seen = _scored(_seen_part(postings, candidates), rarity)

    def leaders(scored: _Scored) -> list[Match]:
        positions = list(scored.ranks)[:SHOWN]
        return [_match(view, candidates[position], position, spelling, full, seen) for position in positions]

    is_weak = not scoring.has_clear_match(spelling, postings, rarity)
    return Ranking(seen=leaders(seen), full=leaders(full), is_weak=is_weak)


def _scored(postings: Postings, rarity: Mapping[str, float]) -> _Scored:
    scores = scoring.scores(postings, rarity)
    return _Scored(postings, scores, _ranks(scores))


def _match(
    view: View, candidate: _Candidate, position: int, spelling: Mapping[str, str], full: _Scored, seen: _Scored
) -> Match:
    """Returns one skill's place in both rankings, and in which part of it each of the request's words is."""
    matched = {term for term in spelling if position in full.postings[term]}
    in_sight = {term for term in spelling if position in seen.postings[term]}
    out_of_sight = matched - in_sight
    lost = out_of_sight & _written_terms(view, candidate.placement)
    return Match(
        placement=candidate.placement,
        state=candidate.state,
        seen_rank=seen.ranks.get(position),
        full_rank=full.ranks[position],
        seen_score=seen.scores.get(position, 0.0),
        full_score=full.scores[position],
        seen_words=_words_for(in_sight, spelling),
        lost_words=_words_for(lost, spelling),
        body_words=_words_for(out_of_sight - lost, spelling),
    )


def _candidates(view: View) -> list[_Candidate]:
    """Returns the catalog's entries, and then the skills that have no line in it."""
    found = [_Candidate(entry.placement, entry.state, entry.sent_text) for entry in view.catalog.entries]
    listed = {entry.placement.file for entry in view.catalog.entries}
    for skill in view.inventory.skills:
        if skill.file in listed:
            continue
        row = row_for(view, skill)
        if not row.is_stray:
            found.append(_Candidate(row.placement, row.state, sent_text=""))
    return found


def _seen_part(full: Postings, candidates: Sequence[_Candidate]) -> Postings:
    """Returns the weights that the terms have in the skills' lines of the catalog."""
    seen: dict[str, dict[int, float]] = {term: {} for term in full}
    for position in {position for holders in full.values() for position in holders}:
        placement, state, sent_text = candidates[position]
        if state not in _NAMED:
            continue
        weights = scoring.term_weights(f"{placement.name} {placement.alias}", sent_text, body="")
        for term in weights.keys() & full.keys():
            if position in full[term]:
                # A shortened text gives each of its words more weight, which must not make a cut look like a gain.
                seen[term][position] = min(weights[term], full[term][position])
    return seen


def _ranks(scores: Mapping[int, float]) -> dict[int, int]:
    """Returns each skill's rank, best first."""
    return {position: rank for rank, position in enumerate(scoring.best_first(scores), 1)}


def _written_terms(view: View, placement: Placement) -> frozenset[str]:
    """Returns the terms of the name, and of the description as its author wrote it."""
    misread = misreading(view.inventory, placement)
    written = misread.written if misread else ""
    return terms(f"{placement.name} {placement.description} {written}")


def _words_for(found: set[str], spelling: Mapping[str, str]) -> list[str]:
    """Returns the request's words for these terms, in its order."""
    return [word for term, word in spelling.items() if term in found]
