"""Converts a baseline of format version 1, so that it brings no false news and keeps no secret.

That format differs in four ways. Of a plugin, it has only the hooks, servers, agents and called scripts. A manifest's
digest includes its version number. It has a copy of every text but `.env`. And of a skill's accepted dates it has only
the latest.
"""

import os
from collections.abc import Callable, Iterator, Sequence

from skillshelf.analysis.contents.attachments import is_script
from skillshelf.analysis.contents.running import plugin_runs, plugins_of
from skillshelf.analysis.contents.secrets import Privacy, is_markdown, masked_file, why_own_file_is_withheld
from skillshelf.analysis.duplicates.sketch import as_text
from skillshelf.analysis.review.dates import find_deadlines
from skillshelf.analysis.review.marks import digest_of, is_manifest, text_digest
from skillshelf.analysis.review.records import record_of
from skillshelf.analysis.review.subjects import (
    RUNS,
    Subject,
    called_files,
    is_bookkeeping,
    subjects_of,
)
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.disk import Kind
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.review import CheckedDates, Seen

KeptText = Callable[[str], str | None]  # gives the old baseline's text for a digest


class Conversion:
    """Converts the records of one baseline. `add_text` is given each text that the new baseline keeps, by digest."""

    def __init__(self, inventory: Inventory, kept_text: KeptText, add_text: Callable[[str, str], None]) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._subjects = subjects_of(inventory)
        self._kept_text = kept_text
        self._add_text = add_text

    def records(self, old: Sequence[Seen]) -> list[Seen]:
        """Returns the converted records. What waited for review before still does."""
        records = {seen.key: self._with_files_converted(seen) for seen in old}
        for plugin in self._known_plugins(old):
            records[plugin.key] = self._with_other_files(plugin, records.get(plugin.key))
        return [self._with_new_fields(seen) for seen in records.values()]

    def checked_dates(self, latest: CheckedDates, seen: Seen) -> CheckedDates:
        """Returns every date up to the latest accepted one that the skill had when it was last seen."""
        days = set(latest.days)
        for name, digest in seen.files.items():
            if name.lower().endswith(".md"):
                days.update(self._days_in(seen, name, digest))
        return CheckedDates(seen.key, sorted(day for day in days if day <= max(latest.days)))

    def _days_in(self, seen: Seen, name: str, digest: str) -> list[str]:
        text = self._kept_text(digest)
        if text is not None:
            return [deadline.day for deadline in find_deadlines(text)]
        if seen.key not in self._subjects:
            return []
        return [deadline.day for file, deadline in self._subjects[seen.key].content.deadlines if file == name]

    def _with_files_converted(self, seen: Seen) -> Seen:
        """Gives each manifest its new digest, and passes on the copies that are safe."""
        files = {}
        for name, digest in seen.files.items():
            if seen.key.plugin and is_bookkeeping(name):
                continue
            text = self._kept_text(digest)
            files[name] = self._manifest_digest(seen, name, text) if is_manifest(name) else digest
            if text is not None and self._may_keep(seen, name, text):
                self._add_text(files[name], masked_file(name, text))
        return seen._replace(files=files)

    def _folder(self, seen: Seen) -> str:
        """Returns where the record's files are now, as far as that is known."""
        subject = self._subjects.get(seen.key)
        if subject and subject.folder:
            return subject.folder
        is_plugin = not seen.key.place
        return seen.path if is_plugin else os.path.dirname(seen.path)

    def _manifest_digest(self, seen: Seen, name: str, text: str | None) -> str:
        old_digest = seen.files[name]
        if text is None:  # the file itself will do, if it has not changed
            try:
                text = as_text(self._disk.content(os.path.join(self._folder(seen), name)))
            except UnreadableError:
                return old_digest
        return digest_of(name, text) if text_digest(text) == old_digest else old_digest

    def _may_keep(self, seen: Seen, name: str, text: str) -> bool:
        if name == RUNS:
            return True
        if name == SKILL_FILE:
            return not why_own_file_is_withheld(seen.path)
        folder = self._folder(seen)
        path = self._disk.resolve(os.path.join(folder, name))
        is_program = text.startswith("#!")
        if self._disk.kind(path) is not Kind.FILE:  # it may have been a link, or private
            return is_program or is_markdown(name) or is_script(name)
        return not Privacy(self._disk, folder).why_withheld(name, path, is_program)

    def _known_plugins(self, old: Sequence[Seen]) -> Iterator[Subject]:
        """Yields the plugins that did not arrive since the last accept, as far as the old records can tell."""
        old_keys = {seen.key for seen in old}
        recorded = {key._replace(place="") for key in old_keys}
        with_skills = set()
        for subject in self._subjects.values():
            if not subject.skill:
                continue
            plugins = {plugin.key for plugin in plugins_of(self._inventory, subject.skill)}
            with_skills |= plugins
            if subject.key in old_keys:
                recorded |= plugins
        for key, subject in self._subjects.items():
            if subject.skill:
                continue
            left_no_record = key not in with_skills and not self._compared_before(subject)
            if key in recorded or left_no_record:
                yield subject

    def _compared_before(self, plugin: Subject) -> set[str]:
        """Returns the names in a plugin that version 1 compared."""
        names = set(called_files(plugin_runs(self._inventory, self._inventory.plugins[plugin.key])))
        if RUNS in plugin.content.declared:
            names.add(RUNS)
        return names

    def _with_other_files(self, plugin: Subject, seen: Seen | None) -> Seen:
        """Takes the files that version 1 did not compare as seen."""
        compared = self._compared_before(plugin)
        files = {name: digest for name, digest in plugin.content.digests.items() if name not in compared}
        for digest, text in plugin.copies(self._disk):
            self._add_text(digest, text)
        if seen is None:
            return Seen(plugin.key, plugin.name, plugin.path, files, pack=plugin.name)
        return seen._replace(files=files | seen.files)

    def _with_new_fields(self, seen: Seen) -> Seen:
        """Adds the owner, which a plugin's records lack. Adds the version and dangers only if nothing has changed."""
        subject = self._subjects.get(seen.key)
        if subject is None:
            return seen
        seen = seen._replace(owner=subject.owner)
        if subject.content.digests != seen.files:
            return seen
        now = record_of(self._inventory, subject)
        return seen._replace(version=now.version, dangers=now.dangers)
