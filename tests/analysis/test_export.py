import csv
import io

import pytest

from switch_homes import every_kind


def table(home, delimiter=","):
    text = home.run("export", "--format", "csv").stdout_bytes.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def test_each_skill_is_one_row_with_its_state_in_each_agent(home):
    every_kind(home).run("disable", "shared", "--agent", "codex")
    skills = home.json("export")["skills"]
    assert len(skills) == len(home.view().inventory.skills) == len(table(home)) - 1
    states = {skill["name"]: skill["states"] for skill in skills}
    assert states["shared"] == {"claude-code": "described", "codex": "off"}
    assert {skill["uses"] for skill in skills} == {0}
    assert states["folder"] == {"claude-code": "described", "codex": None}
    header, *rows = table(home)
    assert header == ["name", "description", "source", "path", "enabled", "uses", "last_used", "claude-code", "codex"]
    assert [row[-2:] for row in rows if row[0] == "shared"] == [["described", "off"]]


@pytest.mark.parametrize("form", ["json", "csv"])
def test_the_download_is_what_the_command_prints(home, client, form):
    every_kind(home)
    while client.app.state.shelf.read_logs():
        pass
    assert f'href="/secret/export.{form}"' in client.get("/skills").text
    response = client.get(f"/export.{form}")
    assert response.content == home.run("export", "--format", form).stdout_bytes
    assert response.headers["content-disposition"].endswith(f"skills.{form}")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t =1", "＝1", "a;=1+1", 'a;"=1', "a\n=1", "1-2"])
def test_text_from_a_skill_is_never_a_formula_or_a_date(home, text):
    home.settings().skill("=a", text)
    for delimiter in ",;":
        assert not [cell for row in table(home, delimiter) for cell in row if cell.strip('" ')[:1] in set("=+-@＝1")]
    assert " ".join(text.split()) in [skill["description"] for skill in home.json("export")["skills"]]


def test_excel_is_told_the_encoding_and_a_terminal_gets_no_controls(home):
    home.write({".codex": {"dir": True}}).skill("a", "Привет, 世界 \u202e", "name: a\n", ".codex/skills")
    content = home.run("export", "--format", "csv").stdout_bytes
    assert content.startswith(b"\xef\xbb\xbfname,")
    assert '"Привет, 世界 ⟦U+202E⟧"' in content.decode()
