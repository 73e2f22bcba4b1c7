"""A named set of states, and its file. The file holds nothing that ties it to one machine."""

import json
import unicodedata
from collections import defaultdict
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skillshelf.model.choices import Profile, ProfileKey
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.store.stored import Stored

_VERSION = 2
SIZE_LIMIT = 8_000_000  # bytes
ENTRY_LIMIT = 50_000
NAME_LIMIT = 80
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # emoji and some scripts are written with them
_FIELDS = {"plugins": ("name",), "skills": ("name", "source", "place")}


_OnOff = Literal["on", "off"]
_State = Literal["on", "name only", "manual only", "off"]
_Text = Annotated[str, Field(min_length=1)]


class _Plugin(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    name: _Text
    states: dict[str, _OnOff]
    here: dict[str, _OnOff] = {}


class _Skill(BaseModel):
    model_config = _Plugin.model_config
    name: _Text
    source: _Text
    place: str = ""
    states: dict[str, _State]
    here: dict[str, _State] = {}


class _ProfileFile(Stored):
    model_config = _Plugin.model_config
    version: int = _VERSION
    name: str = ""
    project: str = ""
    plugins: list[_Plugin] = Field([], max_length=ENTRY_LIMIT)
    skills: list[_Skill] = Field(max_length=ENTRY_LIMIT)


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
    parts = [f'"version": {_VERSION}', f'"name": {_json(profile.name)}', f'"project": {_json(profile.project)}']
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
    if document["version"] > _VERSION:
        raise RefusalError("The profile was written by a newer skillshelf. Upgrade to use it.")
    try:
        file = _ProfileFile.model_validate(document)
    except ValidationError as error:
        raise RefusalError(_cause(error)) from error
    states: dict[ProfileKey, Target] = {}
    entries: list[_Plugin | _Skill] = [*file.plugins, *file.skills]
    for entry in entries:
        source, place = (entry.source, entry.place) if isinstance(entry, _Skill) else ("", "")
        for here, agent, state in (
            (h, *pair) for h in (False, True) for pair in (entry.here if h else entry.states).items()
        ):
            key = ProfileKey(agent, entry.name, source, place, here)
            if states.setdefault(key, Target(state)) != state:
                raise RefusalError(f"The profile gives {key.label[:80]} two states in {agent[:80]}.")
    return Profile(profile_name(file.name), states, file.project)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _cause(error: ValidationError) -> str:
    """People edit these files, so the first fault is put in their words."""
    first = min(error.errors(), key=lambda fault: fault["type"] != "too_long")
    section, *inner = first["loc"]
    where = f'Entry {int(inner[0]) + 1} of "{section}"' if inner else "The profile"
    field = str(inner[1] if inner[1:] else section)[:80]
    if first["type"] == "extra_forbidden":
        return f"{where} has the unknown field “{field}”."
    if first["type"] == "literal_error":
        states = get_args(_State if section == "skills" else _OnOff)
        return f"{where} has an unknown state. Choose from: {', '.join(states)}."
    if field in _FIELDS:
        return f'"{field}" must be a list of at most {ENTRY_LIMIT:,} entries, each an object.'
    return (
        f'{where} needs {"an object of states by agent" if field in ("states", "here") else "text"} as its "{field}".'
    )
