"""The command that tries a request."""

from collections.abc import Sequence

import click

from skillshelf.actions.matching import Notes, notes_for, try_request
from skillshelf.analysis.search.matching import CAVEAT, Match
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table


@click.command("try")
@click.argument("words", metavar="REQUEST...", nargs=-1, required=True)
@with_session
def try_command(session: Call, words: tuple[str, ...]) -> None:
    """Show which skills match a request, and the router's note.

    It ranks them twice: on what the model sees, and on their full text.
    """
    session.warn_of_problems()
    request = " ".join(words)
    ranking = try_request(session, request)
    notes = notes_for(session, request)
    if session.as_json:
        result = {
            "agent": session.view.agent.id,
            "method": "word matching",
            "verdict": ranking.verdict,
            "seen": [_as_json(match) for match in ranking.seen],
            "full": [_as_json(match) for match in ranking.full],
            "note": notes.matches.text,
            "note_tokens": notes.matches.estimated_tokens,
        }
        say_json(result)
        return
    say(ranking.verdict)
    if session.view.agent.hooks:
        _say_note(notes)
    if not ranking.is_weak:
        _say_list("On what the model sees", ranking.seen)
        _say_list("On the full text", ranking.full)
    say(f"\n{CAVEAT}")


def _say_note(notes: Notes) -> None:
    say(f"\n{notes.sentence}")
    if notes.matches.text:
        say(notes.matches.text)


def _say_list(title: str, matches: Sequence[Match]) -> None:
    if not matches:
        return
    say(f"\n{title}")
    say_table([rank, match.placement.name, match.state, _words(match)] for rank, match in enumerate(matches, 1))


def _words(match: Match) -> str:
    parts = list(match.seen_words)
    if match.lost_words:
        parts.append(f"(lost: {' '.join(match.lost_words)})")
    if match.body_words:
        parts.append(f"(in its body: {' '.join(match.body_words)})")
    return " ".join(parts)


def _as_json(match: Match) -> dict[str, object]:
    figures = match._asdict()
    placement = figures.pop("placement")
    return {"name": placement.name, "path": placement.file if placement.path else None, **figures}
