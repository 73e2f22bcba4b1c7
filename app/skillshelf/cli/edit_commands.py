"""The commands that edit a skill."""

import json
from collections.abc import Mapping, Sequence
from typing import BinaryIO

import click

from skillshelf.actions.edits import describe, describe_all, link, repair, skills_of_pack
from skillshelf.actions.looking import find_skill
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.plans import command_consent, conclude, dry_run_option
from skillshelf.cli.progress import progress_line
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey

_SHAPE = 'It must be a JSON object of skills and their descriptions, such as {"pdf": "Use when…"}.'


@click.command("describe")
@click.argument("skill", required=False)
@click.argument("text", required=False)
@click.option(
    "--from", "file", type=click.File("rb"), metavar="FILE", help="A JSON object of skill to text; - is standard input."
)
@dry_run_option
@with_session
def describe_command(session: Call, skill: str | None, text: str | None, file: BinaryIO | None, dry_run: bool) -> None:
    """Set a skill's description, or many as one change.

    Every other byte of a skill's file stays as it is. Put -- before a TEXT that starts with a dash.
    """
    consent = command_consent(session, dry_run)
    if file and skill is None:
        texts = _texts_by_key(session, _read_texts(file))
        conclude(session, describe_all(session, texts, consent))
    elif not file and skill is not None and text is not None:
        conclude(session, describe(session, find_skill(session, skill).key, text, consent=consent))
    else:
        raise click.UsageError("Give either a SKILL and its TEXT, or --from FILE.")


def _read_texts(file: BinaryIO) -> Sequence[tuple[str, str]]:
    """Returns each name in the file with its text. A name that is there twice is returned twice."""
    with progress_line.set_aside():  # the user may be typing it
        content = file.read()
    try:
        pairs = json.loads(content, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"The file for --from is not valid JSON: {error}.") from error
    if not isinstance(pairs, tuple) or not pairs:
        raise RefusalError(f"The file for --from names no skill. {_SHAPE}")
    for name, text in pairs:
        if not isinstance(text, str):
            raise RefusalError(f"In the file for --from, the value of “{name}” is not text. {_SHAPE}")
    return pairs


def _texts_by_key(session: Call, named_texts: Sequence[tuple[str, str]]) -> Mapping[SkillKey, str]:
    """Returns each text by its skill's key. Refuses with every name that is unknown, ambiguous or given two texts."""
    texts: dict[SkillKey, str] = {}
    problems = []
    for name, text in named_texts:
        try:
            skill = find_skill(session, name)
        except RefusalError as refusal:
            problems.append(str(refusal))
            continue
        earlier_text = texts.setdefault(skill.key, text)
        if earlier_text != text:
            problems.append(f"The file gives {skill.name} two different descriptions.")
    if problems:
        raise RefusalError("\n".join([*problems, "Nothing was changed."]))
    return texts


@click.command("repair")
@click.argument("skills", nargs=-1, required=True, metavar="SKILL...")
@dry_run_option
@with_session
def repair_command(session: Call, skills: Sequence[str], dry_run: bool) -> None:
    """Mend what an agent misreads or rejects, as one change."""
    keys = [find_skill(session, name).key for name in skills]
    conclude(session, repair(session, keys, command_consent(session, dry_run)))


@click.command("link")
@click.argument("skills", nargs=-1, metavar="[SKILL]...")
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="A whole pack in `list --by-pack`.")
@dry_run_option
@with_session
def link_command(session: Call, skills: Sequence[str], packs: Sequence[str], dry_run: bool) -> None:
    """Make skills reach the chosen agent, by a link."""
    if not skills and not packs:
        raise click.UsageError("Name a skill or a --pack.")
    chosen = [find_skill(session, name) for name in skills]
    for pack in packs:
        chosen += skills_of_pack(session.view, pack)
    keys = [skill.key for skill in chosen]
    conclude(session, link(session, keys, command_consent(session, dry_run)))
