"""Checks an installed skillshelf on a scratch home: check_install.py PROGRAM [UPGRADE COMMAND...]

It serves pages, turns the router on and calls its hook. After the upgrade command, if any, that hook must still answer.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from pathlib import Path
from urllib.parse import urljoin

_SECONDS = 120  # for any one step
_SOCKS = "Sorts odd socks into pairs after the laundry"


def main(program: str, *upgrade: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # the hook's refresh may still be writing
        home = Path(folder).resolve()
        _write_full_catalog(home)
        _check_pages(program, home)
        _run([program, "router", "on"], home)
        _check_hook(program, home)
        if upgrade:
            subprocess.run(upgrade, check=True)
            _check_hook(program, home)
            _check_pages(program, home)


def _write_full_catalog(home: Path) -> None:
    """Writes so many skills that the last one, socks, loses its description."""
    descriptions = {f"filler-{number:03}": f"Fills up room number {number}" for number in range(600)}
    descriptions["socks"] = _SOCKS
    for name, description in descriptions.items():
        file = home / ".claude" / "skills" / name / "SKILL.md"
        file.parent.mkdir(parents=True)
        file.write_text(f"---\ndescription: {description}\n---\n", "utf-8")
    (home / ".claude" / "settings.json").write_text(json.dumps({"skillListingBudgetFraction": 0.001}), "utf-8")


def _environment(home: Path) -> dict[str, str]:
    """Returns an environment with nothing that leads to the user's own agents, or to the checkout."""
    return {"HOME": str(home), "PATH": os.defpath}


def _run(command: list[str], home: Path, given: str = "") -> str:
    """Returns what the command prints, and exits if it fails."""
    done = subprocess.run(
        command, input=given, cwd=home, env=_environment(home), capture_output=True, text=True, timeout=_SECONDS
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def _check_pages(program: str, home: Path) -> None:
    command = [program, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=home, env=_environment(home), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            link = next(line.strip() for line in server.stdout if line.startswith("http"))
            _wait_for_scan(link)
            _expect("skillshelf", _page(link), "The Overview")
            _expect(_SOCKS, _page(f"{link}skills?q=socks"), "The Skills page")
            _expect("htmx", _page(urljoin(link, "/static/vendor/htmx.min.js")), "The script")
        finally:
            server.terminate()
    print(f"{program} serves its pages")


def _wait_for_scan(link: str) -> None:
    deadline = time.monotonic() + _SECONDS
    while 'id="scan"' in _page(link):
        if time.monotonic() > deadline:
            sys.exit("The first scan does not end.")
        time.sleep(0.1)


def _page(url: str) -> str:
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    content: bytes = browser.open(url, timeout=_SECONDS).read()
    return content.decode()


def _check_hook(program: str, home: Path) -> None:
    """Sends prompts until the hook offers socks. After an upgrade it is silent while it rebuilds its index."""
    start = time.monotonic()
    prompts = 1
    while _SOCKS not in _hooks_answer(home):
        if time.monotonic() - start > _SECONDS:
            sys.exit("The router's hook does not offer the skill that matches.")
        time.sleep(1)
        prompts += 1
    print(f"The router's hook answers prompt {prompts}, after {time.monotonic() - start:.1f} s")
    _run([program, "router", "status"], home)


def _hooks_answer(home: Path) -> str:
    """Calls the prompt's hook as the agent would, by the command in its settings."""
    settings = json.loads((home / ".claude" / "settings.json").read_bytes())
    hook = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": str(uuid.uuid4()),  # a skill is offered only once in a conversation
        "cwd": str(home),
        "prompt": "Sort my odd socks into pairs",
    }
    return _run(["sh", "-c", hook["command"]], home, json.dumps(event))


def _expect(wanted: str, text: str, what: str) -> None:
    if wanted not in text:
        sys.exit(f"{what} does not hold {wanted!r}:\n{text[:1000]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
