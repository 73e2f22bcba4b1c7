from collections.abc import Sequence

import click

from skillshelf.analysis.matching import CAVEAT, Match, try_request
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table


@click.command("try")
@click.argument("request", nargs=-1, required=True)
@with_session
def command(session: Call, request: tuple[str, ...]) -> None:
    """Show which skills share words with a request.

    It ranks them twice: on what the model sees, and on their full text.
    """
    session.warn_of_problems()
    ranking = try_request(session.view, " ".join(request))
    if session.as_json:
        lists = {"seen": list(map(_as_json, ranking.seen)), "full": list(map(_as_json, ranking.full))}
        say_json({"agent": session.view.agent.id, "method": "word matching", "verdict": ranking.verdict, **lists})
        return
    say(ranking.verdict)
    _say_list("On what the model sees", ranking.seen)
    _say_list("On the full text", ranking.full)
    say(f"\n{CAVEAT}")


def _say_list(title: str, matches: Sequence[Match]) -> None:
    if matches:
        say(f"\n{title}")
        say_table([rank, match.placement.name, match.state, _words(match)] for rank, match in enumerate(matches, 1))


def _words(match: Match) -> str:
    lost = [f"(lost: {' '.join(match.lost_words)})"] if match.lost_words else []
    return " ".join([*match.seen_words, *lost])


def _as_json(match: Match) -> dict[str, object]:
    placement = match.placement
    figures = {key: value for key, value in match._asdict().items() if key != "placement"}
    return {"name": placement.name, "path": placement.file if placement.path else None, **figures}
