"""Turns a log's events into the facts that the usage store keeps. A fact's key keeps it from counting twice."""

from collections.abc import Iterator

from skillshelf.model.logs import Described, Event, Noted, Refusal, SameConversation, SentCatalog, Use
from skillshelf.model.wording import DAY
from skillshelf.store.usage_archive import REFUSAL_OF, Fact, FactKind, conversation_key


def facts_of(agent: str, event: Event) -> Iterator[Fact]:
    if isinstance(event, Refusal):
        yield _refusal_fact(agent, event)
    elif isinstance(event, Use):
        yield _use_fact(agent, event)
        yield _conversation_fact(agent, event)
        if event.conversation and not event.typed:
            yield _load_fact(agent, event)
    elif isinstance(event, Noted):
        yield from _entry_facts(agent, event)
        yield from _offer_facts(agent, event)
    elif isinstance(event, SameConversation):
        yield Fact(agent, conversation_key(FactKind.SAME, event.conversation, event.other), FactKind.SAME, event.moment)
    elif isinstance(event, SentCatalog):
        yield from _entry_facts(agent, event)
        yield _conversation_fact(agent, event)
    else:
        yield from _entry_facts(agent, event)


def _refusal_fact(agent: str, refusal: Refusal) -> Fact:
    kind = FactKind.FAILED if refusal.failed else FactKind.REFUSED
    return Fact(agent, REFUSAL_OF + refusal.key, kind, refusal.moment)


def _use_fact(agent: str, use: Use) -> Fact:
    kind = FactKind.TYPED if use.typed else FactKind.CHOSEN
    return Fact(agent, use.key, kind, use.moment, name=use.name, file=use.file, project=use.project)


def _load_fact(agent: str, use: Use) -> Fact:
    key = conversation_key(FactKind.LOADED, use.conversation, use.key)
    return Fact(agent, key, FactKind.LOADED, use.moment, name=use.file or use.name)


def _offer_facts(agent: str, note: Noted) -> Iterator[Fact]:
    if not note.offered_in:
        return
    for entry in note.entries:
        skill = entry.file or entry.name
        key = conversation_key(FactKind.OFFERED, note.offered_in, skill)
        yield Fact(agent, key, FactKind.OFFERED, note.moment, name=skill)


def _entry_facts(agent: str, event: SentCatalog | Described | Noted) -> Iterator[Fact]:
    """Yields a fact for each entry that reached the model with a description or a path."""
    for entry in event.entries:
        if not entry.text and not entry.file:
            continue
        kind = FactKind.DESCRIBED if entry.text else FactKind.LISTED
        project = "" if entry.file else event.project  # a name alone can mean another skill in each
        key = f"{kind} {entry.name} {entry.file or project}"
        yield Fact(agent, key, kind, event.moment, name=entry.name, file=entry.file, project=project)


def _conversation_fact(agent: str, event: Use | SentCatalog) -> Fact:
    """Returns the fact that the agent was used in a project, which is kept once for each day."""
    day = int(event.moment // DAY)
    key = f"{FactKind.CONVERSATION} {day} {event.project}"
    return Fact(agent, key, FactKind.CONVERSATION, event.moment, project=event.project)
