"""The facts that change with the client's version, read from the data files beside this one."""

import tomllib
from pathlib import Path
from typing import NamedTuple

LONG_WINDOW_MARK = "[1m]"


class Family(NamedTuple):
    names: list[str]
    older_names: list[str]
    characters_per_token: int
    window: int


class BuiltIn(NamedTuple):
    name: str
    width: int
    protected: bool
    bundled: bool
    text: str = ""  # known only from the user's own transcripts
    alias: str = ""


class Client(NamedTuple):
    version: str
    default_model: str
    model_aliases: list[str]
    families: list[Family]
    built_ins: list[BuiltIn]
    commands: list[str]
    bundled_commands: list[str]

    @property
    def offered_models(self) -> list[str]:
        return [
            name + mark
            for family in reversed(self.families)
            for name in family.names
            for mark in (("", LONG_WINDOW_MARK) if family.window < 1_000_000 else ("",))
        ]


def _read() -> Client:
    models, built_ins = (
        tomllib.loads(Path(__file__).with_name(name).read_text("utf-8")) for name in ("models.toml", "built_ins.toml")
    )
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
