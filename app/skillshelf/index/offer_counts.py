"""Counts, from the sightings in the index, the skills that the router offered and those that the model then chose."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from skillshelf.index.usage_history import facts_where, is_of_kind
from skillshelf.model.logs import OfferCount
from skillshelf.store.usage_archive import REFUSAL_OF, Fact, FactKind, conversation_and_subject


def offer_counts(connection: Connection) -> dict[str, OfferCount]:
    """Returns the count of each agent whose logs show an offer."""
    offers: dict[str, list[Fact]] = defaultdict(list)
    for offer in facts_where(connection, is_of_kind(FactKind.OFFERED)):
        offers[offer.agent].append(offer)
    return {agent: _count(connection, agent, its_offers) for agent, its_offers in offers.items()}


def _count(connection: Connection, agent: str, offers: Sequence[Fact]) -> OfferCount:
    """Counts a skill once in each conversation, and as chosen if the model loaded it there after its first offer."""
    ties = _Ties(_facts_of(connection, agent, FactKind.SAME))
    first_offers: dict[tuple[str, str], float] = {}  # the moment, by conversation and skill
    for offer in sorted(offers, key=lambda offer: offer.moment):
        first_offers.setdefault((ties.conversation_of(offer), offer.name), offer.moment)

    chosen = set()
    for load in _loads_by_choice(connection, agent):
        pair = (ties.conversation_of(load), load.name)
        if pair in first_offers and first_offers[pair] <= load.moment:
            chosen.add(pair)
    return OfferCount(offered=len(first_offers), chosen=len(chosen))


def _loads_by_choice(connection: Connection, agent: str) -> list[Fact]:
    """Returns the loads, less those that were refused and those in which the model read what the user had typed."""
    others = _facts_of(connection, agent, FactKind.TYPED, FactKind.REFUSED, FactKind.FAILED)
    not_chosen = {fact.key.removeprefix(REFUSAL_OF) for fact in others}

    loads = []
    for load in _facts_of(connection, agent, FactKind.LOADED):
        _, use_key = conversation_and_subject(load.key)
        if use_key not in not_chosen:
            loads.append(load)
    return loads


def _facts_of(connection: Connection, agent: str, *kinds: FactKind) -> list[Fact]:
    return facts_where(connection, f"agent = ? AND {is_of_kind(*kinds)}", agent)


class _Ties:
    """Gives one id to a conversation and all its copies and forks."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._stands_for: dict[str, str] = {}
        for fact in facts:
            conversation, other = map(self._shared_id, conversation_and_subject(fact.key))
            if conversation != other:
                self._stands_for[other] = conversation

    def conversation_of(self, fact: Fact) -> str:
        conversation, _ = conversation_and_subject(fact.key)
        return self._shared_id(conversation)

    def _shared_id(self, conversation: str) -> str:
        while conversation in self._stands_for:
            conversation = self._stands_for[conversation]
        return conversation
