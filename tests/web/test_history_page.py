import re


def labels(page):
    return re.findall(r'aria-label="((?:Undo|Redo) change \d+)"', page)


def test_the_button_says_redo_after_an_undo_and_undo_after_a_redo(home, client):
    home.skill("socks")
    home.run("disable", "socks")
    for number, verb, of_number in [(1, "Redo", 1), (2, "Undo", 3), (3, "Redo", 3)]:
        toast = client.post(f"/history/{number}/undo").text
        assert re.findall(r">(Undo|Redo)<", toast) == [verb]
        assert labels(client.get("/history").text)[0] == f"{verb} change {of_number}"
