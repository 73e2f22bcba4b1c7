"""The saved profiles, a file each. One that is replaced or deleted is set aside, never lost."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from skillshelf.model.agent_setup import Problem, children_or_problem
from skillshelf.model.choices import Profile
from skillshelf.model.disk import Disk, Reader
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.keys import short_id
from skillshelf.model.plan import Target
from skillshelf.store.profile_file import SIZE_LIMIT, parse_profile, profile_file, profile_name
from skillshelf.store.stored import lock_of, write_private

_STAMP = "%Y-%m-%d_%H.%M.%S.%f"


class Summary(NamedTuple):
    """Counts a profile's skills. One is off when it is off in every agent, and on when it is on in every agent."""

    name: str
    on: int = 0
    off: int = 0
    mixed: int = 0
    problem: str = ""


class Saved(NamedTuple):
    id: str  # routes carry it
    summary: Summary

    @property
    def set_aside(self) -> str:
        """Returns when an earlier version was set aside, as 2026-01-31 09:30. Its id starts with that time."""
        up_to_minutes = self.id[: len("2026-01-31_09.30")]
        return up_to_minutes.replace("_", " ").replace(".", ":")


class Listing(NamedTuple):
    current: Sequence[Saved]  # by name
    earlier: Sequence[Saved]  # the latest first
    problems: Sequence[Problem]


class Profiles:
    """The folder of saved profiles. A name never becomes a path: each file is named by a hash."""

    def __init__(self, data_folder: Path) -> None:
        self._folder = data_folder / "profiles"
        self._earlier = self._folder / "earlier"

    def listing(self, disk: Disk) -> Listing:
        """Returns every saved profile. It reads through a disk, so that open pages hear of another process's change."""
        problems: list[Problem] = []
        current = _saved(disk, self._folder, problems)
        current.sort(key=lambda saved: saved.summary.name.casefold())
        earlier = _saved(disk, self._earlier, problems)
        earlier.reverse()
        return Listing(current, earlier, problems)

    def named(self, name: str) -> Profile:
        return _read(self._existing(name))

    def by_id(self, saved_id: str) -> Profile:
        """Returns the current or earlier profile with this id."""
        for path in (*self._folder.glob("*.json"), *self._earlier.glob("*.json")):
            if path.stem == saved_id:
                return _read(path)
        raise RefusalError("That profile is no longer saved.")

    def save(self, profile: Profile) -> Path | None:
        """Saves the profile. If that replaces a different one, returns the file in which that one is kept."""
        content = profile_file(profile)
        parse_profile(content)  # never save what could not be read back
        with self._writing():
            path = self._path(profile.name)
            kept = None
            if path.exists() and _read(path) != profile:
                kept = self._aside(path)
                write_private(kept, path.read_bytes())
            write_private(path, content)
            return kept

    def delete(self, name: str) -> Path:
        """Sets the profile aside, and returns the file in which it is kept."""
        with self._writing():
            path = self._existing(name)
            return path.rename(self._aside(path))

    def _path(self, name: str) -> Path:
        return self._folder / _file_name(profile_name(name))

    def _existing(self, name: str) -> Path:
        path = self._path(name)
        if not os.path.exists(path):
            raise RefusalError(f"No profile is called “{name}”.")
        return path

    def _aside(self, path: Path) -> Path:
        return self._earlier / f"{datetime.now():{_STAMP}}_{path.name}"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with lock_of(self._folder):
                self._earlier.mkdir(mode=0o700, parents=True, exist_ok=True)
                yield
        except OSError as error:
            raise RefusalError(f"Could not write in {self._folder}: {error.strerror}.") from error


def _file_name(name: str) -> str:
    return f"{short_id(name)}.json"


def _read(path: Path) -> Profile:
    try:
        with path.open("rb") as file:
            return parse_profile(file.read(SIZE_LIMIT + 1))
    except (OSError, RefusalError) as error:
        raise RefusalError(f"{path} cannot be used, and is left alone. {error}") from error


def _summarise(content: bytes) -> Summary:
    try:
        profile = parse_profile(content)
    except RefusalError as refusal:
        return Summary("", problem=str(refusal))
    skills: dict[tuple[str, ...], set[Target]] = {}
    for key, state in profile.states.items():
        if not key.is_plugin:
            skills.setdefault((key.name, key.source, key.place), set()).add(state)
    on = sum(states == {Target.ON} for states in skills.values())
    off = sum(states == {Target.OFF} for states in skills.values())
    return Summary(profile.name, on=on, off=off, mixed=len(skills) - on - off)


_SUMMARY = Reader("profile", Summary, _summarise, SIZE_LIMIT)


def _saved(disk: Disk, folder: Path, problems: list[Problem]) -> list[Saved]:
    """Returns the profiles in a folder, in the order of their files' names. Other JSON files go to `problems`."""
    found = []
    for name in sorted(children_or_problem(disk, str(folder), problems)):
        if not name.endswith(".json"):
            continue
        path = folder / name
        try:
            summary = disk.read(str(path), _SUMMARY)
        except UnreadableError as error:
            summary = Summary("", problem=str(error))
        if summary.problem:
            problems.append(Problem(str(path), summary.problem))
        elif not name.endswith(_file_name(summary.name)):
            problems.append(Problem(str(path), "It was not saved under this name. Import it."))
        else:
            found.append(Saved(path.stem, summary))
    return found
