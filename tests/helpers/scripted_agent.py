"""Stands in for `claude` and `codex` by replaying streams that were recorded from them."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

HELP = """-p, --print --output-format --verbose --permission-mode --no-session-persistence --strict-mcp-config --tools
--settings --model --add-dir --plugin-dir --json --ephemeral -s, --sandbox --ignore-rules
--skip-git-repo-check --config"""
STREAMS = Path(__file__).parent.parent / "trials/streams"


def trial(home, request, *more, agent="claude-code", skill="socks"):
    """The JSON of a trial, by default of one run."""
    return home.json("trial", skill, "--agent", agent, "--request", request, "--runs", 1, "--yes", *more)


def after(arguments, flag):
    return [arguments[n + 1] for n, word in enumerate(arguments) if word == flag]


class ScriptedAgents:
    """The only agents on PATH. A request's first word names its stream, unless `script(stream=…)` does."""

    def __init__(self, home, monkeypatch):
        from lacking import need  # not at the top, as this file also runs alone

        need("scripts that start by their first line", "git")
        self.folder = home.path.parent / "bin"
        self.folder.mkdir()
        (self.folder / "git").symlink_to(shutil.which("git"))
        for name in ("claude", "codex"):
            (self.folder / name).write_text(f"#!{sys.executable} -IS\n" + Path(__file__).read_text("utf-8"), "utf-8")
            (self.folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(self.folder))
        self.script()

    def script(self, **values):
        (self.folder / "script.json").write_text(json.dumps({"streams": str(STREAMS), "help": HELP} | values))

    @property
    def calls(self):
        return [json.loads(path.read_bytes()) for path in sorted(self.folder.glob("call-*.json"))]

    @property
    def runs(self):
        return [call for call in self.calls if call["request"]]

    def hanging(self, number):
        """Waits for this many runs to hang, and gives their process ids and their children's."""
        wait_for(lambda: sum("child" in run for run in self.runs) >= number)
        return [run[key] for run in self.runs if "child" in run for key in ("pid", "child")]


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("It did not happen.")


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def trust(home, *folders):
    """Tells both agents to trust these folders, and no others."""
    answers = {str(home / folder): {"hasTrustDialogAccepted": True} for folder in folders}
    config = "features.omit_skill_descriptions = false\n"
    for folder in folders:
        config += f'projects."{{HOME}}/{folder}".trust_level = "trusted"\n'
    return home.write({".claude.json": {"json": {"projects": answers}}, ".codex/config.toml": config})


def stream_of(*events):
    return "\n".join(map(json.dumps, events))


def laundry(home):
    trust(home.settings(), "work/app")
    for root in (".claude/skills", ".agents/skills"):
        home.skill("socks", "Sorts woollen laundry", "name: socks\n", root)
        home.skill("rival", "Folds shirts", "name: rival\n", root)
    return home


def _replay(program, arguments):
    script = json.loads((program.parent / "script.json").read_bytes())
    request = sys.stdin.read()
    line = " ".join(arguments)
    call = {"arguments": arguments, "request": request, "pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ)}
    stream = script.get("stream") or request.partition(" ")[0]
    is_without = any(mark in line for mark in ('"socks": "off"', "skills.config", "--plugin-dir="))
    if is_without:
        stream = script.get("without", "no-skill")
    for copy in (Path(word.partition("=")[2]) for word in arguments if word.startswith("--plugin-dir=")):
        call["copy"] = sorted(path.relative_to(copy).as_posix() for path in copy.rglob("*.*") if path.is_file())
    if request and stream == "hang":
        child = subprocess.Popen([sys.executable, "-IS", "-c", "import time; time.sleep(120)"])
        call["child"] = child.pid
    (draft := program.parent / f"call-{time.time_ns()}-{os.getpid()}").write_text(json.dumps(call))
    draft.rename(draft.with_suffix(".json"))
    if "--help" in arguments:
        print(script["help"])
    elif arguments[0] == "sandbox":
        sys.exit(script.get("sandbox"))
    elif arguments[0] == "mcp":
        on = "mcp_servers=" not in line or script.get("stubborn", False)
        print(json.dumps([{"name": "my.db", "enabled": on, "transport": {"command": "db"}}]))
    elif stream == "hang":
        print("{}", flush=not script.get("silent"))
        child.wait()
    elif stream == "crash":
        sys.exit("Please sign in.")
    else:
        text = script.get("text") or Path(script["streams"], f"{program.name}-{stream}.jsonl").read_text("utf-8")
        if is_without:
            text = script.get("text_without", text)
        elif "use" in script:
            _count_use(script["use"])
        print(script.get("log", ""), file=sys.stderr, flush=True)
        print(text.replace("{HOME}", os.environ["HOME"]))
        sys.exit(stream == "rate-limit")


def _count_use(name):
    """As Claude Code does when a skill is loaded."""
    path = Path(os.environ["HOME"], ".claude.json")
    usage = {name: {"usageCount": 1, "lastUsedAt": int(time.time() * 1000)}}
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(json.loads(path.read_bytes()) | {"skillUsage": usage}))
    draft.replace(path)


if __name__ == "__main__":
    _replay(Path(sys.argv[0]), sys.argv[1:])
