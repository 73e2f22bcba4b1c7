"""Shows what `skillshelf check PATH` adds to the findings: what the pack holds, costs and would displace."""

from collections.abc import Sequence

from skillshelf.analysis.findings.pack import InstallCost, PackCheck
from skillshelf.analysis.review.installing import Impact
from skillshelf.analysis.view import View
from skillshelf.cli.check_lists import LISTED, say_list, say_paragraph
from skillshelf.cli.output import say, say_table
from skillshelf.model.wording import count, some


def pack_json(pack: PackCheck, impact: Impact | None) -> dict[str, object]:
    content: dict[str, object] = {
        "install": [_cost_json(cost) for cost in pack.costs],
        "notes": pack.notes,
        "runs": [run._asdict() for run in pack.runs],
        "skills": [{"name": skill.name, "path": skill.file} for skill in pack.skills],
        "files": [file.name for file in pack.files.files],
    }
    if impact:
        content |= _impact_json(impact)
    return content


def _cost_json(cost: InstallCost) -> dict[str, object]:
    window = cost.catalog.window
    return {
        "agent": cost.agent.id,
        "model": window.model,
        "window": window.tokens,
        "unit": window.exact_unit,
        "budget": window.budget,
        "built_ins": cost.built_ins,
        "cost": cost.asked,
        "estimated_tokens": cost.estimated_tokens,
        "entries": len(cost.catalog.own),
        "described": cost.catalog.described,
    }


def _impact_json(impact: Impact) -> dict[str, object]:
    losses = []
    for loss in impact.losses:
        for entry in loss.entries:
            losses.append({"window": loss.window.tokens, "name": entry.placement.name, "path": entry.placement.file})
    overlaps = [
        {"name": overlap.mine.name, "path": overlap.mine.file, "theirs": overlap.theirs, "relation": overlap.relation}
        for overlap in impact.overlaps
    ]
    return {"loses": losses, "overlaps": overlaps}


def say_pack(view: View, pack: PackCheck, impact: Impact | None, everything: bool) -> None:
    _say_contents(pack, everything)
    _say_costs(pack)
    if impact:
        _say_impact(view, impact, everything)


def _say_contents(pack: PackCheck, everything: bool) -> None:
    runs = [f"{pack.shorten(run.path)}: {run.kind}: {pack.shorten(run.what)}" for run in pack.runs]
    say_list("It can run:", runs, everything)
    skills = [f"{skill.name}: {pack.shorten(skill.file)}" for skill in pack.skills]
    say_list(f"It installs {count(len(skills), 'skill')}:", skills, everything)
    files = [f"{file.name} (script)" if file.is_script else file.name for file in pack.files.files]
    say_list(f"It holds {pack.file_count}:", files, everything)


def _say_costs(pack: PackCheck) -> None:
    say("Installed in an empty home, it would cost:")
    rows: list[Sequence[object]] = [
        ("  Agent", "Window", "Asks for", "Built in", "Budget", "Unit", "≈ Tokens", "Described")
    ]
    for cost in pack.costs:
        window = cost.catalog.window
        row = (
            f"  {cost.agent.title}",
            cost.window_label,
            cost.asked,
            cost.built_ins,
            "none" if window.budget is None else window.budget,
            window.exact_unit,
            cost.estimated_tokens,
            cost.described,
        )
        rows.append(row)
    say_table(rows)
    say_paragraph(pack.notes)


def _say_impact(view: View, impact: Impact, everything: bool) -> None:
    say(f"Installed beside your skills in {view.agent.title}:")
    for loss in impact.losses:
        names = some(loss.names, len(loss.names) if everything else LISTED)
        say(f"  {loss.sentence} {names}".rstrip())
    if not impact.losses:
        say("  What its model sees is not known, so neither is what would be cut.")
    if not impact.overlaps:
        say("  None of its skills has the name or the text of one of yours.")
    say()
    say_list("It overlaps with your skills:", [overlap.sentence for overlap in impact.overlaps], everything)
