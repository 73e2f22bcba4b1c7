"""How a change in the history reads, on pages and on the command line alike."""

import time

from skillshelf.plans.history import History
from skillshelf.skills.change import Change


def moment(change: Change) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(change.time))


def status(history: History, change: Change) -> str:
    if later := history.undone_by.get(change.number):
        return f"undone {'in part ' * history.can_undo(change)}by change {later}"
    return "rolled back" if change.failure else ""
