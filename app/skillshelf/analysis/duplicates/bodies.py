"""Finds the bodies that are nearly the same, without comparing all pairs.

A body is compared as a set of shingles, which are the hashes of its runs of a few words. See `sketch.py`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from skillshelf.analysis.duplicates.sketch import SHINGLES, Sketch, overlap, unpack
from skillshelf.model.disk import Disk
from skillshelf.model.errors import UnreadableError

ALIKE = 0.9  # different products from one template reach 0.87
SHORTEST = 20  # shingles; "Follow the steps below" is no sign of a copy
_SAMPLE_SHARED = 0.6  # far enough below ALIKE that chance loses no pair
_BUCKETS_PROBED = 8
_TAKEN_FROM_BUCKET = 3
_PAIRS_KEPT = 100_000

# Keyed by content alone, so they outlive a switch, which only moves files.
_likeness_by_pair: dict[frozenset[int], float] = {}
_last_search: dict[frozenset[int], Sequence[tuple[int, int]]] = {}


class SkillText(NamedTuple):
    """Holds a skill's sketch, and the file from which to read more."""

    file: str
    sketch: Sketch


def likeness(disk: Disk, one: SkillText, other: SkillText) -> float:
    """Returns the exact share of shingles that two bodies have in common, or 0 if either is too short to tell."""
    if min(one.sketch.size, other.sketch.size) < SHORTEST:
        return 0.0
    if one.sketch.body == other.sketch.body:
        return 1.0

    pair = frozenset((one.sketch.body, other.sketch.body))
    share = _likeness_by_pair.get(pair)
    if share is not None:
        return share

    try:
        share = overlap(_read_shingles(disk, one.file), _read_shingles(disk, other.file))
    except UnreadableError:
        return 0.0
    if len(_likeness_by_pair) >= _PAIRS_KEPT:
        _likeness_by_pair.clear()
    _likeness_by_pair[pair] = share
    return share


def _read_shingles(disk: Disk, file: str) -> set[int]:
    return set(unpack(disk.read(file, SHINGLES).packed))


def alike_bodies(disk: Disk, texts: Mapping[int, SkillText]) -> Sequence[tuple[int, int]]:
    """Returns enough pairs of like bodies to connect each set of them. `texts` has one text for each body."""
    bodies = frozenset(texts)
    remembered = _last_search.get(bodies)
    if remembered is not None:
        return remembered

    pairs = []
    for one, other in candidates([text.sketch for text in texts.values()]):
        if likeness(disk, texts[one.body], texts[other.body]) >= ALIKE:
            pairs.append((one.body, other.body))
    _last_search.clear()
    _last_search[bodies] = pairs
    return pairs


def candidates(sketches: Sequence[Sketch]) -> Iterator[tuple[Sketch, Sketch]]:
    """Yields the pairs that are worth an exact comparison, a bounded number for each sketch.

    The sketches are taken from the smallest up. Each looks for partners among the earlier ones that hold some of its
    sampled hashes, and then joins the bucket of holders for each of those hashes.
    """
    samples = {sketch: unpack(sketch.lowest) for sketch in sketches}
    repeated = _repeated_hashes(samples.values())
    buckets: dict[int, list[Sketch]] = defaultdict(list)
    for sketch in sorted(sketches, key=lambda sketch: (sketch.size, sketch.body)):
        shared = repeated.intersection(samples[sketch])
        enough = _SAMPLE_SHARED * len(samples[sketch])
        if len(shared) < enough:
            continue

        for other in _likely_partners(shared, buckets):
            is_near_in_size = other.size >= ALIKE * sketch.size
            if is_near_in_size and len(shared.intersection(samples[other])) >= enough:
                yield other, sketch
        for value in shared:
            buckets[value].append(sketch)


def _likely_partners(hashes: Set[int], buckets: Mapping[int, Sequence[Sketch]]) -> set[Sketch]:
    """Returns a few of the sketches that hold these hashes.

    A template fills its buckets with hundreds of skills, while a copy also shares rare hashes with its original.
    So only the emptiest buckets are probed, and only for their latest sketches, which are the nearest in size.
    """
    filled = [buckets[value] for value in hashes if value in buckets]
    filled.sort(key=len)
    partners: set[Sketch] = set()
    for bucket in filled[:_BUCKETS_PROBED]:
        partners.update(bucket[-_TAKEN_FROM_BUCKET:])
    return partners


def _repeated_hashes(samples: Iterable[Sequence[int]]) -> set[int]:
    """Returns the hashes that are in more than one sample. Most have one holder, and need no bucket."""
    seen: set[int] = set()
    repeated: set[int] = set()
    for sample in samples:
        repeated |= seen.intersection(sample)
        seen.update(sample)
    return repeated
