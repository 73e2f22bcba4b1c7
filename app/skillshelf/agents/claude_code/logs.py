"""The client's transcripts. Their format is internal, so whatever is unknown is skipped."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.json_files import sequence
from skillshelf.agents.claude_code.places import config_folder
from skillshelf.model.disk import join
from skillshelf.model.loadout import Workspace
from skillshelf.model.logs import Context, Described, Event, Logs, SentCatalog, SentEntry, Use, moment_of, text_of

# Anchored, because a prompt or a tool's result can quote the tag.
_TYPED = re.compile(r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/([^<\n]{1,256})</command-name>")
_CAVEAT = "<local-command-caveat>"
_FORKED = re.compile(r"/([\w.:-]{1,256})(?:\s|$)")
_OWN_COMMANDS = set(CLIENT.commands) - {built_in.name for built_in in CLIENT.built_ins}
_NAME_LIMIT = 256
_AFTER_NAME = re.compile(r"(?: \([^\s()]+\))?(?:: |\Z)")


class Transcripts(Logs):
    marks = (b'"Skill"', b"command-", b'"skill_listing"', b'"modelId"', b'"additionalWorking', b'"content":"/')

    def folders(self, workspace: Workspace) -> Sequence[str]:
        return [join(config_folder(workspace), "projects")]

    def events(self, line: dict[str, Any], context: Context) -> Iterator[Event]:
        if (moment := moment_of(line)) is None:
            return
        # `cwd` follows the shell from folder to folder; the first one is the project.
        project = context["project"] = context.get("project") or text_of(line.get("cwd"))
        match line:
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                for key, name in _chosen(blocks):
                    yield Use(f"{key or line.get('uuid') or moment} {name}", moment, project, False, name)
            case {"type": "user", "message": {"content": content}} if not line.get("isSidechain"):
                if name := _typed(line, content, context):
                    yield Use(f"{line.get('uuid') or moment} {name}", moment, project, True, name)
            case {"attachment": {"type": "model", "identity": {"modelId": str(model)}}}:
                context["model"] = model
            case {"attachment": {"type": "environment", "snapshot": {"additionalWorkingDirectories": list(added)}}}:
                context["added"] = [folder for folder in added if isinstance(folder, str)]
            case {"attachment": {"type": "skill_listing", "content": str(content)} as listing}:
                entries = split_listing(content, [text_of(name) for name in sequence(listing.get("names"))])
                if entries and listing.get("isInitial") and not line.get("isSidechain"):
                    version, model = text_of(line.get("version")), context.get("model", "")
                    yield SentCatalog(moment, project, version, model, entries, added=context.get("added", ()))
                else:
                    yield Described(moment, entries)


def _chosen(blocks: list[Any]) -> Iterator[tuple[str, str]]:
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": "Skill", "input": {"skill": str(name)}} if len(name) <= _NAME_LIMIT:
                yield text_of(block.get("id")), name.strip().removeprefix("/")


def _typed(line: dict[str, Any], content: Any, context: Context) -> str:
    blocks = (block.get("text") for block in sequence(content) if isinstance(block, dict))
    text = text_of(content) or next(filter(None, map(text_of, blocks)), "")
    if text.startswith(_CAVEAT):
        context["caveat"] = text_of(line.get("uuid"))
    found = _TYPED.match(text)
    # The client's own commands, such as /clear, are logged like skills, but with their name first.
    if found and found[1] in _OWN_COMMANDS and text.startswith("<command-name>"):
        return ""
    # A skill with `context: fork` is logged as it was typed, straight after a caveat.
    if not found and context.get("caveat") and line.get("parentUuid") == context["caveat"]:
        found = _FORKED.match(text)
    return found[1] if found and not line.get("isMeta") else ""


def split_listing(content: str, names: Sequence[str]) -> list[SentEntry]:
    """By names and not by lines, as a built-in's text can hold newlines. Empty if the two disagree."""
    content, starts = f"\n{content}", [-1]
    for name in names:
        start = content.find(f"\n- {name}", starts[-1] + 1)
        while start >= 0 and not content.startswith((": ", " (", "\n"), end := start + len(name) + 3):
            if end == len(content):
                break
            start = content.find(f"\n- {name}", end)
        if start < 0:
            return []
        starts.append(start)
    entries = []
    for name, start, end in zip(names, starts[1:], [*starts[2:], len(content)], strict=False):
        line = content[start + 1 : end]
        head = _AFTER_NAME.match(line, len(name) + 2)
        entries.append(SentEntry(name, line, line[head.end() :] if head else ""))
    return entries
