import os
import re


def page_of(client, name):
    client.app.state.shelf.reconcile()
    listing = client.get("/skills", params={"q": name, "show": "all"}).text
    response = client.get(re.search(rf'href="(/skills/\w+)">{re.escape(name)}<', listing)[1])
    assert response.status_code == 200
    return response.text


def test_every_kind_of_skill_has_a_page(home, client):
    home.skill("plain")
    home.skill("parked", root=".claude/skills-disabled")
    home.write(
        {
            ".claude/commands/typed.md": "Do it.\n",
            ".claude/skills/broken": {"link": "nowhere"},
            ".claude/skills/binary/SKILL.md": b"\xff\xfe\x00\x01",
            ".claude/skills/piped": {"dir": True},
        }
    )
    os.mkfifo(home / ".claude/skills/piped/SKILL.md")
    for name in ("plain", "parked", "typed", "broken", "binary", "piped", "dataviz"):
        assert f"<h1>{name}</h1>" in page_of(client, name)
    assert client.get("/skills/unknown").status_code == 404
