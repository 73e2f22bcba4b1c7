"""Sessions, crowded homes and short questions for the tests of Fit."""

from homes import PROJECT
from skillshelf.actions.fit import plan_draft, whole_plan
from skillshelf.actions.session import Session
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.choices import Choice
from skillshelf.store.choices import Pins

DATA = ".local/share/skillshelf"
OTHER = "work/other"
SMALL_MODEL = "claude-sonnet-4-6"


def session_of(home, agent=None, model=None, project=PROJECT):
    shelf = home.shelf(project)
    session = Session(shelf, shelf.view(Choice(agent, model)))
    session.read_logs()
    return session


def skills(session, *names):
    return [resolve(session.view.inventory, name) for name in names]


def pack_ids(session, *names):
    return [pack.id for pack in advice_for(session.view).packs if pack.name in names]


def plan_shown(session):
    return whole_plan(session, plan_draft(session))


def goal_names(session):
    return [skill.name for skill in plan_draft(session).goal.skills]


def pin_names(home):
    """The pins of every project."""
    return sorted(pin.name for pin in Pins(home / DATA).all())


def stored_files(home):
    """The content of what the user has stored, which is all but the index and the locks."""
    return {path.name: path.read_bytes() for path in (home / DATA).rglob("*.json")}


def described(home):
    return [line[2:].partition(": ")[0] for line in home.lines() if ": " in line]


def budget(home, columns, **more):
    return home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(columns)}, **more)


def uses(home, **counts):
    usage = {name: {"usageCount": number, "lastUsedAt": "{DAYS_AGO:0}"} for name, number in counts.items()}
    home.write({".claude.json": {"json": {"skillUsage": usage}}})


def start_hook(command):
    return {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
