"""Checks dependencies between plugins. A plugin loads only while all that it depends on do."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.model.logs import text_of

SKILLS_FOLDER = "skills-dir"  # the marketplace in the key of a plugin that lies among the skills
ACCOUNT = "synced"  # and of one from claude.ai
_NUMBERS = re.compile(r"([0-9]+)(?:\.([0-9]+))?(?:\.([0-9]+))?")


class Dependency(NamedTuple):
    """Holds one plugin that another needs."""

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
    """Returns the version in three parts, as npm does: v2.1 is 2.1.0."""
    found = _NUMBERS.search(version)
    return ".".join(found.groups("0")) if found else ""


def declared(key: str, items: Any) -> Iterator[Dependency]:
    """Yields the dependencies in the manifest of the plugin with this key.

    One that names no marketplace is from the plugin's own, or from any if the plugin has none.
    """
    own_marketplace = key.rpartition("@")[2]
    if own_marketplace in (SKILLS_FOLDER, ACCOUNT):
        own_marketplace = ""
    for item in sequence(items):
        dependency = _from_text(item) if isinstance(item, str) else _from_map(mapping(item))
        yield dependency._replace(marketplace=dependency.marketplace or own_marketplace)


def _from_text(text: str) -> Dependency:
    """Reads `name` or `name@marketplace`. The client drops a version after that, such as `@^1.0`."""
    without_version = text.partition("@^")[0]
    name, _, rest = without_version.partition("@")
    return Dependency(name, marketplace=rest.partition("@")[0], versions="")


def _from_map(item: dict[str, Any]) -> Dependency:
    return Dependency(
        name=text_of(item.get("name")),
        marketplace=text_of(item.get("marketplace")),
        versions=text_of(item.get("version")),
    )


def unmet(dependencies: Sequence[Dependency], loading: dict[str, str], known: Collection[str]) -> str:
    """Returns the first dependency that is not met, as the end of a sentence, or an empty text.

    `loading` holds the versions of the plugins that load, by key, and `known` the keys of all that are installed.
    """
    for dependency in dependencies:
        versions = [version for key, version in loading.items() if dependency.is_plugin(key)]
        if not versions:
            is_installed = any(map(dependency.is_plugin, known))
            cause = "is off or does not load" if is_installed else "is not installed"
            return f"{dependency}, which {cause}"
        if not any(map(dependency.accepts, versions)):
            installed = f"version {versions[0]}" if versions[0] else "no version"
            return f"{dependency} {dependency.versions}, and the installed one has {installed}"
    return ""
