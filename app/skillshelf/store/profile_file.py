"""A named set of states, and its file. The file holds nothing that ties it to one machine."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skillshelf.model.choices import Profile, ProfileKey
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target

_VERSION = 2
SIZE_LIMIT = 8_000_000  # bytes
ENTRY_LIMIT = 50_000
NAME_LIMIT = 80
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # emoji and some scripts are written with them

_OnOff = Literal["on", "off"]
_State = Literal["on", "name only", "manual only", "off"]
_Text = Annotated[str, Field(min_length=1)]


class _Plugin(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    name: _Text
    states: dict[str, _OnOff]
    here: dict[str, _OnOff] = {}  # the states in the profile's project, where they differ


class _Skill(BaseModel):
    model_config = _Plugin.model_config
    name: _Text
    source: _Text
    place: str = ""
    states: dict[str, _State]
    here: dict[str, _State] = {}


class _ProfileFile(BaseModel):
    model_config = _Plugin.model_config
    version: int = _VERSION
    name: str = ""
    project: str = ""
    plugins: list[_Plugin] = Field([], max_length=ENTRY_LIMIT)
    skills: list[_Skill] = Field(max_length=ENTRY_LIMIT)


def profile_name(typed: str) -> str:
    """Returns the name with its accents and spaces in one form. Refuses one that is too long or cannot be seen."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    visible = name.translate(_JOINERS)
    if len(name) > NAME_LIMIT or not visible.strip() or not visible.isprintable():
        raise RefusalError(f"A profile needs a name of 1 to {NAME_LIMIT} visible characters.")
    return name


def profile_file(profile: Profile) -> bytes:
    """Returns the profile as JSON with one line for each skill, sorted, so that two files diff well."""
    plugins = []
    skills = []
    for key, states in _states_by_subject(profile).items():
        if key.is_plugin:
            plugins.append({"name": key.name} | states)
        else:
            skills.append({"name": key.name, "source": key.source, "place": key.place} | states)
    members = [
        f'"version": {_VERSION}',
        f'"name": {_json(profile.name)}',
        f'"project": {_json(profile.project)}',
        f'"plugins": {_one_to_a_line(plugins)}',
        f'"skills": {_one_to_a_line(skills)}',
    ]
    return ("{\n  " + ",\n  ".join(members) + "\n}\n").encode()


def _states_by_subject(profile: Profile) -> dict[ProfileKey, dict[str, Any]]:
    """Returns the "states" and "here" of each skill and plugin, each a state by agent, in the order of the file."""
    subjects: dict[ProfileKey, dict[str, Any]] = {}
    for key in sorted(profile.states, key=lambda key: (key.source, key.name, key)):
        fields = subjects.setdefault(key._replace(agent="", here=False), {"states": {}})
        by_agent = fields.setdefault("here" if key.here else "states", {})
        by_agent[key.agent] = profile.states[key]
    return subjects


def _one_to_a_line(entries: Iterable[object]) -> str:
    lines = ",".join(f"\n    {_json(entry)}" for entry in entries)
    return f"[{lines}\n  ]"


def _json(value: object) -> str:
    """Returns JSON in which any script stays readable, but what could drive a terminal is escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def parse_profile(content: bytes) -> Profile:
    """Returns the profile in a file's bytes, or raises `RefusalError` with the cause."""
    file = _validated(content)
    states: dict[ProfileKey, Target] = {}
    entries: list[_Plugin | _Skill] = [*file.plugins, *file.skills]
    for entry in entries:
        for key, state in _states_of(entry):
            if states.setdefault(key, state) is not state:
                raise RefusalError(f"The profile gives {key.label[:80]} two states in {key.agent[:80]}.")
    return Profile(profile_name(file.name), states, file.project)


def _validated(content: bytes) -> _ProfileFile:
    if len(content) > SIZE_LIMIT:
        raise RefusalError(f"A profile may have at most {SIZE_LIMIT:,} bytes.")
    try:
        document = json.loads(content, object_pairs_hook=_without_repeated_keys)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"A profile must be valid JSON: {error}.") from error
    has_version = isinstance(document, dict) and type(document.get("version")) is int
    if not has_version or "skills" not in document:
        raise RefusalError('A profile must be a JSON object with a whole number as "version", "name" and "skills".')
    if document["version"] > _VERSION:
        raise RefusalError("The profile was written by a newer skillshelf. Upgrade to use it.")
    try:
        return _ProfileFile.model_validate(document)
    except ValidationError as error:
        raise RefusalError(_cause(error)) from error


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _states_of(entry: _Plugin | _Skill) -> Iterator[tuple[ProfileKey, Target]]:
    source = place = ""  # a plugin has neither
    if isinstance(entry, _Skill):
        source = entry.source
        place = entry.place
    for agent, state in entry.states.items():
        yield ProfileKey(agent, entry.name, source, place), Target(state)
    for agent, state in entry.here.items():
        yield ProfileKey(agent, entry.name, source, place, here=True), Target(state)


def _cause(error: ValidationError) -> str:
    """Returns the first fault in plain words, since people edit these files. A list that is too long comes first."""
    faults = error.errors()
    fault = next((fault for fault in faults if fault["type"] == "too_long"), faults[0])
    # The location is a top-level field, and for a list it goes on with the entry's index and then the entry's field.
    location = fault["loc"]
    section = location[0]
    where = f'Entry {int(location[1]) + 1} of "{section}"' if len(location) > 1 else "The profile"
    field = str(location[2] if len(location) > 2 else section)[:80]
    if fault["type"] == "extra_forbidden":
        return f"{where} has the unknown field “{field}”."
    if fault["type"] == "literal_error":
        states = get_args(_State if section == "skills" else _OnOff)
        return f"{where} has an unknown state. Choose from: {', '.join(states)}."
    if field in ("plugins", "skills"):
        return f'"{field}" must be a list of at most {ENTRY_LIMIT:,} entries, each an object.'
    if field in ("states", "here"):
        return f'{where} needs an object of states by agent as its "{field}".'
    return f'{where} needs text as its "{field}".'
