"""Answers one event of an agent from the index, which it has brought up to date first if the disk has changed."""

import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from skillshelf.analysis.search.note import best_matches, fit_together, is_typed_command, matches_note, pins_note
from skillshelf.analysis.search.scoring import request_words
from skillshelf.index import queries
from skillshelf.index.overdue import seconds_overdue
from skillshelf.index.queries import Context, StoredCatalog
from skillshelf.model.notes import ALERTS, CHECK_KEY, START_EVENT, Alert, Note, Offer, alerts_line
from skillshelf.router import told
from skillshelf.router.audience import is_unattended
from skillshelf.router.conversations import Conversation
from skillshelf.router.refreshing import is_old, start_refresh

_PATIENCE_SECONDS = 1.6  # for a refresh, which then goes on in the background
_CHECK_PATIENCE_SECONDS = 100
_NOTES_ARE_GONE = ("compact", "clear")  # the sources of a start after which the model has no earlier note

Answer = dict[str, Any]


class _OutOfDateError(Exception):
    """The index has no result for this conversation, or one that the disk has overtaken."""


class Hook:
    def __init__(self, purpose: str, agent: str, data_folder: str, event: Mapping[str, Any]) -> None:
        self._began = time.monotonic()
        self._purpose = purpose
        self._data_folder = data_folder
        self._event = event
        self._is_start = event["hook_event_name"] == START_EVENT
        self._is_check = CHECK_KEY in event  # `router status` asks, and not an agent

        self._conversation = Conversation(data_folder, agent, self._text("session_id"), self._text("cwd"))
        self._conversation.model = self._text("model") or self._conversation.model
        self._context = Context(agent, self._conversation.project, self._conversation.model)

    def _text(self, key: str) -> str:
        value = self._event.get(key)
        return value if isinstance(value, str) else ""

    def answer(self) -> Answer:
        """Returns what the hook prints. It is empty if there is nothing to say, or no way to know."""
        answer = self._alert() if self._purpose == ALERTS else self._route()
        if self._is_check:
            return {CHECK_KEY: answer is not None, **(answer or {})}
        return answer or {}

    def _alert(self) -> Answer | None:
        answer = self._from_current_index(self._current_alerts)
        if answer is None and not self._is_check:
            # In a large home that changes between any two conversations, no refresh would ever end in time.
            return self._try(self._earlier_alerts)
        return answer

    def _route(self) -> Answer | None:
        if is_typed_command(self._text("prompt")):
            return {}
        if self._text("source") in _NOTES_ARE_GONE:
            self._conversation.begin_again()
        answer = self._from_current_index(self._notes)
        self._conversation.save()
        return answer

    def _from_current_index(self, read: Callable[[sqlite3.Connection], Answer]) -> Answer | None:
        """Returns what `read` makes of the index, or None if no current one is to be had in time."""
        answer = self._try(read)
        if answer is not None:
            return answer
        self._refresh(wait=self._patience_left())
        return self._try(read)

    def _patience_left(self) -> float:
        """Returns the seconds to wait for a refresh. One that is slow or fails holds up only the first hook."""
        if self._is_check:
            return _CHECK_PATIENCE_SECONDS
        own_wait = time.monotonic() - self._began
        return _PATIENCE_SECONDS - max(own_wait, seconds_overdue(self._data_folder, self._purpose))

    def _try(self, read: Callable[[sqlite3.Connection], Answer]) -> Answer | None:
        try:
            with closing(queries.open_for_reading(self._data_folder)) as connection:
                return read(connection)
        except _OutOfDateError:
            return None
        except (sqlite3.Error, ValueError, TypeError) as error:
            if queries.is_damage(error):
                queries.mark_damaged(self._data_folder)
            return None

    def _refresh(self, wait: float = 0) -> None:
        start_refresh(self._purpose, self._data_folder, self._context, wait)

    def _notes(self, connection: sqlite3.Connection) -> Answer:
        """Returns the pins if the conversation has not had them, and the matches if there is a prompt."""
        catalog = self._current_catalog(connection)
        described = set(self._conversation.described)
        pins = Note()
        if not self._conversation.has_begun:
            # The model keeps the catalog that it began with, however the ranking changes later.
            described.update(offer.id for offer in catalog.described().values())
            pins = pins_note(_new_offers(catalog, catalog.cut_pins(), described))
            described.update(offer.id for offer in pins.offers)

        matches = matches_note(_new_offers(catalog, self._matches(connection, catalog), described))
        if not fit_together(pins, matches):
            matches = Note()
        described.update(offer.id for offer in matches.offers)

        self._conversation.described = described
        self._conversation.has_begun = True
        text = "\n\n".join(note.text for note in (pins, matches) if note.text)
        if not text:
            return {}
        return {"hookSpecificOutput": {"hookEventName": self._event["hook_event_name"], "additionalContext": text}}

    def _current_catalog(self, connection: sqlite3.Connection) -> StoredCatalog:
        catalog = StoredCatalog.find(connection, self._context)
        if not catalog or not catalog.settings_are_unchanged():
            raise _OutOfDateError
        if self._is_start and not catalog.skills_are_unchanged():
            raise _OutOfDateError
        if self._is_start and is_old(catalog.made):
            self._refresh()
        return catalog

    def _matches(self, connection: sqlite3.Connection, catalog: StoredCatalog) -> dict[int, Offer]:
        spelling = request_words(self._text("prompt"))
        if not spelling:
            return {}
        skill_ids = catalog.skill_ids()
        postings = queries.postings(connection, spelling, skill_ids)
        return catalog.offers_at(best_matches(spelling, postings, len(skill_ids)))

    def _current_alerts(self, connection: sqlite3.Connection) -> Answer:
        status = queries.stored_status(connection, self._context)
        if not status or not status.stamps.still_hold():
            raise _OutOfDateError
        if is_old(status.made):
            self._refresh()
        if self._is_check:
            return {}
        return self._message("skillshelf", status.alerts)

    def _earlier_alerts(self, connection: sqlite3.Connection) -> Answer:
        status = queries.stored_status(connection, self._context)
        if not status:
            return {}
        return self._message("skillshelf, at its last check", status.alerts)

    def _message(self, lead: str, alerts: Sequence[Alert]) -> Answer:
        """Returns a message for the user on the news that they have not been told. The model never gets it."""
        untold = [alert for alert in alerts if not told.was_told(self._data_folder, alert.id)]
        if not untold:
            return {}
        to_script = is_unattended(self._context.agent, self._text("transcript_path"))
        claimed = [alert for alert in untold if told.claim(self._data_folder, alert.id, to_script)]
        if not claimed:
            return {}
        return {"systemMessage": f"{lead}: {alerts_line(claimed)}"}


def _new_offers(catalog: StoredCatalog, offers: Mapping[int, Offer], described: set[str]) -> list[Offer]:
    """Returns those that the conversation lacks, once it is sure that their files still say the same."""
    new = {position: offer for position, offer in offers.items() if offer.id not in described}
    if not all(catalog.entry_is_unchanged(position) for position in new):
        raise _OutOfDateError
    return list(new.values())
