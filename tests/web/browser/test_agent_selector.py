from playwright.sync_api import expect


def test_choosing_another_agent_leaves_the_model_and_window_behind(home, visit):
    home.settings().write({".codex/config.toml": "", ".cursor": {"dir": True}})
    home.skill("pdf", extra="name: pdf\n", root=".agents/skills")
    page = visit("/?model=claude-opus-5&window=500k")
    page.locator("#agent").select_option("codex")
    expect(page.locator("h1")).to_have_text("Codex sends no description for your 1 skill.")
    assert page.url.endswith("/?agent=codex")
    expect(page.locator("#window")).to_have_value("")
    page.locator("#agent").select_option("cursor")
    expect(page.locator("h1")).to_contain_text("What its model sees is not known")
    expect(page.locator("#model")).to_have_count(0)
