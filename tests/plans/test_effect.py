from switch_homes import every_kind, named


def test_an_agent_with_one_catalog_for_every_model_names_no_window(home):
    every_kind(home, others=True)
    assert home.json("disable", "shared", "--agent", "gemini")["effect"] == (
        "No other description changed in Gemini CLI."
    )


def test_nothing_is_claimed_for_an_agent_whose_catalog_is_unknown(home):
    named(home, "socks", ".cursor/skills")
    assert (
        home.json("disable", "socks", "--agent", "cursor")["effect"] == "What Cursor sends to its model is not known."
    )


def test_descriptions_that_grow_or_shrink_count_as_changed(home):
    config = (
        "[features]\nomit_skill_descriptions = false\n[skills]\nmax_context_tokens = 400\nbundled.enabled = false\n"
    )
    home.write({".codex/config.toml": config})
    for name in "abc":
        home.skill(name, "Sorts socks. " * 75, extra=f"name: {name}\n", root=".agents/skills")
    assert home.json("disable", "a")["effect"].startswith("2 descriptions got longer")
    assert home.json("undo", "--dry-run")["effect"].startswith("2 descriptions would get shorter")
