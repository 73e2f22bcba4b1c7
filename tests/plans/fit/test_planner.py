"""The planner's rules, through the command line."""

import shutil

from copies import prose
from homes import PROJECT
from switch_homes import every_kind


def budget(columns):
    return {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(columns)}}


def uses(home, **counts):
    usage = {name: {"usageCount": number, "lastUsedAt": "{DAYS_AGO:1}"} for name, number in counts.items()}
    home.write({".claude.json": {"json": {"skillUsage": usage}}})


def steps(result):
    return {step["name"]: (step["group"], step["to"]) for step in result["steps"]}


def crowded(home, columns=150):
    """`wanted` comes last, behind two skills that take all the room."""
    for name in ("first", "second", "wanted"):
        home.skill(name, f"{name} " * 9, body=name)
    return home.settings(**budget(columns))


def test_name_only_on_one_rival_is_enough_and_undo_restores_every_byte(home):
    tree = crowded(home, 170).tree()
    preview = home.json("fit", "--keep", "wanted")
    assert steps(preview) == {"second": ("unused-name", "name only")}
    assert home.tree() == tree
    assert home.json("fit", "--keep", "wanted", "--apply")["change"] == 1
    assert home.lines() == preview["lines"]
    assert "is described" in home.run("fit", "--keep", "wanted", "--apply").stdout
    home.run("undo")
    assert home.tree() == tree


def test_a_spare_copy_goes_first_and_a_pinned_copy_is_the_one_kept(home):
    for root in (".claude/skills", home.plugin("zinc", {"tiny": "T"}) / "skills"):
        home.skill("twin", "Twins " * 9, root=str(root))
    home.skill("other", "Other " * 9, body="Else")
    home.settings(enabledPlugins={"zinc@shop": True}, **budget(160))
    assert steps(home.json("fit", "--keep", "zinc:twin")) == {"twin": ("copy", "off")}


def test_of_two_copies_either_can_be_the_one_to_keep(home):
    for name in ("a", "b"):
        home.skill(name, "Twins " * 9, body=prose(1))
    uses(home.settings(**budget(70)), a=3)
    assert steps(home.json("fit", "--keep", "b")) == {"a": ("copy", "off")}


def test_a_plugin_stays_on_for_a_kept_skill_that_is_not_listed(home):
    folder = home.plugin("zinc", {"wash": "Washes " * 9})
    home.skill("typed", extra="disable-model-invocation: true\n", root=f"{folder}/skills")
    home.skill("wanted", "w" * 50)
    tree = home.settings(enabledPlugins={"zinc@shop": True}, **budget(62)).tree()
    result = home.run("fit", "--keep", "wanted", "--keep", "zinc:typed", "--here", "--apply")
    assert (result.exit_code, home.tree()) == (1, tree)


def test_a_copy_with_files_of_its_own_is_not_called_the_same(home):
    for root in (".claude/skills", home.plugin("zinc", {"tiny": "T"}) / "skills"):
        home.skill("twin", "Twins " * 9, root=str(root))
    home.write({".claude/skills/twin/run.sh": "echo"}).settings(enabledPlugins={"zinc@shop": True}, **budget(100))
    (step,) = home.json("fit", "--keep", "zinc:twin")["steps"]
    assert (step["group"], "differ" in step["gives_up"]) == ("near-copy", True)


def test_what_is_in_use_goes_after_what_is_not(home):
    uses(crowded(home, 170), second=5)
    assert steps(home.json("fit", "--keep", "wanted")) == {"first": ("unused-name", "name only")}


def test_with_no_pins_it_describes_everything_in_use(home):
    uses(crowded(home, 145), second=5, wanted=2)
    result = home.json("fit")
    assert steps(result) == {"first": ("unused-manual", "manual only")}
    assert [(p["name"], p["state"]) for p in result["pins"]] == [("second", "described"), ("wanted", "described")]


def test_built_ins_go_only_when_the_rest_is_not_enough(home):
    home.skill("wanted", "w" * 200)
    home.skill("idle")
    home.write({".claude/settings.json": {"json": budget(6000)}})
    assert steps(home.json("fit", "--keep", "wanted")) == {"dataviz": ("built-in-name", "name only")}


def test_a_plugin_that_loses_every_skill_is_one_step_that_names_what_goes_with_it(home):
    plugin = home.plugin("zinc", {"wash": "Washes", "dry": "Dries"})
    home.write({f"{plugin}/.mcp.json": {"json": {"mcpServers": {"tap": {"command": "true"}}}}})
    home.skill("wanted", "w" * 50)
    home.settings(enabledPlugins={"zinc@shop": True}, **budget(72))
    assert steps(home.json("fit", "--keep", "wanted")) == {"zinc:wash": ("unused-off", "off")}
    home.settings(enabledPlugins={"zinc@shop": True}, **budget(60))
    (step,) = home.json("fit", "--keep", "wanted")["steps"]
    assert (step["name"], step["gives_up"]) == ("zinc@shop", "Its 2 skills, the MCP server tap.")


def test_when_no_plan_can_do_it_says_how_far_short_and_changes_nothing(home):
    tree = crowded(home, 50).tree()
    result = home.run("fit", "--keep", "wanted", "--apply")
    assert (result.exit_code, home.tree()) == (1, tree)
    assert "22 characters short of the 72" in result.stdout


def test_the_budget_rises_only_when_asked(home):
    crowded(home).settings(skillListingBudgetFraction=0.0001)
    options = ("fit", "--keep", "wanted", "--model", "claude-sonnet-4-6")
    result = home.json(*options)
    assert result["budget"] == 80
    assert home.view().catalog.needed <= result["alternative"]["budget"] <= 240
    assert list(steps(home.json(*options, "--raise-budget", "--apply"))) == ["Raise the budget"]
    assert home.view(model="claude-sonnet-4-6").catalog.described == 3


def test_a_pin_that_is_off_comes_on_and_one_that_room_cannot_help_is_named(home):
    crowded(home).run("disable", "wanted")
    assert steps(home.json("fit", "--keep", "wanted", "--apply"))["wanted"] == ("needed", "on")
    assert any(line.startswith("- wanted: ") for line in home.lines())
    home.skill("typed", extra="disable-model-invocation: true\n")
    result = home.run("fit", "--keep", "typed")
    assert (result.exit_code, "disable-model-invocation" in result.stdout) == (1, True)


def test_a_name_means_the_listed_skill_and_not_the_built_in_that_it_shadows(home):
    home.skill("loop")
    assert home.json("fit", "--keep", "loop")["reached"]


def test_a_settings_file_that_does_not_parse_is_named(home):
    for number in range(30):
        home.skill(f"skill-{number}", "Words " * 60, body=str(number))
    tree = home.write({".claude/settings.json": "{"}).tree()
    result = home.run("fit", "--keep", "skill-9", "--model", "claude-sonnet-4-6", "--apply")
    assert (result.exit_code, "settings.json is left alone" in result.stdout, home.tree()) == (1, True, tree)


def test_only_the_target_agent_changes(home):
    every_kind(home).write({".codex/config.toml": "[skills]\nmax_context_tokens = 70\n"})
    claude = home.lines("claude-code")
    home.skill("wanted", "w" * 200, "name: wanted\n", root=".codex/skills")
    assert "shared" in steps(home.json("fit", "--agent", "codex", "--keep", "wanted", "--apply"))
    assert home.lines("claude-code") == claude


def test_codex_gets_its_descriptions_switched_on(home):
    home.skill("wanted", extra="name: wanted\n", root=".codex/skills")
    home.write({".codex/config.toml": "[features]\nomit_skill_descriptions = true\n"})
    result = home.json("fit", "--agent", "codex", "--keep", "wanted")
    assert (list(steps(result)), result["reached"]) == (["Switch descriptions on"], True)


def test_in_copilot_a_shadowed_namesake_goes_too_or_it_would_take_the_line(home):
    for root in (".copilot/skills", f"{PROJECT}/.github/skills"):
        for number in range(16):
            home.skill(f"a{number}", "x" * 1000, f"name: a{number}\n", root=root, body=f"{root}{number}")
    home.skill("wanted", extra="name: wanted\n", root=".copilot/skills")
    result = home.json("fit", "--agent", "copilot", "--keep", "wanted", "--apply")
    assert result["reached"]
    assert all("shadowed namesake" in step["gives_up"] for step in result["steps"])
    assert home.lines("copilot") == result["lines"]


def test_a_pin_outlasts_a_switch_and_a_plugin_update(home):
    old = home.plugin("zinc", {"wash": "Washes", "dry": "Dries"})
    home.skill("mine")
    home.run("pin", "mine", "zinc:wash")
    home.run("disable", "mine")
    shutil.move(old, old.with_name("2.0.0"))
    records = home / ".claude/plugins/installed_plugins.json"
    records.write_text(records.read_text().replace("1.0.0", "2.0.0"))
    assert [p["name"] for p in home.json("fit")["pins"]] == ["mine", "zinc:wash"]


def test_the_overview_warns_of_a_pin_that_is_not_described(home, client):
    crowded(home).run("pin", "first")
    client.app.state.shelf.reconcile()
    assert "pins-lost" not in client.get("/").text
    home.run("pin", "wanted")
    assert "pins-lost" in client.get("/").text


def test_a_damaged_file_of_pins_is_named_and_left_alone(home, client):
    file = crowded(home) / ".local/share/skillshelf/pins.json"
    file.write_text(damaged := '{"version": 1, "pins": [3]}')
    assert all("pins.json" in client.get(path).text for path in ("/", "/fit"))
    for command in (["fit"], ["fit", "--keep", "wanted", "--router", "--apply"], ["unpin", "--all"]):
        result = home.run(*command)
        assert (result.exit_code, "pins.json" in result.stderr) == (1, True)
    assert file.read_text() == damaged


def test_every_agent_gets_a_plan_or_a_reason(home, client):
    every_kind(home, others=True).write({".cursor": {"dir": True}})
    home.run("pin", "shared")
    client.app.state.shelf.reconcile()
    for agent in ("claude-code", "codex", "copilot", "gemini", "opencode"):
        assert home.json("fit", "--agent", agent)["reached"]
        assert "your 1 pinned skill" in home.run("fit", "--agent", agent).stdout.lower()
        assert client.get("/fit", params={"agent": agent}).status_code == 200
        assert client.get("/parts/proposal", params={"agent": agent}).status_code == 200
    assert "not known" in home.run("fit", "--agent", "cursor").stderr
    assert "not known" in client.get("/fit", params={"agent": "cursor"}).text
    assert "Codex does not read it" in home.run("fit", "--agent", "codex", "--keep", "folder").stdout
