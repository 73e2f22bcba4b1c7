"""A named set of states, and its file. The file holds nothing that ties it to one machine."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from skillshelf.model.choices import Profile, ProfileKey
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.model.switches import ON_OR_OFF

VERSION = 2
SIZE_LIMIT = 8_000_000  # bytes
ENTRY_LIMIT = 50_000
NAME_LIMIT = 80
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # emoji and some scripts are written with them
_STATES = [target for target in Target if target is not Target.BACK_ON]
_FIELDS = {"plugins": ("name",), "skills": ("name", "source", "place")}


def profile_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    visible = name.translate(_JOINERS)
    if len(name) > NAME_LIMIT or not visible.strip() or not visible.isprintable():
        raise RefusalError(f"A profile needs a name of 1 to {NAME_LIMIT} visible characters.")
    return name


def profile_file(profile: Profile) -> bytes:
    """One line for each skill, sorted, so that two files diff well."""
    merged: dict[ProfileKey, dict[str, dict[str, Target]]] = defaultdict(lambda: {"states": {}})
    for key, state in sorted(profile.states.items(), key=lambda item: (item[0].source, item[0].name, item[0])):
        merged[key._replace(agent="", here=False)].setdefault("here" if key.here else "states", {})[key.agent] = state
    parts = [f'"version": {VERSION}', f'"name": {_json(profile.name)}', f'"project": {_json(profile.project)}']
    for section, fields in _FIELDS.items():
        lines = (
            "\n    " + _json({field: getattr(key, field) for field in fields} | states)
            for key, states in merged.items()
            if key.is_plugin == (section == "plugins")
        )
        parts.append(f'"{section}": [{",".join(lines)}\n  ]')
    return ("{\n  " + ",\n  ".join(parts) + "\n}\n").encode()


def _json(value: object) -> str:
    """Any script stays readable, but what could drive a terminal is escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def parse_profile(content: bytes) -> Profile:
    """Raises `RefusalError` with the cause."""
    if len(content) > SIZE_LIMIT:
        raise RefusalError(f"A profile may have at most {SIZE_LIMIT:,} bytes.")
    try:
        document = json.loads(content, object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"A profile must be valid JSON: {error}.") from error
    if not isinstance(document, dict) or type(document.get("version")) is not int or "skills" not in document:
        raise RefusalError('A profile must be a JSON object with a whole number as "version", "name" and "skills".')
    if document["version"] > VERSION:
        raise RefusalError("The profile was written by a newer skillshelf. Upgrade to use it.")
    _check_fields(document, ("version", "name", "project", *_FIELDS), "The profile")
    if not isinstance(project := document.get("project", ""), str):
        raise RefusalError('The profile needs text as its "project".')
    states: dict[ProfileKey, Target] = {}
    for section in _FIELDS:
        for key, state in _section(section, document.get(section, [])):
            if states.setdefault(key, state) is not state:
                raise RefusalError(f"The profile gives {key.label[:80]} two states in {key.agent[:80]}.")
    return Profile(profile_name(name if isinstance(name := document.get("name"), str) else ""), states, project)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _check_fields(found: Mapping[str, Any], known: tuple[str, ...], where: str) -> None:
    if unknown := found.keys() - known:
        raise RefusalError(f"{where} has the unknown field “{min(unknown)[:80]}”. Known: {', '.join(known)}.")


def _section(section: str, entries: Any) -> Iterator[tuple[ProfileKey, Target]]:
    if not isinstance(entries, list) or len(entries) > ENTRY_LIMIT:
        raise RefusalError(f'"{section}" must be a list of at most {ENTRY_LIMIT:,} entries.')
    fields = _FIELDS[section]
    allowed = [state for state in _STATES if section == "skills" or state in ON_OR_OFF]
    for number, entry in enumerate(entries, 1):
        where = f'Entry {number} of "{section}"'
        if not isinstance(entry, dict) or not isinstance(entry.get("states"), dict):
            raise RefusalError(f'{where} must be an object with "states", an object of states by agent.')
        _check_fields(entry, (*fields, "states", "here"), where)
        if not isinstance(entry.get("here", {}), dict):
            raise RefusalError(f'{where} needs an object of states by agent as its "here".')
        texts = [entry.get(field, "") for field in fields]
        for field, text in zip(fields, texts, strict=True):
            if not isinstance(text, str) or not (text or field == "place"):
                raise RefusalError(f'{where} needs text as its "{field}".')
        for field, agent, state in ((f, *pair) for f in ("states", "here") for pair in entry.get(f, {}).items()):
            if state not in allowed:
                raise RefusalError(f"{where} has an unknown state. Choose from: {', '.join(allowed)}.")
            yield ProfileKey(agent, *texts)._replace(here=field == "here"), Target(state)
