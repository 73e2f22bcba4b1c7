import pytest

from pages import get
from skillshelf.web.typesetting import breakable, sentence


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("~/.claude/skills/a-b/SKILL.md:3", "~/.claude/<wbr>skills/<wbr>a-b/<wbr>SKILL.md:3"),
        (r"D:\work\app", r"D:\work\<wbr>app"),
        ("Type /kit:socks.", "Type /kit:<wbr>socks."),
        ("<b>a</b>/`c`", "&lt;b&gt;a&lt;/b&gt;/`c`"),
        ("a\u202eb", "a⟦U+202E⟧b"),
    ],
)
def test_a_path_can_wrap_after_each_folder_and_stays_text(text, html):
    assert breakable(text) == html


def test_a_command_in_a_sentence_is_code_and_stays_text():
    assert sentence("Run `a <b>`, then `c`.") == "Run <code>a &lt;b&gt;</code>, then <code>c</code>."


@pytest.mark.parametrize(
    "words", ["“Use `ls` here”", "“Say “hi” to `ls` here”", "!`ls`", "!`echo `date` `id` now`", "Bash(echo `date`)"]
)
def test_a_skills_own_words_keep_their_backticks(words):
    assert sentence(f"It has {words}.") == f"It has {words}."


def test_review_shows_the_command_of_a_fix_as_code(home, client):
    home.skill("glaze", body="Then run /fire to finish.\n")
    home.skill("fire")
    home.settings(skillOverrides={"fire": "off"}, enabledPlugins={"kit@shop": True})
    page = get(client, "/review")
    assert "<code>skillshelf why</code>" in page
    assert "<code>claude plugin install kit@shop</code>" in page
    assert "`" not in page
