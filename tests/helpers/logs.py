"""Made-up logs, in the shapes that the real clients write."""

import itertools
import json
import os
import time
from datetime import UTC, datetime

from skillshelf.agents.claude_code.client import CLIENT

_numbers = itertools.count()


def stamp(days_ago=0.0):
    return datetime.fromtimestamp(time.time() - days_ago * 86_400, UTC).isoformat().replace("+00:00", "Z")


def append(path, *lines):
    """A line is bytes, written as they are, or a value."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        for line in lines:
            file.write(line if isinstance(line, bytes) else json.dumps(line, separators=(",", ":")).encode() + b"\n")
    return path


def age(home):
    """Makes every file an hour old, so that a conversation logged now comes after them."""
    then = time.time() - 3600
    for path in (home.path, *home.path.rglob("*")):
        os.utime(path, (then, then), follow_symlinks=os.utime not in os.supports_follow_symlinks)


def built_ins(**changes):
    """The lines of the shipped built-ins, at their widths, with made-up text. None removes one."""
    texts = {b.name: "b" * (b.width - len(f"- {b.name}: ")) for b in CLIENT.built_ins}
    texts |= {name.replace("_", "-"): text for name, text in changes.items()}
    return [f"- {name}: {text}" if text else f"- {name}" for name, text in texts.items() if text is not None]


class Transcript:
    """One conversation of Claude Code."""

    def __init__(self, home, project="work/app", version=CLIENT.version, name=None, **common):
        self.path = home / ".claude/projects/app" / f"{name or next(_numbers)}.jsonl"
        self._common = {"cwd": str(home / project), "version": version, **common}

    def line(self, days_ago=0, **fields):
        append(self.path, {"uuid": f"u{next(_numbers)}", "timestamp": stamp(days_ago), **self._common, **fields})
        return self

    def says(self, content, **fields):
        return self.line(type="user", message={"role": "user", "content": content}, **fields)

    def typed(self, name, days_ago=0, arguments=""):
        tags = f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>"
        return self.says(f"{tags}\n<command-args>{arguments}</command-args>", days_ago=days_ago)

    def chosen(self, name, days_ago=0, arguments=""):
        call = {"type": "tool_use", "id": f"t{next(_numbers)}", "name": "Skill"}
        call["input"] = {"skill": name, "args": arguments}
        return self.line(days_ago, type="assistant", message={"role": "assistant", "content": [call]})

    def refused(self, name, error="Skill execution blocked by permission rules", days_ago=0):
        call = {"type": "tool_use", "id": f"t{next(_numbers)}", "name": "Skill", "input": {"skill": name}}
        self.line(days_ago, type="assistant", message={"role": "assistant", "content": [call]})
        result = {"type": "tool_result", "content": error, "is_error": True, "tool_use_id": call["id"]}
        return self.says([result], days_ago=days_ago)

    def lists(self, lines, model="claude-opus-5-6", days_ago=1 / 86_400, initial=True):
        names = [line[2:].partition(": ")[0].partition(" (")[0] for line in lines]
        listing = {"type": "skill_listing", "content": "\n".join(lines), "names": names, "isInitial": initial}
        self.line(days_ago, type="attachment", attachment={"type": "model", "identity": {"modelId": model}})
        return self.line(days_ago, type="attachment", attachment=listing)


class Rollout:
    """One conversation of Codex."""

    def __init__(self, home, version="0.177.4", source="exec"):
        self.path = home / ".codex/sessions/2026/01/01" / f"rollout-{next(_numbers)}.jsonl"
        self.line("session_meta", cwd=str(home.project), cli_version=version, source=source)
        self.next_turn()

    def line(self, kind, **payload):
        append(self.path, {"timestamp": stamp(1 / 86_400), "type": kind, "payload": payload})
        return self

    def next_turn(self):
        self._turn = f"turn{next(_numbers)}"
        return self.line("turn_context", turn_id=self._turn)

    def typed(self, name, file):
        text = f"<skill>\n<name>{name}</name>\n<path>{file}</path>\nSteps.\n</skill>"
        return self.line("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])

    def reads(self, file, exit_code=0):
        self.line("response_item", type="function_call", arguments=json.dumps({"cmd": f"cat {file}"}))
        item = {"type": "CommandExecution", "parsed_cmd": [{"type": "read", "path": str(file)}], "exit_code": exit_code}
        return self.line("event_msg", type="item_completed", turn_id=self._turn, item=item)

    def lists(self, lines, root, intro="A made-up introduction.", model="gpt-6.3-astra", tail=""):
        head = f"\n## Skills\n{intro}\n### Skill roots\n- `r0` = `{root}`\n### Available skills\n"
        body = head + "".join(f"{line}\n" for line in lines) + tail
        named = model if model == "gpt-5.5" else {"model": model}
        return self.line("world_state", state={"host_skills": {"body": body}, "model": named})


def long_history(home, used="elsewhere", days=30):
    """A conversation every other day."""
    for days_ago in range(1, days + 1, 2):
        Transcript(home).typed(used, days_ago)
