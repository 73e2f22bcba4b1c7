"""Runs the hooks that are installed in a scratch home, through `sh`, as an agent does."""

import json
import os
import re
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing
from pathlib import Path

from homes import WITHOUT_ROOT_POWERS
from lacking import need
from skillshelf.model.notes import CHECK_KEY, PROMPT_EVENT, START_EVENT

CLAUDE = "claude-code"
CODEX = "codex"
HOOK_FILES = {CLAUDE: ".claude/settings.json", CODEX: ".codex/hooks.json"}
DATA = ".local/share/skillshelf"
INDEX = f"{DATA}/index.sqlite3"
TINY_BUDGET = {"skillListingBudgetFraction": 0.00001}  # Claude Code then lists only names

SKILLS = {
    "bread": "Bakes sourdough loaves with a rye starter",
    "bikes": "Repairs a bicycle derailleur and trues spokes",
    "stars": "Aims a telescope at nebulae and comets",
}
BREAD = "my sourdough starter is rye, how do I get loaves?"
BIKES = "the derailleur on my bicycle rubs the spokes"
STARS = "which nebulae and comets can my telescope see?"


def crowd(home, **settings):
    """Gives Claude Code a few skills, and no room for their descriptions."""
    home.settings(**TINY_BUDGET, **settings)
    for name, description in SKILLS.items():
        home.skill(name, description)
    return home


def turn_on(home, purpose="router", agent=CLAUDE):
    need("Linux")
    result = home.run(purpose, "on", "--agent", agent)
    assert result.exit_code == 0, result.output
    return home


def change_settings(home, **values):
    file = home / HOOK_FILES[CLAUDE]
    file.write_text(json.dumps(json.loads(file.read_bytes()) | values))


def commands(home, event, agent=CLAUDE):
    groups = json.loads((home / HOOK_FILES[agent]).read_bytes())["hooks"].get(event, [])
    return [hook["command"] for group in groups for hook in group["hooks"]]


def sql(home, statement):
    with closing(sqlite3.connect(home / INDEX)) as connection, connection:
        return connection.execute(statement).fetchall()


def names_in(note):
    return re.findall(r"^- (\S+): ", note, re.MULTILINE)


def wait_for_refreshes(home):
    """Returns once no refresh that a hook of this home began is running."""
    deadline = time.monotonic() + 120
    while any(_refreshes(home, file) for file in Path("/proc").glob("[0-9]*/cmdline")):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def _refreshes(home, command_file):
    try:
        command = command_file.read_bytes()
    except OSError:
        return False
    return b"skillshelf.refresh" in command and os.fsencode(home.path) in command


class Chat:
    """One conversation of an agent."""

    def __init__(self, home, agent=CLAUDE, **variables):
        self.home = home
        self.agent = agent
        self.id = str(uuid.uuid4())
        self.variables = variables
        self.launcher = WITHOUT_ROOT_POWERS
        self.seconds = 0.0  # that the latest event took

    def run(self, command, given):
        """Returns a hook's answer to some bytes, once it is sure that the agent would go on with no complaint."""
        done = subprocess.run(
            [*self.launcher, "sh", "-c", command],
            input=given,
            cwd=self.home.project,
            env={"PATH": "/usr/bin:/bin", "HOME": str(self.home.path), **self.variables},
            capture_output=True,
            timeout=120,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def send(self, event, **fields):
        """Returns the hooks' answers as one. A refresh may still be running."""
        given = {"session_id": self.id, "hook_event_name": event, "cwd": str(self.home.project), **fields}
        answer = {}
        began = time.monotonic()
        for command in commands(self.home, event, self.agent):
            answer |= self.run(command, json.dumps(given).encode())
        self.seconds = time.monotonic() - began
        return answer

    def answer(self, event, **fields):
        """Returns the answer that does not depend on how fast this machine refreshes the index."""
        answer = self.send(event, **fields)
        wait_for_refreshes(self.home)
        gave_up = not answer and self.seconds > 1.5
        if gave_up:
            answer = self.send(event, **fields)
            wait_for_refreshes(self.home)
        assert CHECK_KEY not in answer
        return answer

    def start(self, source="startup", **fields):
        """Returns what the model gets."""
        return _context(self.answer(START_EVENT, source=source, **fields), START_EVENT)

    def ask(self, prompt, **fields):
        """Returns what the model gets."""
        return _context(self.answer(PROMPT_EVENT, prompt=prompt, **fields), PROMPT_EVENT)

    def offered(self, prompt, **fields):
        return names_in(self.ask(prompt, **fields))

    def alert(self, **fields):
        """Returns what the user is told at the start."""
        return self.answer(START_EVENT, source="startup", **fields).get("systemMessage", "")


def _context(answer, event):
    if not answer:
        return ""
    text = answer["hookSpecificOutput"]["additionalContext"]
    # Codex drops an answer that has any other key.
    assert answer == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    return text
