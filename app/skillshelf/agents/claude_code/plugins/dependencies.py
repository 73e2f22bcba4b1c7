"""A plugin loads only while all that it depends on do."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.model.logs import text_of

SKILLS_FOLDER = "skills-dir"  # the marketplace in the key of a plugin that lies among the skills
ACCOUNT = "synced"  # and of one from claude.ai
_NUMBERS = re.compile(r"([0-9]+)(?:\.([0-9]+))?(?:\.([0-9]+))?")


class Dependency(NamedTuple):
    name: str
    marketplace: str  # empty for any
    versions: str  # an npm range; empty for any

    def __str__(self) -> str:
        return f"{self.name}@{self.marketplace}".removesuffix("@")

    def is_plugin(self, key: str) -> bool:
        name, _, marketplace = key.rpartition("@")
        return name == self.name and self.marketplace in ("", marketplace)

    def accepts(self, version: str) -> bool:
        if not self.versions:
            return True
        import nodesemver  # slow to import, and few plugins ask for a version

        try:
            exact = nodesemver.parse(version, loose=False) or _coerced(version)
            return bool(exact and nodesemver.satisfies(exact, self.versions))
        except ValueError:
            return False


def _coerced(version: str) -> str:
    """As npm does it: v2.1 is 2.1.0."""
    found = _NUMBERS.search(version)
    return ".".join(found.groups("0")) if found else ""


def declared(key: str, items: Any) -> Iterator[Dependency]:
    """One with no marketplace is from the plugin's own. Only a map can ask for a version."""
    own = key.rpartition("@")[2]
    for item in sequence(items):
        if isinstance(item, str):
            name, marketplace, *_ = f"{item.partition('@^')[0]}@".split("@")
            item = {"name": name, "marketplace": marketplace}
        name, marketplace, versions = (text_of(mapping(item).get(part)) for part in ("name", "marketplace", "version"))
        yield Dependency(name, marketplace or ("" if own in (SKILLS_FOLDER, ACCOUNT) else own), versions)


def unmet(dependencies: Sequence[Dependency], loading: dict[str, str], known: Sequence[str]) -> str:
    """The first that is not met, as the end of a sentence. `loading` holds versions by key."""
    for dependency in dependencies:
        versions = [version for key, version in loading.items() if dependency.is_plugin(key)]
        if not versions:
            is_there = any(map(dependency.is_plugin, known))
            return f"{dependency}, which {'is off or does not load' if is_there else 'is not installed'}"
        if not any(map(dependency.accepts, versions)):
            return f"{dependency} {dependency.versions}, and the installed one has " + (
                f"version {versions[0]}" if versions[0] else "no version"
            )
    return ""
