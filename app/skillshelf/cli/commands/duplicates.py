import click

from skillshelf.analysis.duplicates import find_clusters
from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say, say_json, say_table


@click.command("duplicates")
@with_session
def command(session: Session) -> None:
    """List the skills that are there more than once."""
    clusters = find_clusters(session.view)
    if session.as_json:
        listed = [
            {
                "kind": cluster.kind,
                "skills": [{"name": m.placement.name, "path": m.skill.file, "cost": m.cost} for m in cluster.members],
            }
            for cluster in clusters
        ]
        say_json({"clusters": listed})
        return
    for cluster in clusters:
        say(f"{cluster.members[0].placement.name}: {cluster.kind}")
        say_table(("", m.state, m.cost, session.shelf.workspace.shorten(m.skill.file)) for m in cluster.members)
    if not clusters:
        say("No duplicates.")
