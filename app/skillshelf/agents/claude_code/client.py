"""Reads the facts that change with the client's version from the data files beside this one."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

LONG_WINDOW_MARK = "[1m]"
SHORT_WINDOW = 200_000  # tokens
LONG_WINDOW = 1_000_000


class Family(NamedTuple):
    """Holds the models that get the same budget."""

    names: list[str]
    older_names: list[str]
    characters_per_token: int
    window: int


class BuiltIn(NamedTuple):
    """Holds a skill that comes with the client."""

    name: str
    width: int  # of its whole line; 0 if that is unknown
    protected: bool  # it keeps its text whatever the budget
    bundled: bool  # disableBundledSkills removes it
    text: str = ""  # known only from the user's own transcripts
    alias: str = ""


class Client(NamedTuple):
    """Holds the facts of the version that skillshelf follows."""

    version: str
    default_model: str
    model_aliases: list[str]
    families: list[Family]  # the newest is last
    built_ins: list[BuiltIn]
    commands: list[str]
    bundled_commands: list[str]

    @property
    def offered_models(self) -> list[str]:
        """Returns the models to choose from, newest first. One with a short window comes with the long one too."""
        models = []
        for family in reversed(self.families):
            for name in family.names:
                models.append(name)
                if family.window < LONG_WINDOW:
                    models.append(name + LONG_WINDOW_MARK)
        return models


def read_data_file(name: str) -> dict[str, Any]:
    """Returns the tables of a TOML file in this package."""
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


def _read() -> Client:
    models = read_data_file("models.toml")
    built_ins = read_data_file("built_ins.toml")
    return Client(
        version=models["client_version"],
        default_model=models["default"],
        model_aliases=models["aliases"],
        families=[Family(**family) for family in models["families"]],
        built_ins=[BuiltIn(**built_in) for built_in in built_ins["listed"]],
        commands=built_ins["commands"],
        bundled_commands=built_ins["bundled_commands"],
    )


CLIENT = _read()
