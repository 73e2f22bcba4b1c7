"""Which copy stays, what that frees, and what is shown first."""

import pytest

from copies import only_cluster, prose
from homes import PROJECT
from skillshelf.analysis.duplicates import differences, find_duplicates

PERSONAL, IN_PROJECT = ".claude/skills", f"{PROJECT}/.claude/skills"
MANUAL = "disable-model-invocation: true\n"


def names(copies):
    return sorted(copy.skill.name for copy in copies)


def test_the_used_copy_is_kept_and_the_saving_is_what_the_catalog_loses(home):
    home.skill("alpha")
    home.skill("bravo")
    home.write({".claude.json": {"json": {"skillUsage": {"bravo": {"usageCount": 2, "lastUsedAt": "{DAYS_AGO:1}"}}}}})
    cluster, before = only_cluster(home), home.view().catalog.needed
    assert (cluster.keep.name, cluster.advice(cluster.keep).reason) == ("bravo", "It has been used the most.")
    home.run("disable", "alpha")
    assert cluster.frees == before - home.view().catalog.needed > 0
    assert find_duplicates(home.view()).redundant == []


def test_a_full_skill_is_kept_over_a_stub_of_it(home):
    home.skill("wash", body=prose(1))
    home.plugin("zinc", {"wash": "Does a thing"})
    cluster = only_cluster(home)
    assert (cluster.keep.name, cluster.advice(cluster.keep).reason) == ("wash", "The other copy is only a stub.")
    assert "compare first" in cluster.advice(cluster.skills[1]).reason


def test_a_shadowed_copy_frees_nothing_whichever_is_kept(home):
    home.skill("wash")
    home.write({".claude/commands/wash.md": (home / PERSONAL / "wash/SKILL.md").read_bytes()})
    cluster = only_cluster(home)
    for kept, other in (cluster.skills, cluster.skills[::-1]):
        choice = cluster.keeping(kept)
        assert (list(choice.verdicts.replaceable), choice.frees) == ([other], 0)


def test_a_project_copy_does_not_stand_in_for_a_personal_one(home):
    home.skill("mine")
    home.skill("ours", root=IN_PROJECT)
    cluster = only_cluster(home)
    mine, ours = cluster.skills
    assert (mine.name, list(cluster.verdicts.replaceable)) == ("mine", [ours])
    assert "your other projects" in cluster.keeping(ours).verdicts.needed[mine]


def test_a_project_copy_stays_when_a_setting_for_it_would_hit_the_kept_one(home):
    home.skill("wash")
    home.skill("wash", root=IN_PROJECT)
    cluster = only_cluster(home)
    assert "by name" in cluster.verdicts.needed[cluster.skills[1]]


def test_a_manual_copy_does_not_stand_in_for_a_listed_one(home):
    home.skill("listed", body=prose(1))
    home.skill("manual", extra=MANUAL, body=prose(1))
    cluster = only_cluster(home)
    listed, manual = cluster.skills
    assert cluster.keeping(manual).verdicts.needed == {listed: "In Claude Code, the other copy is manual only."}


def test_a_copy_shadowed_by_an_unrelated_skill_stands_in_for_nothing(home):
    home.skill("wash", "Cleans data")
    home.write({".claude/commands/wash.md": home.skill("laundry").read_bytes()})
    cluster = next(c for c in find_duplicates(home.view()).clusters if c.kind == "identical")
    assert cluster.keeping(cluster.skills[1]).verdicts.replaceable == {}


def test_a_folder_that_holds_the_kept_copy_stays(home):
    home.skill("pack")
    home.skill("inner", root=f"{PERSONAL}/pack")
    home.write({f"{PERSONAL}/a": {"link": "pack/inner"}})
    cluster = only_cluster(home)
    assert (cluster.keep.name, list(cluster.verdicts.needed.values())) == ("a", ["Its folder holds a copy that stays."])


def test_skills_that_only_share_a_name_are_never_redundant(home):
    home.skill("wash", "Washes by hand")
    home.plugin("zinc", {"wash": "Cleans data"})
    assert find_duplicates(home.view()).redundant == []


def test_keeping_one_of_each_text_loses_no_version(home):
    for name, ending in (("a", ""), ("bb", "Edited."), ("ccc", "Edited.")):
        home.skill(name, body=prose(1) + ending)
    found = find_duplicates(home.view())
    assert [(copy.skill.name, copy.kept.name, copy.exact) for copy in found.identical] == [("ccc", "bb", True)]
    assert [(copy.skill.name, copy.exact) for copy in found.redundant] == [("ccc", True), ("a", False)]


def test_other_files_are_compared_and_only_a_licence_does_not_matter(home):
    files = {
        "a": {"run.py": "1\n", "notes/a.md": "x"},
        "changed": {"run.py": "2\n", "notes/b.md": "x"},
        "licensed": {"run.py": "1\r\n", "LICENSE.txt": "MIT", ".DS_Store": ""},
    }
    for name, others in files.items():
        home.skill(name)
        home.write({f"{PERSONAL}/{name}/{path}": text for path, text in others.items()})
    cluster = only_cluster(home)
    assert [tuple(cluster.other_files(skill)) for skill in cluster.skills[1:]] == [
        (["notes/b.md"], ["run.py"], ["notes/a.md"], ""),
        (["LICENSE.txt"], [], ["notes/a.md"], ""),
    ]
    assert names(copy for copy in find_duplicates(home.view()).identical if copy.exact) == ["licensed"]
    assert "Different: run.py" in home.run("duplicates").stdout


def test_a_folder_past_the_limit_is_not_taken_for_the_same(home):
    home.skill("a")
    home.skill("huge")
    home.write({f"{PERSONAL}/huge/{number}": "" for number in range(differences.FILES_LIMIT)})
    assert [copy.exact for copy in find_duplicates(home.view()).identical] == [False]
    assert "more than 2,000 files" in home.run("duplicates").stdout


def test_naming_a_skill_prints_how_its_copies_differ(home):
    home.skill("old", body=prose(1) + "Use tabs.")
    home.skill("newer", body=prose(1) + "Use spaces.")
    lines = [line.strip() for line in home.run("duplicates", "newer").stdout.splitlines()]
    assert lines[lines.index("-Use spaces.") + 1] == "+Use tabs."


def test_text_in_a_diff_stays_text(home, client):
    home.skill("a", body=prose(1))
    home.skill("bb", body=prose(1) + '<b hx-post="/switch">')
    page = client.get(f"/duplicates/{only_cluster(home).id}").text
    assert "&lt;b hx-post=" in page


def test_a_long_cluster_warns_of_other_files_that_are_not_on_the_page(home, client):
    for length in range(1, 12):
        last = home.skill("s" * length)
    home.write({last.with_name("run.py"): "print()"})
    assert "Keep this one</button>" not in client.get("/duplicates").text
    for name in ("a", "b"):
        home.write({home.skill(name).with_name("run.py"): "print()"})
    cluster = only_cluster(home)
    client.app.state.shelf.reconcile()
    page = client.get(f"/duplicates/{cluster.id}", params={"keep": cluster.skills[-1].id, "page": 2}).text
    assert "Other files differ in 3 copies that would go" in page


def test_a_skill_page_names_the_copies(home, client):
    home.skill("socks")
    home.skill("stockings")
    page = client.get(f"/skills/{only_cluster(home).keep.id}").text
    assert "This is the copy to keep." in page
    assert "stockings" in page


@pytest.mark.parametrize("path", ["/duplicates?show=nonsense&page=99", "/duplicates?q=absent"])
def test_an_odd_address_still_gives_the_page(home, client, path):
    home.skill("socks")
    home.skill("stockings")
    assert "1 group" in client.get(path).text
