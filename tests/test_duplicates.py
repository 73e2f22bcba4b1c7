def clusters(home):
    return [(c["kind"], sorted(skill["name"] for skill in c["skills"])) for c in home.json("duplicates")["clusters"]]


def test_a_copy_is_identical_whatever_its_line_ends(home):
    content = home.skill("socks").read_bytes()
    home.write({".claude/skills/copy/SKILL.md": content.replace(b"\n", b"\r\n")})
    assert clusters(home) == [("identical", ["copy", "socks"])]


def test_a_plugin_skill_can_share_a_name(home):
    home.skill("wash", "Washes by hand")
    home.plugin("zinc", {"wash": "Uses the machine"})
    assert clusters(home) == [("same-name", ["wash", "zinc:wash"])]


def test_links_and_marketplace_clones_are_no_duplicates(home):
    home.skill("socks")
    home.write({".claude/skills/link": {"link": "socks"}}).plugin("zinc", {"wash": "Washes"})
    assert clusters(home) == []
