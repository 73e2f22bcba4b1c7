"""The facts that change with the client's version, read from the data files beside this one."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Family(NamedTuple):
    names: list[str]
    window: int
    maximum: int


class SystemSkill(NamedTuple):
    name: str
    length: int = 0


class Client(NamedTuple):
    version: str
    default_model: str
    families: list[Family]
    system_skills: list[SystemSkill]


def _read() -> Client:
    models, system = (
        tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))
        for name in ("models.toml", "system_skills.toml")
    )
    return Client(
        version=models["client_version"],
        default_model=models["default"],
        families=[Family(**family) for family in models["families"]],
        system_skills=[SystemSkill(**skill) for skill in system["skills"]],
    )


CLIENT = _read()
