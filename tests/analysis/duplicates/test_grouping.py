"""Which skills share a cluster."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copies import CHINESE, CYRILLIC, LATIN, clusters, prose
from skillshelf.analysis.duplicates import bodies, find_duplicates
from skillshelf.analysis.duplicates.sketch import SKETCH
from skillshelf.model.choices import Choice


def test_a_copy_is_identical_however_it_was_saved(home):
    content = home.skill("socks").read_bytes()
    home.write({".claude/skills/copy/SKILL.md": b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n"})
    assert clusters(home) == [("identical", ["copy", "socks"])]


def test_files_that_differ_only_in_undecodable_bytes_are_not_identical(home, client):
    for name, text in (("yes", "да"), ("no", "не")):
        home.write({f".claude/skills/{name}/SKILL.md": (prose(1) + text).encode("cp1251")})
    assert clusters(home) == [("similar", ["no", "yes"])]
    assert client.get(f"/duplicates/{find_duplicates(home.view()).clusters[0].id}").status_code == 200


def test_a_plugin_skill_can_share_a_name(home):
    home.skill("wash", "Washes by hand")
    home.plugin("zinc", {"wash": "Uses the machine"})
    assert clusters(home) == [("same-name", ["wash", "zinc:wash"])]


def test_commands_in_different_folders_do_not_share_a_name(home):
    home.write({".claude/commands/web/build.md": "Bundle it.", ".claude/commands/api/build.md": "Compile it."})
    assert clusters(home) == []


def test_links_and_marketplace_clones_are_no_duplicates(home):
    home.skill("socks", body=prose(1))
    home.write({".claude/skills/link": {"link": "socks"}}).plugin("zinc", {"wash": "Washes"})
    assert clusters(home) == []


@pytest.mark.parametrize("letters", [LATIN, CYRILLIC, CHINESE], ids=["latin", "cyrillic", "chinese"])
def test_a_renamed_and_edited_copy_is_similar_in_any_script(home, letters):
    home.skill("page-maker", "Makes pages", body=prose(1, 300, letters))
    home.skill("web-page-maker", "Builds sites", body=prose(2, 10, letters) + prose(1, 300, letters))
    home.skill("other", "Makes pages", body=prose(3, 300, letters))
    assert clusters(home) == [("similar", ["page-maker", "web-page-maker"])]


def test_a_short_body_is_no_sign_of_a_copy(home):
    for name in ("lint", "test"):
        home.skill(name, f"Runs {name}", body="Run the script in this folder and report what it prints.\n")
    assert clusters(home) == []


def test_namesakes_are_similar_when_much_of_the_body_or_the_description_is(home):
    home.skill("drifted", "One thing", body=prose(1) + prose(2, 50))
    home.skill("stub", "Says the very same thing", body=prose(3))
    cache = home.plugin("zinc", {"stub": "Says the very same thing."})
    home.skill("drifted", "Another", root=cache / "skills", body=prose(1) + prose(4, 50))
    assert clusters(home) == [("similar", ["drifted", "zinc:drifted"]), ("similar", ["stub", "zinc:stub"])]


def test_an_unrelated_namesake_does_not_join_the_copies(home):
    home.skill("wash", "Washes by hand")
    home.plugin("zinc", {"wash": "Washes by hand"})
    home.plugin("tin", {"wash": "Cleans data"})
    assert clusters(home) == [("identical", ["wash", "zinc:wash"]), ("same-name", ["tin:wash", "wash", "zinc:wash"])]


@pytest.mark.parametrize("products", [2, 60])
def test_products_of_one_template_stay_apart_while_a_copy_of_one_is_found(home, products):
    """Any two have 87% in common."""
    for number in range(products):
        home.skill(f"product-{number}", "Automates a product", body=prose("template", 800) + prose(number, 60))
    home.skill("mine", body=prose("template", 800) + prose(1, 60) + "One more line.")
    assert clusters(home) == [("similar", ["mine", "product-1"])]


def test_many_names_on_nearly_one_body_are_a_template(home):
    for number in range(6):
        home.skill(f"product-{number}", body=prose("template", 800) + prose(number, 10))
    assert clusters(home) == []


def test_a_template_gives_a_bounded_number_of_candidates_for_each_skill():
    sketches = [SKETCH.parse((prose("template") + prose(number, 20)).encode()) for number in range(600)]
    assert len(list(bodies.candidates(sketches))) < 10 * len(sketches)


@settings(max_examples=40)
@given(st.integers(), st.integers(20, 200), st.data())
def test_a_copy_with_one_line_in_twenty_added_is_a_candidate(seed, lines, data):
    text = prose(seed, lines * 10).splitlines(keepends=True)
    place = data.draw(st.integers(0, lines))
    copy = [*text[:place], prose("added", lines // 2), *text[place:]]
    assert len(list(bodies.candidates([SKETCH.parse("".join(t).encode()) for t in (text, copy)]))) == 1


def test_neither_a_page_view_nor_a_switch_searches_again(home, monkeypatch):
    home.skill("one", body=prose("cached"))
    home.skill("two", body=prose("cached") + "More.")
    shelf = home.shelf()
    first = find_duplicates(shelf.view(Choice()))
    assert find_duplicates(shelf.view(Choice())) is first
    monkeypatch.delattr(bodies, "candidates")
    home.run("disable", "two")
    shelf.reconcile()
    (cluster,) = find_duplicates(shelf.view(Choice())).clusters
    assert (cluster.id, [skill.enabled for skill in cluster.skills]) == (first.clusters[0].id, [True, False])
