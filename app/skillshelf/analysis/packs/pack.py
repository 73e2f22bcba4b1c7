"""Defines a pack, and cleans the values that installers' records give for one."""

import re
from enum import StrEnum
from typing import Any, NamedTuple

from skillshelf.model.disk import Disk
from skillshelf.model.errors import UnreadableError
from skillshelf.model.keys import short_id

SHORT_COMMIT = 7  # characters
_LONGEST_FIELD = 200  # characters
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SCHEME = re.compile(r"^[\w+.-]+://")
_SSH_USER_AND_HOST = re.compile(r"^[^/]*@([^/:]+):")  # as in git@host:owner/repository
_QUERY_OR_FRAGMENT = re.compile("[?#]")


class Installer(StrEnum):
    """Names the program that installed a pack, in the user's words."""

    PLUGIN = "plugin"
    NPX = "npx skills"
    GH = "gh skill"
    GIT = "git clone"


class Pack(NamedTuple):
    """Describes the plugin or repository from which some skills were installed."""

    name: str  # such as owner/repository, or a plugin's key
    installer: Installer
    origin: str = ""  # an address, without any credential
    version: str = ""
    installed: str = ""  # these two are days, as 2026-08-30
    updated: str = ""

    @property
    def id(self) -> str:
        return short_id(self.name)

    @property
    def details(self) -> str:
        """Returns all but its name as a phrase for the user."""
        parts = [f"{self.installer} from {self.origin}" if self.origin else self.installer]
        if self.version:
            parts.append(self.version)
        if self.installed:
            parts.append(f"installed {self.installed}")
        if self.updated and self.updated != self.installed:
            parts.append(f"updated {self.updated}")
        return ", ".join(parts)


def without_credential(address: str) -> str:
    """Returns an address as host/path. A token can stand before the host, or in the query."""
    address = address.strip()
    if "://" in address:
        _, _, address = _SCHEME.sub("", address).rpartition("@")
    address = _SSH_USER_AND_HOST.sub(r"\1/", address)
    address = _QUERY_OR_FRAGMENT.split(address)[0]
    address = address.rstrip("/").removesuffix(".git")
    return address[:_LONGEST_FIELD]


def name_from_address(address: str) -> str:
    """Returns a pack's name: its address, without the host where the rest reads as owner/repository."""
    address = without_credential(address)
    host, _, path = address.partition("/")
    is_domain = "." in host.strip(".")  # and not the start of a relative path
    if is_domain and "/" in path:
        return path
    return address


def field_text(value: Any) -> str:
    """Returns a record's field, cut to a length that can be shown, or "" if it is not text."""
    if not isinstance(value, str):
        return ""
    return value.strip()[:_LONGEST_FIELD]


def field_day(value: Any) -> str:
    """Returns the day with which a record's time stamp starts, or "" if it has none."""
    day = _DAY.match(field_text(value))
    return day[0] if day else ""


def read_record(disk: Disk, path: str) -> str:
    """Returns a file's text, or "" if it cannot be read.

    It does not go through a `Reader`, as these files can hold credentials, which the index must not keep.
    """
    try:
        return disk.content(path).decode("utf-8-sig", "replace")
    except UnreadableError:
        return ""
