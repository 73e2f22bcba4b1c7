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
from skillshelf.cli.plans import conclude, dry_run_option
from skillshelf.model.inventory import Skill
from skillshelf.model.wording import count


@click.command("duplicates")
@click.argument("skill", required=False)
@click.option("--apply", is_flag=True, help="Switch off the spare copies of SKILL, or else every exact spare copy.")
@dry_run_option
@with_session
def duplicates_command(session: Call, skill: str | None, apply: bool, dry_run: bool) -> None:
    """List the skills that are there more than once.

    With SKILL, show how its copies differ from it, and which could go if it is kept.
    """
    if apply or dry_run:
        key, consent = skill and find_skill(session, skill).key, Consent(dry_run)
        conclude(session, keep_copy(session, key, consent=consent) if key else keep_one_of_each(session, consent))
        return
    view = session.view
    found = find_duplicates(view)
    clusters = found.clusters
    if skill:
        kept = find_skill(session, skill)
        clusters = [cluster.keeping(kept) for cluster in found.of(kept)]
    if session.as_json:
        say_json({"clusters": [_as_json(view, cluster) for cluster in clusters]})
        return
    for cluster in clusters:
        frees = f", frees {cluster.frees:,} {view.window.unit}" if cluster.frees else ""
        say(f"{cluster.name}: {cluster.kind}{frees}")
        for member in cluster.skills:
            _say_member(view, cluster, member, with_diff=bool(skill))
        say()
    say(f"{count(len(clusters), 'cluster')}." if clusters else "No duplicates.")


def _say_member(view: View, cluster: Cluster, skill: Skill, with_diff: bool) -> None:
    row, advice = row_for(view, skill), cluster.advice(skill)
    say(f"  {advice.word:6}  {view.inventory.workspace.shorten(skill.file)}  ({row.state}, {row.cost:,})")
    notes = [advice.reason]
    if skill is not cluster.keep:
        files = cluster.other_files(skill)
        notes += [f"{cluster.relation(skill).capitalize()}.", files.not_compared]
        notes += [f"{label}: {', '.join(paths)}" for label, paths in files.lists]
        if with_diff:
            diff = cluster.diff(skill)
            notes += [*diff.lines, diff.note]
    for note in filter(None, notes):
        say(f"{'':10}{note}")


def _as_json(view: View, cluster: Cluster) -> dict[str, Any]:
    skills = [
        {
            "name": (row := row_for(view, skill)).placement.name,
            "path": skill.file,
            "cost": row.cost,
            "advice": (advice := cluster.advice(skill)).word or None,
            "reason": advice.reason,
            "other_files": cluster.other_files(skill)._asdict(),
        }
        for skill in cluster.skills
    ]
    return {"kind": cluster.kind, "frees": cluster.frees, "skills": skills}
