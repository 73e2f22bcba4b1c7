"""Saving, comparing and applying profiles."""

from pathlib import Path
from typing import IO, NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.session import Session
from skillshelf.model.choices import Profile
from skillshelf.plans.profiles import capture, plan_profile
from skillshelf.store.profile_file import SIZE_LIMIT, parse_profile, profile_name
from skillshelf.store.profiles import Listing, Profiles


class Filed(NamedTuple):
    """The result of saving or deleting a profile."""

    name: str
    kept: Path | None  # the file of the earlier version
    sentence: str


def saved_profiles(session: Session) -> Listing:
    return Profiles(session.shelf.folder).listing(session.shelf.snapshot)


def find_profile(session: Session, name: str | None = None, saved_id: str = "") -> Profile:
    """Returns the saved profile with this name or id. With neither, it returns the current states."""
    profiles = Profiles(session.shelf.folder)
    if name is not None:
        return profiles.named(name)
    if saved_id:
        return profiles.by_id(saved_id)
    return capture(session.view.inventory)


def save_profile(session: Session, name: str) -> Filed:
    """Saves the current states under this name."""
    session.renew()
    return store_profile(session, capture(session.view.inventory, profile_name(name)))


def import_profile(session: Session, file: IO[bytes], name: str | None = None) -> Filed:
    profile = parse_profile(file.read(SIZE_LIMIT + 1))  # one byte more shows that it is too large
    return store_profile(session, profile._replace(name=profile_name(name or profile.name)))


def store_profile(session: Session, profile: Profile) -> Filed:
    kept = Profiles(session.shelf.folder).save(profile)
    session.shelf.reconcile()
    sentence = (
        f"Saved the profile “{profile.name}”. It leaves out the budget, so switching to it keeps the one in force."
    )
    if kept:
        sentence += f" The version that it replaces is kept among the earlier ones, as {kept}."
    return Filed(profile.name, kept, sentence)


def delete_profile(session: Session, name: str) -> Filed:
    kept = Profiles(session.shelf.folder).delete(name)
    session.shelf.reconcile()
    return Filed(name, kept, f"Deleted the profile “{name}”. It is kept among the earlier versions, as {kept}.")


def apply_profile(session: Session, profile: Profile, here: bool = False, consent: Consent = AT_ONCE) -> Outcome:
    return change(session, lambda view: plan_profile(view.inventory, profile, here), consent)
