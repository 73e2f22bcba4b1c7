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
from skillshelf.store.stored import locked, write_private

_STAMP = "%Y-%m-%d_%H.%M.%S.%f"


class Summary(NamedTuple):
    """A skill counts as off when it is off in every agent, and as on when it is on in every agent."""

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
        """For an earlier version: when, as 2026-01-31 09:30."""
        return self.id[:16].replace("_", " ").replace(".", ":")


class Listing(NamedTuple):
    current: Sequence[Saved]  # by name
    earlier: Sequence[Saved]  # the latest first
    problems: Sequence[Problem]


class Profiles:
    """Names never become paths: a file is named by a hash."""

    def __init__(self, data_folder: Path) -> None:
        self._folder = data_folder / "profiles"
        self._earlier = self._folder / "earlier"

    def listing(self, disk: Disk) -> Listing:
        """Through a disk, so that open pages hear of a change made by another process."""
        problems: list[Problem] = []
        current, earlier = (list(_saved(disk, folder, problems)) for folder in (self._folder, self._earlier))
        return Listing(sorted(current, key=lambda saved: saved.summary.name.casefold()), earlier[::-1], problems)

    def named(self, name: str) -> Profile:
        return _read(self._existing(name))

    def by_id(self, saved_id: str) -> Profile:
        """A current or an earlier one."""
        for path in (*self._folder.glob("*.json"), *self._earlier.glob("*.json")):
            if path.stem == saved_id:
                return _read(path)
        raise RefusalError("That profile is no longer saved.")

    def save(self, profile: Profile) -> Path | None:
        """Gives the file of the version that it replaced, if there was another."""
        content = profile_file(profile)
        parse_profile(content)  # never save what could not be read back
        with self._writing():
            path, kept = self._path(profile.name), None
            if path.exists() and _read(path) != profile:
                write_private(kept := self._aside(path), path.read_bytes())
            write_private(path, content)
            return kept

    def delete(self, name: str) -> Path:
        """Gives the file in which it is kept."""
        with self._writing():
            path = self._existing(name)
            return path.rename(self._aside(path))

    def _path(self, name: str) -> Path:
        return self._folder / _file_name(profile_name(name))

    def _existing(self, name: str) -> Path:
        if not os.path.exists(path := self._path(name)):
            raise RefusalError(f"No profile is called “{name}”.")
        return path

    def _aside(self, path: Path) -> Path:
        return self._earlier / f"{datetime.now():{_STAMP}}_{path.name}"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with locked(self._folder.with_suffix(".lock")):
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
    on, off = (sum(states == {state} for states in skills.values()) for state in (Target.ON, Target.OFF))
    return Summary(profile.name, on, off, len(skills) - on - off)


_SUMMARY = Reader("profile", Summary, _summarise, SIZE_LIMIT)


def _saved(disk: Disk, folder: Path, problems: list[Problem]) -> Iterator[Saved]:
    names = sorted(name for name in children_or_problem(disk, str(folder), problems) if name.endswith(".json"))
    for path in (folder / name for name in names):
        try:
            summary = disk.read(str(path), _SUMMARY)
        except UnreadableError as error:
            summary = Summary("", problem=str(error))
        if summary.problem or not path.name.endswith(_file_name(summary.name)):
            problems.append(Problem(str(path), summary.problem or "It was not saved under this name. Import it."))
        else:
            yield Saved(path.stem, summary)
