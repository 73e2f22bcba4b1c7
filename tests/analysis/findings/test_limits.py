"""Past a limit, a skill gets a finding and the others go on."""

import json
import os

from homes import skill_text
from pages import every_page

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
# A search that is quadratic in any of these would take minutes.
REPEATS = ["`", "](", "[", " ", "\n", "```\n", "a.md", "#", "\x1b]", "-", "use ", "在", "&", "a: b\n", "\t", "\u200d"]


def test_past_the_limits_every_page_and_command_answers(home, client):
    home.skill("fine", "Use when all is well", "name: fine\n")
    home.skill("aliases", extra=ALIASES)
    home.skill("deep", extra=f"a: {'[' * 50_000}\n")
    os.truncate(home.skill("huge"), 10**11)
    home.write({".claude/skills/pipe": {"dir": True}, ".claude/skills/loop": {"link": "loop"}})
    os.mkfifo(home / ".claude/skills/pipe/SKILL.md")
    crowded = home.skill("crowded", extra="name: crowded\n").parent
    for number in range(5000):
        (crowded / str(number)).touch()
    found = {f["name"]: f["code"] for f in reversed(home.json("check")["findings"])}  # the worst of each
    past = dict.fromkeys(("aliases", "deep", "huge", "crowded"), "past-limit")
    assert found == past | {"pipe": "unreadable", "loop": "broken-link"}
    assert "- fine: Use when all is well" in home.lines()
    client.app.state.shelf.reconcile()
    pages = every_page(client) + [f"/skills/{s.id}" for s in home.view().inventory.skills]
    assert {client.get(path).status_code for path in pages} == {200}
    (crowded / "0").unlink()
    assert "past-limit" not in [f["code"] for f in home.json("check", crowded)["findings"]]


def test_repetitive_text_is_read_like_any_other(home):
    for number, piece in enumerate(REPEATS):
        content = skill_text("x", body=piece * (200_000 // len(piece)) + "[a](a.md)")
        home.write({f".claude/skills/s{number}/SKILL.md": content.replace('"x"', f"x {piece * 15_000} y")})
    findings = home.json("check")["findings"]
    assert len({finding["name"] for finding in findings}) == len(REPEATS)
    assert max(len(finding["detail"]) for finding in findings) < 300


def test_a_file_that_may_not_be_read_is_a_finding(home):
    home.skill("secret").chmod(0)
    (finding,) = json.loads(home.spawn("check", "--json").stdout)["findings"]
    assert (finding["code"], finding["detail"]) == ("unreadable", "It cannot be read: Permission denied.")
