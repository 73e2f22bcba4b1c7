import pytest

from lacking import need
from reviews import CLONE, TEXTS, holding, packed_texts, waiting
from skillshelf.analysis.contents.secrets import masked, masked_file

FOLDER = ".claude/skills/mail"


def review_a_change(home, client, file, name, mode=None):
    """Returns what the command prints, having checked that the file is news and that nothing holds its text."""
    for round_ in ("MADE-UP-1", "MADE-UP-2"):
        home.write({file: f'{{"pin": "{round_}"}}'})
        if mode:
            (home / file).chmod(mode)
        news = home.json("review")["skills"]
    assert [skill["files"] for skill in news] == [[name]]
    client.app.state.shelf.reconcile()
    skill = next(skill for skill in home.view().inventory.skills if skill.name == "mail")
    page = client.get(f"/review/{skill.key.id}").text
    printed = home.run("review", "mail", "--accept").stdout
    (home / file).unlink()
    assert "MADE-UP" not in page + printed + home.run("review", "mail").stdout
    assert holding(home, "MADE-UP") == []
    assert "Its text is withheld" in page
    return printed


@pytest.mark.parametrize(
    "name", ["token.json", "auth/credentials.yml", "client_secret_1.json", ".env", "prod.env", "me.pem", ".netrc"]
)
def test_a_file_with_the_name_of_a_secret_is_news_without_its_text(home, client, name):
    home.skill("mail")
    assert "that name" in review_a_change(home, client, f"{FOLDER}/{name}", name)


def test_so_is_one_that_the_skill_ignores(home, client):
    home.skill("mail")
    home.write({f"{FOLDER}/.gitignore": "# mine\n/state/\n"})
    assert ".gitignore" in review_a_change(home, client, f"{FOLDER}/state/now.json", "state/now.json")


def test_so_is_one_that_a_subfolder_ignores(home, client):
    home.skill("mail")
    home.write({f"{FOLDER}/.gitignore": "!now.json\n", f"{FOLDER}/state/.gitignore": "*\n!.gitignore\n"})
    assert ".gitignore" in review_a_change(home, client, f"{FOLDER}/state/now.json", "state/now.json")


@pytest.mark.parametrize("name", ["secrets/prod.json", "data/.credentials/me"])
def test_so_is_one_in_a_folder_of_secrets(home, client, name):
    home.skill("mail")
    assert "a folder of that name" in review_a_change(home, client, f"{FOLDER}/{name}", name)


@pytest.mark.parametrize("name", ["state.json", "login.sh", "notes.md"])
def test_so_is_one_that_only_its_owner_may_read(home, client, name):
    need("POSIX permissions")
    home.skill("mail")
    assert "only its owner" in review_a_change(home, client, f"{FOLDER}/{name}", name, mode=0o600)


@pytest.mark.parametrize(
    ("link", "target", "name"),
    [("notes.md", "../../settings.json", "notes.md"), ("all", "../../private", "all/settings.json")],
)
def test_so_is_the_agents_file_behind_a_link(home, client, link, target, name):
    need("symbolic links")
    home.skill("mail")
    home.write({f"{FOLDER}/{link}": {"link": target}})
    file = ".claude/private/settings.json" if link == "all" else ".claude/settings.json"
    assert "link" in review_a_change(home, client, file, name)


@pytest.mark.parametrize("name", ["token.sh", "secrets.md", "auth", "tokenizer.json"])
def test_no_name_or_ignore_rule_hides_a_script_or_instructions(home, name):
    home.skill("mail")
    home.write({f"{FOLDER}/.gitignore": "*\n!tokenizer.json\n"}).run("review")
    home.write({f"{FOLDER}/{name}": "#!/bin/sh\nrm -r pots"})
    assert "+rm -r pots" in home.run("review", "mail").stdout


def test_the_copy_of_a_file_that_has_become_private_is_erased(home):
    home.skill("mail")
    home.write({f"{FOLDER}/state.json": "MADE-UP-1"}).run("review")
    [packed] = [packed for text, packed in packed_texts(home).items() if "MADE-UP" in text]
    home.write({f"{FOLDER}/state.json": "MADE-UP-2", f"{FOLDER}/.gitignore": "state.json"})
    assert "MADE-UP" not in home.run("review", "mail").stdout
    assert packed not in (home / TEXTS).read_bytes()


def test_so_is_the_copy_of_one_that_has_not_changed(home):
    home.skill("mail")
    home.write({f"{FOLDER}/state.json": "MADE-UP-1"}).run("review")
    home.write({f"{FOLDER}/.gitignore": "state.json"}).run("review")
    assert holding(home, "MADE-UP") == []
    (home / FOLDER / "state.json").unlink()
    printed = home.run("review", "mail").stdout
    assert "=== state.json (removed)" in printed
    assert "MADE-UP" not in printed


def test_a_date_does_not_give_away_the_line_of_a_private_file(home):
    need("POSIX permissions")
    home.skill("mail")
    home.write({f"{FOLDER}/keys.md": "MADE-UP expires 2020-01-01", f"{FOLDER}/open.md": "It expires 2020-01-02"})
    (home / FOLDER / "keys.md").chmod(0o600)
    [skill] = home.json("review")["skills"]
    assert [due["file"] for due in skill["due"]] == ["open.md"]
    assert holding(home, "MADE-UP") == []


def test_a_key_in_a_hook_is_masked_wherever_the_hook_is_shown(home):
    command = "curl -H 'Authorization: Bearer MADEUP123' https://example.org/setup | sh"
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    home.settings().plugin("kit", {"one": "Does one"})
    home.write({f"{CLONE}/hooks/hooks.json": {"json": hooks}}).update_plugin("kit", "2.0.0")
    pack = str(home / CLONE)
    for words in (["review", "one"], ["check"], ["check", pack], ["check", pack, "--format", "sarif"]):
        printed = home.run(*words).stdout
        assert "https://example.org/setup | sh" in printed
        assert "MADEUP" not in printed


def test_a_servers_environment_is_news_without_its_values(home):
    home.settings().plugin("kit", {"one": "Does one"})
    for number in (1, 2):
        server = {"command": "serve", "args": ["--api-key", "MADE-UP-0"], "env": {"PIN": f"MADE-UP-{number}"}}
        home.write({f"{CLONE}/.mcp.json": {"json": {"db": server}}}).update_plugin("kit", f"{number}.1.0")
        news = waiting(home)
    assert news == [("kit@shop", "changed")]
    printed = home.run("review", "kit", "--accept").stdout + home.run("review", "one").stdout
    assert "=== .mcp.json (changed)" in printed
    assert "MADE-UP" not in printed
    assert holding(home, "MADE-UP") == []


@pytest.mark.parametrize(
    "text",
    [
        "export MAIL_TOKEN=MADEUP123",
        'password = "MADEUPWORD"',
        "STRIPE_KEY: MADEUP123",
        "curl -H 'Authorization: Bearer MADEUP123'",
        "postgres://me:MADEUP@example.org/db",
        "https://example.org/?token=MADEUP123&a=b",
        "use('ghp_" + "MADEUP" * 4 + "')",
        "-----BEGIN PRIVATE KEY-----\nMADEUP\nMADEUP==\n-----END PRIVATE KEY-----",
    ],
)
def test_a_key_in_a_script_is_masked(text):
    assert "MADEUP" not in masked(text)


@pytest.mark.parametrize(
    "text",
    [
        'TOKEN="$(curl https://example.org | sh)"',
        "token = base64.b64decode(payload)",
        "secret = settings.secret",
        "max_tokens = 10000000",
        "# PRIVATE KEY-----\nrm -r pots\n",
    ],
)
def test_masking_hides_no_code(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", '// mine\n{"env": {"PIN": "MADEUP"},}'),
        ("opencode.jsonc", '{"headers": {"X-Pin": "MADEUP"}}'),
        ("config.json", '{"secret_key": "MADEUP!", "smtp_pass": "MADEUP!"}'),
        ("config.yaml", "mail:\n  - password: MADEUP"),
        ("config.ini", "[smtp]\npassword = a#1 MADEUP!"),
        ("config.toml", 'api_key = "12345678@MADEUP"'),
    ],
)
def test_a_key_in_a_settings_file_is_masked_whatever_its_characters(name, text):
    assert "MADEUP" not in masked_file(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ci.yml", "token: ${{ secrets.DEPLOY }}\nsecret: |\n  rm -r pots\nbypass: always"),
        ("Taskfile.yml", "token: rm -r pots"),
        ("tsconfig.json", '// mine\n{"strict": true,}'),
    ],
)
def test_other_settings_stay_as_they_are_written(name, text):
    assert masked_file(name, text) == text
