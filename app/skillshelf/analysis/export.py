"""The inventory as a file: one row for each skill, with its state in each agent."""

import csv
import io
import json
import re
from datetime import UTC, datetime
from typing import Any, Literal

from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.search.rows import Query, select_rows
from skillshelf.analysis.view import View

Format = Literal["json", "csv"]
_COLUMNS = ("name", "description", "source", "path", "enabled", "uses", "last_used")
# Where lists are separated by semicolons, a spreadsheet starts a cell after each of those too.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*[-=+@＝＋－＠])')
_NUMBER_OR_DATE = re.compile(r"[0-9.][0-9.,:/eE%+-]*")


def export(view: View, form: Format) -> bytes:
    """Each state is at the agent's default window, except in the view's own agent."""
    views = [view.for_agent(agent.id) for agent in view.inventory.present]
    records = _records(view, views)
    if form == "json":
        agents = [{"id": v.agent.id, "title": v.agent.title, "window": v.window.label} for v in views]
        return json.dumps({"agents": agents, "skills": records}, indent=2).encode() + b"\n"
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*_COLUMNS, *(v.agent.id for v in views)])
    for record in records:
        writer.writerow(map(_cell, [*(record[column] for column in _COLUMNS), *record["states"].values()]))
    # Without the byte-order mark, Excel reads the file in the system's old code page.
    return text.getvalue().encode("utf-8-sig", "replace")


def _records(view: View, views: list[View]) -> list[dict[str, Any]]:
    records = []
    for row in select_rows(view, Query(show="all")):
        skill, placement = row.skill, row.placement
        last = row.last_used and datetime.fromtimestamp(row.last_used, UTC).isoformat(timespec="seconds")
        path = skill.file if skill.has_file else None
        usage = (row.uses, last) if view.usage.history.complete else (None, None)  # while logs are still being read
        values = (placement.name, placement.description, placement.source.label, path, skill.enabled, *usage)
        states = {v.agent.id: v.state(skill) if skill.placement(v.agent.id) else None for v in views}
        records.append(dict(zip(_COLUMNS, values, strict=True)) | {"states": states})
    return records


def _cell(value: object) -> object:
    """Text goes on one line, with an apostrophe wherever a spreadsheet would take it for something else."""
    if not isinstance(value, str):
        return value
    text = reveal(" ".join(value.split()))
    return "'" + text if _NUMBER_OR_DATE.fullmatch(text) else _FORMULA.sub("'", text)
