"""Works out what the hooks read, with stamps of all that it rests on, and stores it in the index."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from skillshelf import resources
from skillshelf.actions.pins import pinned_files
from skillshelf.actions.session import Session, Shelf, workspace_for
from skillshelf.analysis.routing import hooks_of, offers_of
from skillshelf.analysis.view import View
from skillshelf.disk.snapshot import Snapshot
from skillshelf.disk.stamps import Stamps, content_stamp, type_of, values_digest
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.index.hook_results import CatalogStamps, save_catalog, save_status, settled_news
from skillshelf.index.queries import Context, is_damage, mark_damaged
from skillshelf.model.choices import Choice
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import UnreadableError
from skillshelf.model.notes import ALERTS, Offer
from skillshelf.router import told
from skillshelf.router.conversations import forget_old_conversations
from skillshelf.store.choices import Pins

_ATTEMPTS = 3  # the disk may change while it is read


class _NotedEnvironment(Mapping[str, str]):
    """This process's variables. It notes those that are asked for, as the result rests on them."""

    def __init__(self) -> None:
        self.asked: dict[str, str | None] = {"HOME": os.environ.get("HOME")}

    def __getitem__(self, name: str) -> str:
        self.asked[name] = os.environ.get(name)
        return os.environ[name]

    def __iter__(self) -> Iterator[str]:
        return iter(os.environ)

    def __len__(self) -> int:
        return len(os.environ)


def refresh(purpose: str, data_folder: Path, context: Context) -> bool:
    """Brings the index up to date for one hook, in the environment that the agent gave it. Returns whether it could."""
    forget_old_conversations(str(data_folder))
    try:
        return _refresh(purpose, data_folder, context)
    except sqlite3.Error as error:
        if not is_damage(error):
            return False
    mark_damaged(str(data_folder))
    return _refresh(purpose, data_folder, context)


def _refresh(purpose: str, data_folder: Path, context: Context) -> bool:
    environment = _NotedEnvironment()
    workspace = replace(workspace_for(home=None, project=context.project), environment=environment)
    store = _store_status if purpose == ALERTS else _store_catalog
    with closing(Shelf(workspace, data_folder)) as shelf:
        if shelf.database.is_temporary:
            return False  # no hook would find it
        session = Session(shelf, shelf.view(Choice(context.agent, context.model or None)))
        for _ in range(_ATTEMPTS):
            if store(session, context, environment):
                return True
            session.renew()
    return False


def _store_catalog(session: Session, context: Context, environment: _NotedEnvironment) -> bool:
    """Returns False, with nothing stored, if the disk changed meanwhile."""
    snapshot = Snapshot(session.shelf.readings)  # of its own, so that it knows only what this catalog rests on
    _look_at_own_files(session.shelf, snapshot)
    view = session.view.on(session.view.inventory.on(snapshot))
    offers = offers_of(view, pinned_files(session))
    stamps = _stamps_of(snapshot, [view], environment)
    if snapshot.successor():
        return False
    with closing(session.shelf.database.connect()) as connection:
        save_catalog(connection, context, offers, _split(stamps, view, offers))
    return True


def _store_status(session: Session, context: Context, environment: _NotedEnvironment) -> bool:
    """Returns False, with nothing stored, if the disk changed meanwhile."""
    from skillshelf.actions.status import alerts_of  # slow to import, and the router does without

    snapshot = session.shelf.snapshot
    _look_at_own_files(session.shelf, snapshot)
    alerts = alerts_of(session)
    stamps = _stamps_of(snapshot, [session.view, *session.view.other_agents], environment)
    if snapshot.successor():
        return False
    with closing(session.shelf.database.connect()) as connection:
        told.forget(str(session.shelf.folder), settled_news(connection, context, alerts))
        save_status(connection, context, alerts, stamps)
    return True


def _look_at_own_files(shelf: Shelf, snapshot: Snapshot) -> None:
    """Makes the result rest on the user's choices, and on the installed code, which an upgrade writes anew."""
    for path in (Pins(shelf.folder).path, shelf.user_folders.path, resources.__file__):
        with suppress(UnreadableError):
            snapshot.content(str(path))


def _stamps_of(snapshot: Snapshot, views: Iterable[View], environment: _NotedEnvironment) -> Stamps:
    """Returns stamps of all that was looked at."""
    values = {}
    busy_folders: set[str] = set()
    for hooks in filter(None, map(hooks_of, views)):
        busy_folders.update(hooks.busy_folders)
        for file, keys in hooks.busy_files().items():
            values[snapshot.resolve(file)] = (keys, values_digest(file, keys))

    def matters(path: str) -> bool:
        return busy_folders.isdisjoint(path.split(os.sep)[-2:])

    read = set(filter(matters, {*snapshot.files, *snapshot.folders, *snapshot.links}))
    looked_up = set(filter(matters, snapshot.single_paths))
    return Stamps(
        contents={path: content_stamp(path) for path in read if path not in values},
        types={path: type_of(path) for path in looked_up - read},
        variables=dict(environment.asked),
        values=values,
    )


def _split(stamps: Stamps, view: View, offers: Sequence[Offer]) -> CatalogStamps:
    """Returns the stamps in the parts that the hooks check, so that a prompt need not look at every skill."""
    skills = {_top_of(placement.file) for placement in view.setup.placements if placement.path}
    roots = {placement.source.root for placement in view.setup.placements}
    skills -= roots  # a root that holds a SKILL.md itself is also where new skills show
    outside = {}
    by_skill: dict[str, dict[str, str]] = defaultdict(dict)
    for path, stamp in stamps.contents.items():
        skill = next((folder for folder in ancestors(path) if folder in skills), None)
        if skill:
            by_skill[skill][path] = stamp
        else:
            outside[path] = stamp

    inside = {path: stamp for path, stamp in stamps.contents.items() if path not in outside}
    return CatalogStamps(
        settings=stamps._replace(contents=outside, values={}),
        skills=Stamps(contents=inside, types={}, variables={}, values=stamps.values),
        entries=[Stamps(by_skill[_top_of(offer.file)], types={}, variables={}, values={}) for offer in offers],
    )


def _top_of(file: str) -> str:
    """Returns a skill's folder, or the file itself for a command, which shares its folder with others."""
    folder, name = os.path.split(file)
    return folder if name == SKILL_FILE else file
