import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillshelf.actions.matching import try_request
from skillshelf.actions.session import Session
from skillshelf.analysis.search.words import terms
from skillshelf.model.choices import Choice


@pytest.mark.parametrize(
    "forms",
    [
        "test tests testing tested",
        "create creates creating created creation",
        "query queries queried",
        "debug debugging",
        "deploy deploys deployment deploying",
        "process processes processing",
        "fix fixes fixed",
        "slide slides",
        "отчёт отчета отчётов отчетами",
        "создать создай создание создания создаёт",
        "проверь проверить проверка проверки проверяет проверок",
        "внешняя внешнюю внешней внешних",
        "форма форму формы форм формами",
        "конфигурация конфигурации конфигурацию конфигураций",
        "компилировать компилирует компилирование",
        "формат формата форматы",
        "результат результаты результатов",
        "макет макета макеты",
        "коммит коммиты коммита",
        "модель модели моделей",
        "система систем систему",
    ],
)
def test_the_forms_of_a_word_match_each_other(forms):
    assert terms(forms.split()[0]) == terms(forms) != set()


@pytest.mark.parametrize(
    "pair", ["form format", "java javascript", "c c++", "роль ролик", "база базар", "форма формат"]
)
def test_different_words_stay_apart(pair):
    assert len(terms(pair)) == 2


def names(matches):
    return [match["name"] for match in matches]


@pytest.mark.parametrize(
    ("wanted", "other", "asked"),
    [
        ("Creates slides for talks", "Creates a database", "please create a slide"),
        ("Создание внешних отчётов", "Создание базы данных", "создай внешний отчет"),
        ("用于编写单元测试和PDF报告", "用于编写数据库迁移", "帮我给这个函数编写单元测试"),
        ("用于生成PDF报告", "用于生成图表", "生成ＰＤＦ"),
    ],
)
def test_the_best_match_comes_first_in_each_language(home, wanted, other, asked):
    home.settings().skill("wanted", wanted)
    home.skill("other", other)
    home.skill("unrelated", "Waters the plants")
    found = home.json("try", asked)
    assert names(found["seen"]) == names(found["full"]) == ["wanted", "other"]


def test_a_match_lost_to_the_budget_stands_out_with_its_rival(home, client):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "60"})
    home.skill("angular", "Builds web forms")
    home.skill("paperwork", "Fills in PDF forms, and signs them for you afterwards")
    found = home.json("try", "fill", "a PDF form")
    assert (names(found["seen"]), names(found["full"])) == (["angular"], ["paperwork", "angular"])
    assert (found["full"][0]["seen_rank"], found["full"][0]["lost_words"]) == (None, ["fill", "pdf", "form"])
    assert "angular comes first instead" in found["verdict"]
    client.app.state.shelf.reconcile()
    page = client.get("/", params={"as": "request", "why": "fill a PDF form"}).text
    for text in (page, home.run("try", "fill a PDF form").stdout):
        assert found["verdict"] in text
        assert "word matching, not the model" in text


def test_words_lost_to_the_cap_to_yaml_or_to_a_field_count_only_in_the_full_text(home):
    home.settings(skillListingMaxDescChars=20).skill("capped", "A long way of saying invoices")
    home.write({".claude/skills/misread/SKILL.md": "---\ndescription: Sends #2 invoices\n---\n"})
    home.skill("invoices", "Invoices", "disable-model-invocation: true\n")
    found = home.json("try", "invoice")
    assert (found["seen"], sorted(names(found["full"]))) == ([], ["capped", "invoices", "misread"])


@pytest.mark.parametrize("asked", ["create a birthday cake", "make and check it", "water the project"])
def test_a_common_word_alone_is_no_best_match(home, asked):
    home.settings().skill("slides", "Creates, makes and checks slides for a project")
    for number in range(4):
        home.skill(f"other-{number}", "Tidies a project")
    verdict = home.json("try", asked)["verdict"]
    assert ("No skill stands out" in verdict, "matches best" in verdict) == (True, False)
    assert home.json("try", f"{asked} with slides")["verdict"].startswith("slides matches best, on the full text")


def test_a_best_match_that_is_name_only_comes_with_a_warning(home):
    home.settings(skillOverrides={"invoices": "name-only"}).skill("invoices", "Sends invoices")
    assert "the model sees only its name" in home.json("try", "my invoice")["verdict"]


def test_shadowed_and_unloaded_skills_match_and_are_said_to_be_unseen(home):
    home.settings().skill("twin", "Waters plants")
    home.skill("twin", "Sends invoices", root="work/app/.claude/skills")
    home.write({".claude/skills/deep/nested/SKILL.md": "---\ndescription: Books flights\n---\n"})
    for asked, state in (("an invoice", "shadowed"), ("a flight", "not loaded")):
        found = home.json("try", asked)
        assert (found["seen"], f"it is {state}, so the model does not see it" in found["verdict"]) == ([], True)


def test_a_request_past_the_limit_is_refused(home, client):
    home.skill("alpha")
    assert "The limit is 2,000" in home.run("try", "x" * 2001).stderr
    assert "The limit is 2,000" in client.get("/", params={"as": "request", "why": "x" * 2001}).text


texts = st.lists(st.sampled_from(["pdf", "forms", "отчёты", "测试", "chart", "(", "\\", "*"]), max_size=6).map(" ".join)


@settings(max_examples=25)
@given(descriptions=st.lists(texts, max_size=5), asked=texts, budget=st.sampled_from([1, 50, 5000]))
def test_a_skill_scores_less_on_what_the_model_sees_for_each_word_that_it_does_not_see(
    new_home, descriptions, asked, budget
):
    with new_home() as home:
        home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget)})
        for number, description in enumerate(descriptions):
            home.skill(f"s{number}", description)
        shelf = home.shelf()
        ranking = try_request(Session(shelf, shelf.view(Choice())), asked)
    for match in ranking.full:
        has_unseen_words = bool(match.lost_words or match.body_words)
        assert match.seen_score < match.full_score if has_unseen_words else match.seen_score <= match.full_score
        assert budget < 5000 or not match.lost_words


def test_a_word_that_stands_for_any_subject_matches_nothing(home):
    home.settings().skill("bugs", "Use when something is broken")
    assert "matches best" not in home.json("try", "make something")["verdict"]


def test_an_everyday_word_in_a_name_is_no_best_match(home):
    home.settings().skill("writing-plans", "Use when you have a spec and need to plan its implementation")
    assert home.json("try", "plan my wedding")["verdict"].startswith("No skill stands out")
    assert home.json("try", "plan the implementation of this spec")["verdict"].startswith("writing-plans matches best")


def test_words_of_the_body_count_in_the_full_text_and_are_told_apart(home):
    body = "Reconcile the ledger against each receipt. " * 5
    home.settings().skill("bookkeeping", "Keeps the accounts", body=body)
    (match,) = home.json("try", "reconcile a ledger with the accounts")["full"]
    assert (match["seen_words"], match["lost_words"]) == (["accounts"], [])
    assert match["body_words"] == ["reconcile", "ledger"]


def test_a_name_in_camel_case_matches_its_parts():
    assert terms("OrderService") >= terms("order service")
