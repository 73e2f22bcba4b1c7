"""Each action, run through a page on one home and through the command line on its twin, has the same outcome."""

import html
import json
import re

import pytest
from fastapi.testclient import TestClient

from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.choices import Choice
from skillshelf.model.keys import SkillKey, short_id
from skillshelf.web.app import create_app
from switch_homes import every_kind


def ids(home, *names):
    return " ".join(resolve(home.view().inventory, name).id for name in names)


def disabled(home):
    home.run("disable", "folder", "zinc:wash")


def updated(home):
    disabled(home)
    home.update_plugin("zinc", "2.0.0")


def profiled(home):
    disabled(home)
    home.run("profile", "save", "few")
    home.run("undo")


def copied(home):
    for name in ("a", "bb", "ccc"):
        home.skill(name, "The same")


def crowded(home):
    home._extend(".claude/settings.json", "env", {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6000"})


def crowded_and_pinned(home):
    crowded(home)
    home.run("pin", "zinc:wash")


def fit_form(_home, client):
    client.post("/draft/way", data={"way": "trim"})
    return {"shown": re.search(r'"shown": "(\w+)"', client.get("/fit").text)[1]}


def switching(*names, **fields):
    return lambda home, _: {"skill": ids(home, *names), "to": "off"} | fields


PROFILE = f"/profiles/{short_id('few')}"
ZINC = SkillKey("", "zinc@shop", "claude-code").id
# The set-up, the command, the route and its form.
ACTIONS = {
    "off": (None, "disable shared", "/switch", switching("shared")),
    "many, one refused": (None, "disable folder tin:cut --here", "/switch", switching("folder", "tin:cut", here="1")),
    "one agent": (None, "disable shared --agent codex", "/switch", switching("shared", only="codex")),
    "softer": (None, "disable tracked --to name-only", "/switch", switching("tracked", to="name only")),
    "on": (disabled, "enable folder", "/switch", switching("folder", to="on")),
    "already so": (disabled, "disable folder", "/switch", switching("folder")),
    "refused": (None, "disable tin:cut --here", "/switch", switching("tin:cut", here="1")),
    "plugin": (None, "disable --plugin zinc", "/switch", {"plugin": ZINC, "to": "off"}),
    "undo": (updated, "undo 1", "/history/1/undo", {}),
    "reapply": (updated, "reapply", "/history/reapply", {}),
    "keep on": (updated, "reapply --keep-on", "/history/accept", {}),
    "keep a copy": (copied, "duplicates bb --apply", "/duplicates/keep", lambda home, _: {"skill": ids(home, "bb")}),
    "keep one of each": (copied, "duplicates --apply", "/duplicates/keep", {}),
    "fit": (crowded_and_pinned, "fit --keep zinc:wash --apply", "/fit/apply", fit_form),
    "apply a profile": (profiled, "profile apply few", f"{PROFILE}/apply", {}),
    "save a profile": (disabled, "profile save few", "/profiles", {"name": "few"}),
    "delete a profile": (profiled, "profile delete few", f"{PROFILE}/delete", {}),
}


def state(home):
    tree = {path: content for path, (content, _) in home.tree().items() if "/.git/" not in path}
    past, profiles = home.json("history"), home.json("profile", "list")
    changes = [{key: change[key] for key in change.keys() - {"time"}} for change in past["changes"]]
    text = json.dumps([tree, changes, past["came_back"], profiles], default=repr, sort_keys=True)
    text = text.replace("Fit 1 chosen skill", "Fit 1 pinned skill")  # the page's list holds more than pins
    return text.replace(home.path.parent.name, "scratch")  # the one part in which the paths of two homes differ


def sentences(result):
    """Every warning and note of the command, which the page must show too."""
    if not result.stdout:
        return result.stderr.strip().split("\n")
    said = json.loads(result.stdout)
    return [*said.get("notes", ()), *(item["reason"] for key in ("skipped", "missed") for item in said.get(key, ()))]


@pytest.mark.parametrize("action", ACTIONS)
def test_a_page_and_a_command_do_and_say_the_same(new_home, action):
    set_up, command, route, form = ACTIONS[action]
    with new_home() as one, new_home() as twin:
        for home in (one, twin):
            (set_up or id)(every_kind(home))
        before = state(one)
        result = one.run(*command.split(), "--json")
        app, headers = create_app(twin.shelf(), Choice(), "secret"), {"Sec-Fetch-Site": "same-origin"}
        with TestClient(app, base_url="http://127.0.0.1/secret", headers=headers) as client:
            form = form(twin, client) if callable(form) else form
            page = client.post(route, data=form).text
            if shown := re.search(r'name="shown" value="(\w+)"', page):
                page = client.post(route, data=form | {"shown": shown[1]}).text
        assert state(one) == state(twin)
        assert (state(one) == before) == (action in ("already so", "refused"))
        text = html.unescape(page.replace("<wbr>", ""))
        assert [sentence for sentence in sentences(result) if sentence not in text] == []
        assert (result.exit_code == 1) == ('class="toast bad"' in page or "That did not work" in page)
