"""Defines `skillshelf review`."""

from collections.abc import Iterable, Iterator, Sequence

import click

from skillshelf.actions.accepting import Selection, accept, note_listed, select
from skillshelf.actions.looking import contents_of
from skillshelf.actions.review import Review, changes_in, dates, find_key, look, set_date
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.findings.report import inventory_report, skill_report
from skillshelf.analysis.findings.texts import Severity
from skillshelf.analysis.pack_totals import pack_name
from skillshelf.analysis.packs import pack_of
from skillshelf.analysis.review.news import Due, Happened, News, Risk, fingerprint, risk_of
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.wording import sentence_case, some

_INDENT = " " * 9  # to where the name starts


@click.command("review")
@click.argument("skill", required=False)
@click.option("--pack", metavar="NAME", help="Only the skills of this pack.")
@click.option("--accept", "accepting", is_flag=True, help="Take what was listed as seen.")
@click.option("--by", "day", metavar="DATE", help="When SKILL is due for review, as 2027-08-30, or `none`.")
@click.option("--dry-run", is_flag=True, help="With --accept, only list what would be accepted.")
@with_session
def review_command(
    session: Call, skill: str | None, pack: str | None, accepting: bool, day: str | None, dry_run: bool
) -> None:
    """List what is new, changed, removed or due since you looked.

    With SKILL, show its diff, where it came from and what it runs.
    """
    is_about_accepting = accepting or dry_run
    _check_usage(skill, pack, day, is_about_accepting)
    session.warn_of_problems()
    review = look(session)
    news = review.news
    key = None
    date_result = ""
    if skill:
        key = find_key(session, news, skill)
        if day:
            date_result = set_date(session, key, "" if day == "none" else day)
            news = look(session).news
        news = [item for item in news if item.key == key]
    if pack:
        pack = pack_name(session.view.inventory, pack, [item.pack for item in news])
        news = [item for item in news if item.pack == pack]
    review = review._replace(news=news)

    if accepting:
        _accept(session, review, is_one_skill=bool(skill), dry_run=dry_run)
    else:
        _show(session, review, key, pack, date_result)


def _show(session: Call, review: Review, key: SkillKey | None, pack: str | None, date_result: str) -> None:
    """Prints the news, which is already narrowed to the skill or the pack if one was named."""
    note_listed(session, review.news)
    if session.as_json:
        say_json(_as_json(session, review, with_diffs=key is not None))
        return
    _say_news(session, review.news, with_diffs=key is not None)
    if date_result:
        say(date_result)
    elif key is None:
        _conclude(session, review, pack)
    elif key in session.view.inventory.by_key:
        _say_lines(_about(session, session.view.inventory.by_key[key], waits=bool(review.news)))


def _check_usage(skill: str | None, pack: str | None, day: str | None, accepting: bool) -> None:
    if "" in (skill, pack, day):  # as from a shell variable that is not set, which must not accept everything
        raise click.UsageError("A name or date is empty.")
    misplaced_day = day and (not skill or accepting)
    if misplaced_day or (skill and pack):
        raise click.UsageError("--by goes with a SKILL alone, and --pack with none.")


def _accept(session: Call, review: Review, is_one_skill: bool, dry_run: bool) -> None:
    """Prints the news and accepts what may be. Exits with 1 if that is none of it."""
    selection = select(session, review.news, is_one_skill)
    # The diffs are made first, as there are none after the accept.
    result = {}
    if session.as_json:
        result = _as_json(session, review, with_diffs=is_one_skill)
    else:
        _say_news(session, review.news, with_diffs=is_one_skill)

    applies = bool(selection.taken) and not dry_run
    if applies:
        outcome = accept(session, selection.taken, fingerprint(selection.taken))
        if outcome.missed:
            raise RefusalError(f"{outcome.plan.title}: {outcome.verdict}. {outcome.missed[0].reason}")
    held_back = [*selection.unseen, *selection.still_due]
    # After a dry run, the real one must take the same.
    note_listed(session, selection.taken if dry_run else held_back)

    if session.as_json:
        left = [{"name": item.name, "change": item.change} for item in held_back]
        say_json(result | {"accepted": applies, "not_accepted": left})
    else:
        _say_lines(_acceptance(selection, dry_run))
    if selection.unseen and not selection.taken:
        click.get_current_context().exit(1)


def _acceptance(selection: Selection, dry_run: bool) -> Iterator[str]:
    if not selection.taken and not selection.unseen:
        yield "Nothing waits to be accepted."
    elif selection.taken and dry_run:
        yield f"Would accept: {_names(selection.taken)}."
    elif selection.taken:
        yield f"Accepted: {_names(selection.taken)}. `skillshelf undo` takes that back."
    if selection.unseen:
        yield f"Not accepted, as it was not like this when you last listed it: {_names(selection.unseen)}."
        yield "`skillshelf review SKILL` shows one, and --accept then takes it."
    if selection.still_due:
        yield f"{_names(selection.still_due)} stays due. Accept it once more to take its date as checked."


def _names(news: Iterable[News]) -> str:
    return some(item.name for item in news)


def _one_line(text: str) -> str:
    return reveal(text).replace("\n", "\\n")


def _say_lines(lines: Iterable[str]) -> None:
    say("\n".join(map(_one_line, lines)))


def _as_json(session: Call, review: Review, with_diffs: bool) -> dict[str, object]:
    skills: list[object] = []
    plugins: list[object] = []
    for item in review.news:
        risk = risk_of(session.view.inventory, item)
        entry = {
            "name": item.name,
            "path": item.path,
            "change": item.change,
            "pack": item.pack or None,
            "cost": item.cost,
            "files": item.files,
            "due": [due._asdict() for due in item.due],
            "diff": _diff(session, item) if with_diffs else [],
            "old_version": risk.old_version or None,
            "new_version": risk.new_version or None,
            "added_dangers": risk.added,
        }
        if item.is_plugin:
            plugins.append(entry)
        else:
            skills.append(entry)
    return {"skills": skills, "plugins": plugins, "first_look": review.is_first, "accepted": False}


def _say_news(session: Call, news: Sequence[News], with_diffs: bool) -> None:
    for item in news:
        risk = risk_of(session.view.inventory, item)
        details = [*map(_date, item.due), *risk.warnings]
        _say_lines([_headline(session, item, risk), *(_INDENT + detail for detail in details)])
        if with_diffs and item.files:
            say("\n".join(_diff(session, item)))


def _headline(session: Call, item: News, risk: Risk) -> str:
    facts = ["the plugin's own files" if item.is_plugin else item.pack, risk.versions]
    if item.cost:
        facts.append(f"{item.cost:+,} {session.view.window.unit}")
    if item.change is Happened.CHANGED:
        facts.append(some(item.files, 4))
    line = f"{item.change:8} {item.name}"
    if not any(facts):
        return line
    return f"{line}  ({'; '.join(filter(None, facts))})"


def _date(due: Due) -> str:
    if not due.text:
        return f"{due.label}, set by you"
    return f"{due.label}, {due.file} line {due.line}: “{due.text}” {due.note}".strip()


def _diff(session: Call, item: News) -> list[str]:
    lines = []
    for file in changes_in(session, item):
        lines.append(f"=== {_one_line(file.name)} ({file.change})")
        lines += file.diff.lines
        if file.diff.note:
            lines.append(file.diff.note)
    return lines


def _conclude(session: Call, review: Review, pack: str | None) -> None:
    if pack and not review.news:
        say(f"Nothing waits in {pack}.")
    else:
        say(f"{review.verdict} {review.basis}")
    if review.news:
        say("`skillshelf review SKILL` shows one, and --accept takes it as seen.")
    if review.partly_read:
        names = some((subject.name for subject in review.partly_read), 5)
        say(f"Some files of {review.not_compared} are not compared: {names}.")
    report = inventory_report(session.view.inventory)
    if report.groups:
        say(f"`skillshelf check` lists the findings: {report.summary}.")


def _about(session: Call, skill: Skill, waits: bool) -> Iterator[str]:
    """Yields lines on where a skill came from, its dates, what it runs and its errors."""
    inventory = session.view.inventory
    shorten = session.shelf.workspace.shorten
    coming = dates(session, skill.key)
    if waits:
        yield ""
    elif coming is None:
        yield f"{skill.name} is not reviewed."
    else:
        yield f"Nothing waits for {skill.name}."

    pack = pack_of(inventory, skill)
    if pack:
        yield f"From: {pack.name} ({pack.details})"
    else:
        yield "From: no installer has a record of it"
    if coming and not waits:
        yield from (f"Date: {_date(due)}" for due in coming)

    contents = contents_of(session.view, skill)
    for kind, what in contents.all_it_runs:
        yield f"{sentence_case(kind)}: {shorten(what)}"
    for group in skill_report(inventory, skill).groups:
        for finding in group.findings:
            if finding.severity is Severity.ERROR:
                yield f"Error: {group.cause.title}. {shorten(finding.path)}: {finding.detail}"
    for path, why in contents.unread:
        yield f"Not read: {shorten(path)}: {why}"
    yield "That is no all-clear: any skill can also tell the model to run commands, so read its text."
