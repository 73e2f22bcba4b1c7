from collections.abc import Iterator

import click

from skillshelf.actions.looking import contents_of
from skillshelf.actions.review import Review, accept, changes_in, dates, find_key, look, set_date
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.findings.report import inventory_report, skill_report
from skillshelf.analysis.findings.texts import Severity
from skillshelf.analysis.pack_totals import pack_name
from skillshelf.analysis.packs import pack_of
from skillshelf.analysis.review.news import Due, Happened, News, fingerprint
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.model.inventory import Skill
from skillshelf.model.wording import count, sentence_case, some


@click.command("review")
@click.argument("skill", required=False)
@click.option("--pack", metavar="NAME", help="Only the skills of this pack.")
@click.option("--accept", "accepting", is_flag=True, help="Take what is listed as seen.")
@click.option("--by", "day", metavar="DATE", help="Set your own date for SKILL; `none` takes it away.")
@click.option("--dry-run", is_flag=True, help="With --accept, only list what would be accepted.")
@with_session
def review_command(
    session: Call, skill: str | None, pack: str | None, accepting: bool, day: str | None, dry_run: bool
) -> None:
    """List what is new, changed, removed or due since you looked.

    With SKILL, show its diff, where it came from and what it runs.
    """
    if "" in (skill, pack, day):  # as from a shell variable that is not set, which must not accept everything
        raise click.UsageError("A name or date is empty.")
    if (day and (not skill or accepting or dry_run)) or (skill and pack):
        raise click.UsageError("--by goes with a SKILL alone, and --pack with none.")
    session.warn_of_problems()
    review, inventory = look(session), session.view.inventory
    key = find_key(session, review.news, skill) if skill else None
    told = set_date(session, key, "" if day == "none" else day) if key and day else ""
    name = pack and pack_name(inventory, pack, [item.pack for item in review.news])
    news = [i for i in (look(session) if told else review).news if key in (None, i.key) and name in (None, i.pack)]
    # Before the accept, which lets the earlier texts go.
    diffs = [_diff(session, item) if key else [] for item in news]
    if applied := accepting and not dry_run and bool(news):
        accept(session, [item.key for item in news], fingerprint(news))
    if session.as_json:
        listed = [(item.is_plugin, _as_json(item) | {"diff": diff}) for item, diff in zip(news, diffs, strict=True)]
        skills, plugins = ([entry for is_plugin, entry in listed if is_plugin == wanted] for wanted in (False, True))
        say_json({"skills": skills, "plugins": plugins, "first_look": review.is_first, "accepted": applied})
        return
    for item, diff in zip(news, diffs, strict=True):
        say("\n".join([*map(_one_line, _lines(session, item)), *diff]))
    if told or accepting:
        done = "Would accept" if dry_run else "Accepted"
        say(told or (f"{done}: {some(item.name for item in news)}." if news else "Nothing waits to be accepted."))
    elif found := key and inventory.by_key.get(key):
        say("\n".join(map(_one_line, _about(session, found, bool(news)))))
    elif not key:
        _conclude(session, review._replace(news=news), name)


def _one_line(text: str) -> str:
    return reveal(text).replace("\n", "\\n")


def _as_json(item: News) -> dict[str, object]:
    figures = {"pack": item.pack or None, "cost": item.cost, "files": item.files}
    return {
        "name": item.name,
        "path": item.path,
        "change": item.change,
        **figures,
        "due": [d._asdict() for d in item.due],
    }


def _lines(session: Call, item: News) -> Iterator[str]:
    facts = [
        "what the plugin runs" if item.is_plugin else item.pack,
        f"{item.cost:+,} {session.view.window.unit}" if item.cost else "",
        some(item.files, 4) if item.change is Happened.CHANGED else "",
    ]
    yield f"{item.change:8} {item.name}" + (f"  ({'; '.join(filter(None, facts))})" if any(facts) else "")
    yield from (f"         {_date(due)}" for due in item.due)


def _date(due: Due) -> str:
    return (
        f"{due.label}, {due.file} line {due.line}: “{due.text}” {due.note}".strip()
        if due.text
        else f"{due.label}, set by you"
    )


def _diff(session: Call, item: News) -> list[str]:
    parts = ([f"=== {_one_line(f.name)} ({f.change})", *f.diff.lines, f.diff.note] for f in changes_in(session, item))
    return [line for part in parts for line in part if line]


def _conclude(session: Call, review: Review, pack: str | None) -> None:
    say(f"Nothing waits in {pack}." if pack and not review.news else f"{review.verdict} {review.basis}")
    if review.news:
        say("`skillshelf review SKILL` shows one, and --accept takes it as seen.")
    if partly := review.partly_read:
        say(f"Some files of {count(len(partly), 'skill')} are not compared: {some((s.name for s in partly), 5)}.")
    if (report := inventory_report(session.view.inventory)).groups:
        say(f"`skillshelf check` lists the findings: {report.summary}.")


def _about(session: Call, skill: Skill, waits: bool) -> Iterator[str]:
    inventory, contents = session.view.inventory, contents_of(session.view, skill)
    shorten, pack = session.shelf.workspace.shorten, pack_of(inventory, skill)
    coming = dates(session, skill.key)
    yield (
        "" if waits else f"Nothing waits for {skill.name}." if coming is not None else f"{skill.name} is not reviewed."
    )
    yield f"From: {f'{pack.name} ({pack.details})' if pack else 'no installer has a record of it'}"
    yield from (f"Date: {_date(due)}" for due in (() if waits else coming or ()))
    yield from (f"{sentence_case(kind)}: {shorten(what)}" for kind, what in contents.all_it_runs)
    for group in skill_report(inventory, skill).groups:
        errors = (finding for finding in group.findings if finding.severity is Severity.ERROR)
        yield from (f"Error: {group.cause.title}. {shorten(f.path)}: {f.detail}" for f in errors)
    yield from (f"Not read: {shorten(path)}: {why}" for path, why in contents.unread)
    yield "That is no all-clear: any skill can also tell the model to run commands, so read its text."
