"""The differences between two profiles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.model.choices import Profile, ProfileKey
from skillshelf.model.placement import SourceKind
from skillshelf.model.plan import Target
from skillshelf.plans.profiles.states import general_states, pair_keys


class Difference(NamedTuple):
    """One skill's or plugin's states in two profiles. A state is None on the side that does not have it."""

    key: ProfileKey
    first: Target | None
    second: Target | None


def compare(first: Profile, second: Profile) -> Sequence[Difference]:
    """Returns where two profiles differ. What both sides have comes first.

    A profile that names no project is held against the states that the other has in its own project.
    """
    if not first.project or not second.project:
        first = _as_in_its_project(first)
        second = _as_in_its_project(second)
    pairs = pair_keys(general_states(first), general_states(second))
    left_out = _built_ins_with_namesakes(first, second) - pairs.keys() - set(pairs.values())
    differences = []
    for row in _side_by_side(first, second, pairs):
        if row.first is not row.second and row.key not in left_out:
            differences.append(row)
    return sorted(differences, key=_order)


def _as_in_its_project(profile: Profile) -> Profile:
    """Returns the profile with its project's states in place of the general ones."""
    states = {}
    for key, general in general_states(profile).items():
        states[key] = profile.states.get(key._replace(here=True), general)
    return profile._replace(states=states)


def _side_by_side(first: Profile, second: Profile, pairs: Mapping[ProfileKey, ProfileKey]) -> list[Difference]:
    """Returns both states for every key of either profile, whether they differ or not."""
    paired = set(pairs.values())
    rows = [Difference(key, None, state) for key, state in general_states(second).items() if key not in paired]
    for key, state in general_states(first).items():
        if key not in pairs:
            rows.append(Difference(key, state, None))
            continue
        rows.append(Difference(key, state, second.states[pairs[key]]))
        first_here = key._replace(here=True)
        second_here = pairs[key]._replace(here=True)
        if first_here in first.states or second_here in second.states:
            rows.append(Difference(first_here, first.state(first_here), second.state(second_here)))
    return rows


def _built_ins_with_namesakes(first: Profile, second: Profile) -> set[ProfileKey]:
    """Returns their keys. A new profile leaves these out, but one that is older than the namesake has them."""
    keys = [*first.states, *second.states]
    taken_names = {(key.agent, key.name) for key in keys if key.source != SourceKind.BUILT_IN}
    built_ins = [key for key in keys if key.source == SourceKind.BUILT_IN]
    return {key for key in built_ins if (key.agent, key.name) in taken_names}


def _order(difference: Difference) -> tuple[bool, bool, bool, str, ProfileKey]:
    only_in_second = difference.first is None
    only_in_first = difference.second is None
    key = difference.key
    return only_in_second, only_in_first, not key.is_plugin, key.name.casefold(), key
