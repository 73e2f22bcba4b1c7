"""Git's index and other projects are not watched, so a plan that a page has shown can go stale unseen."""

import pytest

from homes import PROJECT
from skillshelf.actions.changing import Consent
from skillshelf.actions.fit import FitRequest, apply_fit, plan_fit
from skillshelf.actions.fixing import apply_clean_up, clean_up
from skillshelf.actions.session import Session
from skillshelf.actions.staging import apply_staged, simulate_staged, stage_switches, staged_changes
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.plans.fit.clean_up import Answers
from switch_homes import git, hook


def key(session, name):
    return resolve(session.view.inventory, name).key


def wanted(session):
    return FitRequest(keep=[key(session, "zinc:wanted")])


def staged_plan(session):
    return simulate_staged(session, staged_changes(session))[0].plan


WAYS = {
    "fit": (lambda s: plan_fit(s, wanted(s)).chosen.plan, lambda s, consent: apply_fit(s, wanted(s), consent)[0]),
    "clean-up": (lambda s: clean_up(s, Answers()).plan(), lambda s, consent: apply_clean_up(s, Answers(), consent)),
    "staged": (staged_plan, apply_staged),
}


@pytest.mark.parametrize("way", WAYS)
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
    stage_switches(session, [key(session, "twin0")], Target.OFF)
    plan_of, apply = WAYS[way]
    plan_of(session)
    session.renew()
    shown = plan_of(session)
    folder = home / shown.moves[0].source
    if news == "git":
        git(home, "add", ".claude/skills")
    else:
        home.write({"work/other/.claude/settings.json": {"json": hook(f"sh {folder.as_posix()}/run.sh")}})
    with pytest.raises(RefusalError, match="no longer the one that was shown"):
        apply(session, Consent(shown=shown.fingerprint))
    assert apply(session, Consent(shown=plan_of(session).fingerprint)).number
    assert folder.is_dir()
