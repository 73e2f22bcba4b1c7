"""Git's index and other projects are not watched, so a plan that a page has shown can go stale unseen."""

import pytest

from drafts import plan_shown, skills
from homes import PROJECT
from skillshelf.actions.changing import Consent
from skillshelf.actions.drafts import choose_way, draft_switches, want
from skillshelf.actions.fit import apply_draft
from skillshelf.actions.session import Session
from skillshelf.model.choices import Choice
from skillshelf.model.draft import Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from switch_homes import git, hook


@pytest.mark.parametrize("way", ["trim", "own switch"])
@pytest.mark.parametrize("news", ["git", "hook"])
def test_a_folder_that_came_to_be_needed_since_the_plan_was_shown_stays(home, way, news):
    home.plugin("zinc", {"wanted": "Use when wanted. " * 20})
    for number in range(8):
        for name in (f"copy{number}", f"twin{number}"):
            home.skill(name, "Use when big. " * 6, root=f"{PROJECT}/.claude/skills", body=f"Body {number} " * 40)
            home.write({f"{PROJECT}/.claude/skills/{name}/run.sh": "true"})
    home.know("work/other")
    git(home, "init", "-q")
    shelf = home.shelf()
    session = Session(shelf, shelf.view(Choice(model="claude-sonnet-4-6")))
    if way == "trim":
        want(session, skills(session, "zinc:wanted"))
        choose_way(session, Way.TRIM)
    else:
        draft_switches(session, skills(session, "twin0"), Target.OFF)
    plan_shown(session)
    session.renew()
    shown = plan_shown(session)
    folder = home / shown.moves[0].source
    if news == "git":
        git(home, "add", ".claude/skills")
    else:
        home.write({"work/other/.claude/settings.json": {"json": hook(f"sh {folder.as_posix()}/run.sh")}})
    with pytest.raises(RefusalError, match="no longer the one that was shown"):
        apply_draft(session, Consent(shown=shown.fingerprint))
    assert apply_draft(session, Consent(shown=plan_shown(session).fingerprint)).number
    assert folder.is_dir()
