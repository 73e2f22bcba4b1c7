"""The Overview counts only the findings that the user can act on."""

import re


def counted(client):
    client.app.state.shelf.reconcile()
    return re.findall(r"To act on: ([^<]*)", client.get("/parts/attention").text)


def test_what_is_for_the_author_of_a_pack_is_not_counted(home, client):
    folder = home.plugin("zinc", {"wash": "Washes laundry", "dry": "Dries laundry"})
    assert home.json("check")["warnings"] == 2
    assert counted(client) == []

    home.skill("socks", "Use when sorting laundry")
    assert counted(client) == ["1 warning"]

    (folder / "skills/wash/SKILL.md").write_bytes(b"---\nname: wash\ndescription: Use when a --- b\n---\n")
    assert counted(client) == ["1 error, 1 warning"]
