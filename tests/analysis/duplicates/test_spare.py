from copies import prose
from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.model.choices import Choice

BODY = prose(1)


def spare(view):
    return [(copy.skill.name, copy.kept.name) for copy in find_duplicates(view).spare]


def twins(home):
    for name in ("a", "longer"):
        home.skill(name, body=BODY)


def test_the_pinned_copy_is_kept_though_the_result_was_cached(home):
    twins(home)
    shelf = home.shelf()
    assert spare(shelf.view(Choice())) == [("longer", "a")]
    home.run("pin", "longer")
    assert spare(shelf.view(Choice())) == [("a", "longer")]
    home.run("duplicates", "--apply")
    assert home.names() == ["longer"]


def test_a_pinned_copy_stays_beside_the_chosen_one(home):
    twins(home)
    home.run("pin", "longer")
    home.run("duplicates", "a", "--apply")
    assert home.names() == ["a", "longer"]
    home.run("pin", "a")
    assert spare(home.view()) == []


def test_another_projects_pin_and_a_damaged_file_count_as_none(home):
    twins(home.know("work/other"))
    home.at("work/other").run("pin", "longer", "--here")
    home.run("pin", "a", "--here")
    assert [skill.name for skill in home.view().pinned_skills] == ["a"]
    home.write({".local/share/skillshelf/pins.json": "{"})
    assert not home.view().pinned_skills


def test_only_an_exact_copy_is_called_spare(home, client):
    twins(home)
    home.skill("reworded", "Does a thing, in other words", body=BODY)
    lines = home.run("duplicates").stdout.splitlines()
    (spare_line,) = (line for line in lines if line.startswith("  spare"))
    (near_line,) = (line for line in lines if line.startswith("  near copy"))
    assert "longer" in spare_line
    assert "reworded" in near_line

    (cluster,) = home.json("duplicates")["clusters"]
    in_json = {skill["name"]: (skill["advice"], skill["exact"]) for skill in cluster["skills"]}
    assert in_json == {"a": ("keep", False), "longer": ("spare", True), "reworded": ("spare", False)}

    client.app.state.shelf.reconcile()
    assert "1 spare copy and 1 near copy" in " ".join(client.get("/duplicates").text.split())


def test_of_two_twins_that_a_pinned_relative_cannot_replace_one_is_spare_everywhere(home):
    home.skill("mine", "My own words", body=BODY)
    home.run("pin", "mine")
    for name in ("a", "longer"):
        home.write({home.skill(name, body=BODY).with_name("run.py"): "print()"})
    assert spare(home.view()) == [("longer", "a")]
    home.run("duplicates", "mine", "--apply")
    assert home.names() == ["a", "mine"]


def test_a_passing_mention_does_not_make_a_copy_needed(home):
    twins(home)
    home.skill("other", "Other", body="The page /longer lists them. See also /longer.")
    assert spare(home.view()) == [("longer", "a")]
