"""A server that no file of the plugin declares, but only its entry in the marketplace."""

import json

from reviews import holding

MARKETPLACE = ".claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json"
SERVERS = "its servers in marketplace.json"


def declare(home, **environment):
    marketplace = json.loads((home / MARKETPLACE).read_bytes())
    marketplace["plugins"][0]["mcpServers"] = {"mail": {"command": "mail-server", "env": environment}}
    home.write({MARKETPLACE: {"json": marketplace}})


def changed_files(home):
    return [plugin["files"] for plugin in home.json("review")["plugins"]]


def test_a_change_of_its_environment_is_news_without_the_values(home):
    home.settings().plugin("kit", {"one": "Does one"})
    declare(home, ACCOUNT="MADE-UP-1")
    assert changed_files(home) == []

    declare(home, ACCOUNT="MADE-UP-2")
    assert changed_files(home) == [[SERVERS]]

    declare(home, ACCOUNT="MADE-UP-2", NODE_OPTIONS="MADE-UP-3")
    printed = home.run("review", "kit@shop").stdout
    home.run("review", "--accept")
    assert '"NODE_OPTIONS": "<withheld>"' in printed
    assert "MADE-UP" not in printed
    assert holding(home, "MADE-UP") == []
    assert changed_files(home) == []
