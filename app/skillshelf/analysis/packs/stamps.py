"""Reads the stamp that `gh skill` writes into the frontmatter of each skill that it installs."""

import re
from typing import Any, NamedTuple

from skillshelf.analysis.packs.pack import (
    SHORT_COMMIT,
    Installer,
    Pack,
    field_text,
    name_from_address,
    without_credential,
)
from skillshelf.formats.frontmatter import split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, parse_yaml
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Reader
from skillshelf.model.errors import UnreadableError


class _Stamp(NamedTuple):
    repository: str = ""  # without any credential, as the index keeps it
    version: str = ""


def stamped_pack(disk: Disk, file: str) -> Pack | None:
    """Returns the pack that a skill file's stamp names, if it has one."""
    try:
        stamp = disk.own_reading(file, _STAMP)
    except UnreadableError:
        return None
    if not stamp.repository:
        return None
    return Pack(
        name=name_from_address(stamp.repository),
        installer=Installer.GH,
        origin=stamp.repository,
        version=stamp.version,
    )


def _read_stamp(content: bytes) -> _Stamp:
    if b"github-repo" not in content:  # this spares most files the parser
        return _Stamp()

    metadata = _metadata(content)
    repository = field_text(metadata.get("github-repo"))
    tag_or_branch = re.sub("^refs/(tags|heads)/", "", field_text(metadata.get("github-ref")))
    tree = field_text(metadata.get("github-tree-sha"))[:SHORT_COMMIT]
    return _Stamp(repository=without_credential(repository), version=tag_or_branch or tree)


def _metadata(content: bytes) -> dict[str, Any]:
    """Returns the frontmatter's `metadata` map, or an empty one if there is no valid one."""
    parts = split_fences(content.decode("utf-8-sig", "replace"))
    if not parts:
        return {}
    frontmatter, _ = parts
    try:
        fields = parse_yaml(frontmatter).value
    except InvalidYamlError:
        return {}
    if not isinstance(fields, dict):
        return {}
    metadata = fields.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


_STAMP = Reader("gh skill stamp", _Stamp, _read_stamp, limit=SKILL_FILE_LIMIT)
