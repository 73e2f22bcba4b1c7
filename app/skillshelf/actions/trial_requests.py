"""Keeps the requests that a skill's trials put to the agent."""

import os
from collections.abc import Sequence
from typing import BinaryIO

from skillshelf.actions.matching import try_request
from skillshelf.actions.session import Session
from skillshelf.analysis.search.scoring import REQUEST_LIMIT
from skillshelf.analysis.view import View
from skillshelf.model.disk import Kind
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State
from skillshelf.model.trials import Request
from skillshelf.store.trials import TrialStore
from skillshelf.trials.eval_files import FILE_LIMIT, parse_requests

REQUESTS_LIMIT = 100
TEXT_LIMIT = 10_000  # characters


def store_of(session: Session, skill: Skill) -> TrialStore:
    return TrialStore(session.shelf.folder, skill.key)


def add_requests(session: Session, skill: Skill, requests: Sequence[Request]) -> Sequence[Request]:
    """Adds the requests to the skill's list, and returns them as they are kept."""
    added = checked(requests)
    store_of(session, skill).update_requests(lambda kept: _merged(kept, added))
    session.shelf.show_anew()
    return added


def remove_request(session: Session, skill: Skill, request_id: str) -> None:
    def without_it(kept: Sequence[Request]) -> list[Request]:
        return [request for request in kept if request.id != request_id]

    store_of(session, skill).update_requests(without_it)
    session.shelf.show_anew()


def own_evals(view: View, skill: Skill) -> str | None:
    """Returns the path of the file that skill-creator leaves in a skill's folder, if it is there."""
    if not skill.has_file:
        return None
    path = os.path.join(os.path.dirname(skill.file), "evals", "evals.json")
    return path if view.inventory.disk.kind(path) is Kind.FILE else None


def import_requests(session: Session, skill: Skill, file: BinaryIO | None = None) -> Sequence[Request]:
    """Adds the requests in a file of skill-creator's, or with no file, those in the skill's own."""
    content = file.read(FILE_LIMIT + 1) if file else _own_evals_content(session.view, skill)
    return add_requests(session, skill, parse_requests(content))


def _own_evals_content(view: View, skill: Skill) -> bytes:
    path = own_evals(view, skill)
    if not path:
        raise RefusalError(f"{skill.name} has no evals/evals.json.")
    try:
        return view.inventory.disk.content(path)
    except UnreadableError as error:
        raise RefusalError(f"{path}: {error}") from error


def word_hints(session: Session, skill: Skill, requests: Sequence[Request]) -> Sequence[str]:
    """Returns what word matching makes of each request, which costs no run. An unknown catalog gives no hints."""
    view = session.view
    if not requests or not view.catalog.known:
        return ()
    texts = tuple(request.text for request in requests)
    return view.cached((word_hints, skill.file, texts), lambda: [_word_hint(session, skill, text) for text in texts])


def _word_hint(session: Session, skill: Skill, text: str) -> str:
    ranking = try_request(session, text[:REQUEST_LIMIT])
    if not ranking.seen:
        return "no skill matches"
    if ranking.is_weak:
        return "no skill stands out"
    first = ranking.seen[0]
    subject = "this skill" if first.placement.file == skill.file else first.placement.name
    if first.state is State.NAME_ONLY:
        return f"{subject} comes first, though only its name is sent"
    return f"{subject} comes first"


def checked(requests: Sequence[Request]) -> list[Request]:
    """Returns the requests tidied, with each text once. Refuses an empty, long or contradictory one."""
    by_text: dict[str, Request] = {}
    for request in requests:
        text = _tidy(request.text)
        expect = _tidy(request.expect)
        if not text:
            raise RefusalError("A request is empty.")
        length = max(len(text), len(expect))
        if length > TEXT_LIMIT:
            raise RefusalError(f"A text has {length:,} characters. The limit is {TEXT_LIMIT:,}.")
        if text in by_text and by_text[text].should_fire != request.should_fire:
            raise RefusalError(f"“{text[:100]}” is listed twice: it both should and should not choose the skill.")
        by_text[text] = request._replace(text=text, expect=expect, criteria=tuple(map(_tidy, request.criteria)))
    return list(by_text.values())


def _tidy(text: str) -> str:
    """Returns the text trimmed, with plain line ends and only valid Unicode."""
    trimmed = text.replace("\r\n", "\n").strip()
    return trimmed.encode("utf-8", "replace").decode()


def _merged(kept: Sequence[Request], added: Sequence[Request]) -> list[Request]:
    """Returns both lists as one. A request that is given again, with nothing on its answer, keeps what it had."""
    merged = {request.text: request for request in kept}
    for new in added:
        old = merged.get(new.text, new)
        merged[new.text] = new._replace(expect=new.expect or old.expect, criteria=new.criteria or old.criteria)
    if len(merged) > REQUESTS_LIMIT:
        raise RefusalError(f"That makes {len(merged):,} requests for one skill. The limit is {REQUESTS_LIMIT}.")
    return list(merged.values())
