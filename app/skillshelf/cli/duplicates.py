"""Holds the command that lists duplicates, and switches their spare copies off."""

from typing import Any

import click

from skillshelf.actions.changing import Consent
from skillshelf.actions.looking import find_skill
from skillshelf.actions.switching import keep_copy, keep_one_of_each
from skillshelf.analysis.duplicates import Cluster, find_duplicates
from skillshelf.analysis.search.rows import row_for
from skillshelf.analysis.view import View
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.cli.plans import command_consent, conclude, dry_run_option
from skillshelf.model.inventory import Skill
from skillshelf.model.wording import count

_ADVICE_WIDTH = len("near copy")
_NOTE_INDENT = " " * (_ADVICE_WIDTH + 4)  # under the path
_ADVICE_IN_JSON = {"near copy": "spare", "namesake": "spare"}  # one value stands for every copy that can go


@click.command("duplicates")
@click.argument("skill", required=False)
@click.option("--apply", is_flag=True, help="Switch off every spare copy, or the spare and near copies of SKILL.")
@dry_run_option
@with_session
def duplicates_command(session: Call, skill: str | None, apply: bool, dry_run: bool) -> None:
    """List the skills that are there more than once.

    With SKILL, show how its copies differ from it, and which could go if it is kept.
    """
    if apply or dry_run:
        _switch_spare_copies_off(session, skill, command_consent(session, dry_run))
        return
    view = session.view
    duplicates = find_duplicates(view)
    clusters = duplicates.clusters
    if skill:
        kept = find_skill(session, skill)
        clusters = [cluster.keeping(kept) for cluster in duplicates.of(kept)]

    if session.as_json:
        say_json({"clusters": [_cluster_json(view, cluster) for cluster in clusters]})
        return
    for cluster in clusters:
        _say_cluster(view, cluster, with_diffs=bool(skill))
    say(f"{count(len(clusters), 'cluster')}." if clusters else "No duplicates.")


def _switch_spare_copies_off(session: Call, name: str | None, consent: Consent) -> None:
    """Keeps the named skill in place of its copies, or with no name, one of each set of exact copies."""
    if name:
        kept = find_skill(session, name)
        outcome = keep_copy(session, kept.key, consent=consent)
    else:
        outcome = keep_one_of_each(session, consent)
    conclude(session, outcome)


def _say_cluster(view: View, cluster: Cluster, with_diffs: bool) -> None:
    frees = f", frees {cluster.frees:,} {view.window.unit}" if cluster.frees else ""
    say(f"{cluster.name}: {cluster.kind}{frees}")
    for skill in cluster.skills:
        row = row_for(view, skill)
        advice = cluster.advice(skill)
        path = view.inventory.workspace.shorten(skill.file)
        say(f"  {advice.word:{_ADVICE_WIDTH}}  {path}  ({row.state}, {row.cost:,})")
        notes = [advice.reason]
        if skill is not cluster.keep:
            notes += _differences(cluster, skill, with_diffs)
        for note in filter(None, notes):
            say(_NOTE_INDENT + note)
    say()


def _differences(cluster: Cluster, skill: Skill, with_diff: bool) -> list[str]:
    """Returns lines on how a copy differs from the one to keep. Some may be empty."""
    files = cluster.other_files(skill)
    lines = [f"{cluster.relation(skill).capitalize()}.", files.not_compared]
    for label, paths in files.lists:
        lines.append(f"{label}: {', '.join(paths)}")
    if with_diff:
        diff = cluster.diff(skill)
        lines += [*diff.lines, diff.note]
    return lines


def _cluster_json(view: View, cluster: Cluster) -> dict[str, Any]:
    skills = [_copy_json(view, cluster, skill) for skill in cluster.skills]
    return {"kind": cluster.kind, "frees": cluster.frees, "skills": skills}


def _copy_json(view: View, cluster: Cluster, skill: Skill) -> dict[str, Any]:
    row = row_for(view, skill)
    advice = cluster.advice(skill)
    return {
        "name": row.placement.name,
        "path": skill.file,
        "cost": row.cost,
        "advice": _ADVICE_IN_JSON.get(advice.word, advice.word) or None,
        "exact": skill in cluster.spare,
        "reason": advice.reason,
        "other_files": cluster.other_files(skill)._asdict(),
    }
