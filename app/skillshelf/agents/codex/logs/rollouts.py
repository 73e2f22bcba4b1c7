"""The client's rollout logs."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.agents.codex.client import codex_home
from skillshelf.agents.codex.fitting import usual_path
from skillshelf.agents.codex.layouts import LIST_HEADING
from skillshelf.agents.codex.logs.shell_reads import skills_read
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join
from skillshelf.model.logs import Context, Described, Event, Logs, SentCatalog, SentEntry, Use, moment_of, text_of

_TYPED = re.compile(r"<skill>\n<name>([^\n]{1,256})</name>\n<path>([^\n\0]{1,4096})</path>")
_ALIAS = re.compile(r"^- `(r\d+)` = `(.*)`$", re.MULTILINE)
_COMPRESSED = re.compile(r"- (?P<name>(?:(?!: ).)+?) \[(?P<alias>r\d+)\](?:: (?P<text>.*))?")
_LOCATOR = re.compile(r" \(([a-z ]{1,40}): ")


class Rollouts(Logs):
    marks = (b'"session_meta"', b'"turn_context"', b'"host_skills"', b"<skill>", SKILL_FILE.encode())

    def folders(self, workspace: Workspace) -> Sequence[str]:
        return [join(codex_home(workspace), name) for name in ("sessions", "archived_sessions")]

    def events(self, line: dict[str, Any], context: Context) -> Iterator[Event]:
        if (moment := moment_of(line)) is None:
            return
        match line.get("type"), line.get("payload"):
            # A fork repeats its parent's first line after its own.
            case "session_meta", dict(meta) if "project" not in context:
                context["project"], context["version"] = text_of(meta.get("cwd")), text_of(meta.get("cli_version"))
                context["subagent"] = isinstance(source := meta.get("source"), dict) and "subagent" in source
            case "turn_context", dict(turn):
                context.update({key: text_of(turn.get(key)) for key in ("turn_id", "cwd", "model")})
            case "world_state", {"state": {"host_skills": {"body": str(body)}} as state}:
                yield from _catalog(body, state, moment, context)
            case "response_item", {"role": "user", "content": [{"text": str(text)}, *_]}:
                if typed := _TYPED.match(text):
                    metadata = line["payload"].get("internal_chat_message_metadata_passthrough")
                    yield _use(typed[2], metadata, moment, context)._replace(typed=True, name=typed[1])
            case "event_msg", {"type": "item_completed", "item": {"parsed_cmd": list()} as item} as done:
                yield from (_use(path, done, moment, context) for path in skills_read(item))


def _use(path: str, source: object, moment: float, context: Context) -> Use:
    """Once for each turn and skill. The key leaves links unresolved, as they can change before a log is read again."""
    turn = text_of(source.get("turn_id")) if isinstance(source, dict) else ""
    project = context.get("project", "")
    path = path if path.startswith("~") else os.path.join(context.get("cwd") or project, path)
    key = f"{turn or context.get('turn_id') or moment} {os.path.basename(os.path.dirname(os.path.normpath(path)))}"
    return Use(key, moment, project, typed=False, file=path)


def _catalog(body: str, state: dict[str, Any], moment: float, context: Context) -> Iterator[Event]:
    head, found, rest = body.partition(f"{LIST_HEADING}\n")
    if not found or state["host_skills"].get("includeInstructions") is False:
        return
    listed, heading, after = rest.partition("\n### ")
    roots = alias_roots(head)
    entries = [entry for line in listed.split("\n") if (entry := _entry(line, roots))]
    if context.get("subagent"):
        yield Described(moment, context.get("project", ""), entries)
        return
    named = state.get("model")  # a map for the newer models
    model = text_of(named.get("model") if isinstance(named, dict) else named)
    project, version = context.get("project", ""), context.get("version", "")
    yield SentCatalog(moment, project, version, model or context.get("model", ""), entries, head, heading + after)


def alias_roots(head: str) -> dict[str, str]:
    return dict(_ALIAS.findall(head))


def split_line(line: str) -> tuple[str, str, str, str] | None:
    """An entry's name, its text, the kind of its locator, and the locator."""
    if short := _COMPRESSED.fullmatch(line):
        return short["name"], short["text"] or "", "file", usual_path(short["alias"], short["name"])
    locators = list(_LOCATOR.finditer(line))
    if not locators or not line.startswith("- ") or not line.endswith(")"):
        return None
    name, _, text = line[2 : locators[-1].start()].partition(": ")
    return name if text else name.removesuffix(":"), text, locators[-1][1], line[locators[-1].end() : -1]


def _entry(line: str, roots: dict[str, str]) -> SentEntry | None:
    if not (parts := split_line(line)):
        return None
    name, text, kind, path = parts
    alias, _, route = path.partition("/")
    path = join(roots[alias], route) if alias in roots else path
    return SentEntry(name, line, text, os.path.normpath(path) if kind == "file" else "")
