"""Whether skillshelf's hooks are installed and allowed, and which skills the router can offer."""

import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from skillshelf.analysis.contents.invisible import is_blank, plain_line
from skillshelf.analysis.search.texts import text_of
from skillshelf.analysis.view import View
from skillshelf.formats import settings_edits
from skillshelf.formats.jsonc import value_at
from skillshelf.model.catalog import Entry
from skillshelf.model.checks import Obstacle
from skillshelf.model.disk import Kind
from skillshelf.model.errors import RefusalError
from skillshelf.model.hooks import CONTAINER_VARIABLE, EVENTS, HOOK_MODULE, Hooks, InstalledHook
from skillshelf.model.inventory import Skill
from skillshelf.model.logs import UNEXPLAINED
from skillshelf.model.notes import ROUTER, Offer
from skillshelf.model.placement import WITH_TEXT


def hooks_of(view: View) -> Hooks[Any] | None:
    """Returns the agent's rules for hooks, or None if it cannot have skillshelf's."""
    if view.agent.hooks is None:
        return None
    return view.agent.hooks(view.inventory.disk, view.inventory.workspace, view.setup)


def installed_hooks(view: View, purpose: str) -> list[InstalledHook]:
    """Returns skillshelf's hooks for this purpose, whichever install added them. An unreadable file has none."""
    hooks = hooks_of(view)
    if hooks is None:
        return []
    try:
        content = settings_edits.content_of(view.inventory.disk, hooks.file)
        values = settings_edits.parse(hooks.file, "json", content)
    except RefusalError:
        return []
    found: list[InstalledHook] = []
    for event in EVENTS[purpose]:
        found.extend(ours_among(value_at(values, "hooks", event), event, purpose))
    return found


def ours_among(groups: Any, event: str, purpose: str) -> Iterator[InstalledHook]:
    """Yields skillshelf's hooks for this purpose among an event's groups, which can be any JSON value."""
    mark = f" -m {HOOK_MODULE} {purpose} "
    for group_index, group in enumerate(_as_list(groups)):
        for index, entry in enumerate(_as_list(value_at(group, "hooks"))):
            arguments = map(str, _as_list(value_at(entry, "args")))
            if mark in f"{value_at(entry, 'command')} {shlex.join(arguments)}":
                yield InstalledHook(purpose, event, group, group_index, index)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def what_stops(view: View, purpose: str) -> Obstacle | None:
    """Returns what keeps the agent from running the installed hooks, as far as files show it. Nothing is run."""
    hooks = hooks_of(view)
    installed = installed_hooks(view, purpose)
    if hooks is None or not installed:
        return None
    shorten = view.inventory.workspace.shorten
    install_again = f"Run `skillshelf {purpose} on` again."
    missing = set(EVENTS[purpose]) - {hook.event for hook in installed}
    if missing:
        return Obstacle(f"Its {missing.pop()} hook is gone from {shorten(hooks.file)}.", install_again)
    for hook in installed:
        if _python_is_gone(view, hook):
            return Obstacle(f"Its hook runs {shorten(hook.python)}, which is gone.", install_again)
    return hooks.obstacle(installed) or hooks.missing_consent(installed)


def _python_is_gone(view: View, hook: InstalledHook) -> bool:
    if os.environ.get(CONTAINER_VARIABLE):  # the host's programs cannot be seen from there
        return False
    python = hook.python
    return bool(python) and view.inventory.disk.kind(python) is Kind.MISSING


def router_is_active(view: View) -> bool:
    """Returns whether the router is on, and nothing is seen to stop it."""
    return bool(installed_hooks(view, ROUTER)) and what_stops(view, ROUTER) is None


def offers_of(view: View, pinned_files: Collection[str] = ()) -> Sequence[Offer]:
    """Returns every skill that the agent would let its model load here, in catalog order."""
    if view.agent.hooks is None:
        return []
    offers = view.inventory.cached((Offer, view.agent.id, view.window), lambda: _offers(view, view.catalog.entries))
    return [offer._replace(is_pinned=True) if offer.file in pinned_files else offer for offer in offers]


def pinned_offers(view: View, pinned_files: Collection[str]) -> Sequence[Offer]:
    """Returns the pins' part of `offers_of`, with no look at the other skills."""
    entries = [entry for entry in view.catalog.entries if entry.placement.file in pinned_files]
    return [offer._replace(is_pinned=True) for offer in _offers(view, entries)]


def pins_in_start_note(view: View) -> list[Skill]:
    """Returns the pinned skills whose descriptions the router, when it runs, gives as a conversation starts."""
    pins = {skill.file: skill for skill in view.pinned_skills}
    if not pins:
        return []
    from skillshelf.analysis.search.note import start_note  # slow to import, and most commands need no matcher

    return [pins[offer.file] for offer in start_note(pinned_offers(view, pins)).offers]


def _offers(view: View, entries: Sequence[Entry]) -> list[Offer]:
    shows_paths = view.agent.hooks is not None and view.agent.hooks.shows_paths
    offers = []
    for entry in entries:
        if not can_be_offered(view, entry):
            continue
        text = text_of(entry.placement)
        offer = Offer(
            name=text.name,
            description=text.description,
            file=text.file,
            shown_path=entry.placement.path if shows_paths else "",
            is_cut=is_cut(entry),
            is_pinned=False,
            sent_length=len(entry.sent_text),
        )
        offers.append(offer)
    return offers


def is_cut(entry: Entry) -> bool:
    """Returns whether the catalog has less of the description than it could."""
    return entry.state not in WITH_TEXT or entry.cost < entry.full_cost


def can_be_offered(view: View, entry: Entry) -> bool:
    """Returns whether the router could name this entry, and the model then load it."""
    hooks = view.agent.hooks
    placement = entry.placement
    if hooks is None or placement.source == UNEXPLAINED or is_blank(placement.description):
        return False
    if not placement.path and (entry.built_in or hooks.shows_paths):
        return False
    # The model must be able to repeat these exactly, so they cannot be cleaned as a description is.
    repeated = [placement.name, placement.path] if hooks.shows_paths else [placement.name]
    if not all(map(_is_harmless, repeated)):
        return False
    return view.agent.checks.denial(view.setup, placement) is None


def _is_harmless(text: str) -> bool:
    """Returns whether the text has no hidden character, and nothing that could close the tag around a note."""
    if not text.isprintable() or "<" in text:
        return False
    return text.isascii() or plain_line(text) == " ".join(text.split())
