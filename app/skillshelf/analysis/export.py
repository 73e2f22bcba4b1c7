"""Writes the inventory as a file: one row for each skill, with its state in each agent."""

import csv
import io
import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.search.rows import Query, Row, select_rows
from skillshelf.analysis.view import View

Format = Literal["json", "csv"]
_COLUMNS = ("name", "description", "source", "path", "enabled", "uses", "last_used")
# The place before a character that makes a cell a formula.
# Where lists are separated by semicolons, a spreadsheet starts a cell after each of those too.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[ "]*[-=+@＝＋－＠])')
_NUMBER_OR_DATE = re.compile(r"[0-9.][0-9.,:/eE%+-]*")


def export(view: View, form: Format) -> bytes:
    """Returns the file's bytes. Each state is at the agent's default window, except in the view's own agent."""
    agent_views = [view.for_agent(agent.id) for agent in view.inventory.present]
    records = [_record(row, agent_views) for row in select_rows(view, Query(show="all"))]
    if form == "json":
        return _as_json(records, agent_views)
    return _as_csv(records, agent_views)


def _record(row: Row, agent_views: Sequence[View]) -> dict[str, Any]:
    """Returns a skill's value for each of `_COLUMNS`, and its state in each agent that reaches it."""
    skill = row.skill
    states = {}
    for view in agent_views:
        is_reached = skill.placement(view.agent.id) is not None
        states[view.agent.id] = view.state(skill) if is_reached else None

    usage_is_known = row.view.usage.history.complete  # it is not while logs are still being read
    return {
        "name": row.placement.name,
        "description": row.placement.description,
        "source": row.placement.source.label,
        "path": skill.file if skill.has_file else None,
        "enabled": skill.enabled,
        "uses": row.uses if usage_is_known else None,
        "last_used": _timestamp(row.last_used) if usage_is_known else None,
        "states": states,
    }


def _timestamp(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def _as_json(records: Sequence[dict[str, Any]], agent_views: Sequence[View]) -> bytes:
    agents = [{"id": view.agent.id, "title": view.agent.title, "window": view.window.label} for view in agent_views]
    text = json.dumps({"agents": agents, "skills": records}, indent=2)
    return f"{text}\n".encode()


def _as_csv(records: Sequence[dict[str, Any]], agent_views: Sequence[View]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    agent_ids = [view.agent.id for view in agent_views]
    writer.writerow([*_COLUMNS, *agent_ids])
    for record in records:
        values = [record[column] for column in _COLUMNS]
        values.extend(record["states"].values())
        writer.writerow([_cell(value) for value in values])
    # Without the byte-order mark, Excel reads the file in the system's old code page.
    return text.getvalue().encode("utf-8-sig", "replace")


def _cell(value: object) -> object:
    """Puts text on one line, with an apostrophe wherever a spreadsheet would take it for something else."""
    if not isinstance(value, str):
        return value
    text = reveal(" ".join(value.split()))
    if _NUMBER_OR_DATE.fullmatch(text):
        return f"'{text}"
    return _FORMULA_START.sub("'", text)
