"""PYTHONPATH=scripts .venv/bin/python -m benchmark HOME [HOME ...] prints a table with a column for each home."""

import argparse
import sys
import tempfile
from collections import defaultdict
from itertools import chain
from pathlib import Path

from benchmark.commands import install_peers, measure_commands
from benchmark.dashboard import measure_dashboard
from benchmark.projects import measure_projects
from benchmark.router import measure_router
from benchmark.subject import Subject

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("homes", type=Path, nargs="+")
parser.add_argument("--project", default=".", help="relative to each home")
parser.add_argument("--runs", type=int, default=5, help="each figure is their median")
parser.add_argument(
    "--switch", metavar="SKILL", help="also time switching this skill, and a burst of files; both write to the home"
)
parser.add_argument("--peers", type=Path, help="a folder to keep the peers installed in")
parser.add_argument("--router-only", action="store_true", help="time only the hooks")
options = parser.parse_args()

table: dict[str, list[str]] = defaultdict(list)
with tempfile.TemporaryDirectory() as scratch:
    peers = install_peers(options.peers or Path(scratch, "peers"))
    for home in options.homes:
        subject = Subject(home.resolve(), (home / options.project).resolve(), Path(scratch, "data"))
        commands = measure_commands(subject, peers, options.runs)
        dashboard = measure_dashboard(subject, options.runs, options.switch)
        projects = measure_projects(subject, Path(scratch, "projects"), options.runs)
        router = measure_router(subject, peers, Path(scratch, "router").resolve(), options.runs)
        figures = router if options.router_only else chain(commands, dashboard, projects, router)
        for label, figure in figures:
            print(f"{home}: {label}: {figure}", file=sys.stderr)
            table[label].append(figure)

heading = ["", *map(str, options.homes)]
rows = [heading, ["---"] * len(heading)]
rows += [[label, *figures] for label, figures in table.items()]
for row in rows:
    print(f"| {' | '.join(row)} |")
