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
