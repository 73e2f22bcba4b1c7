"""Which bodies are nearly the same, found without comparing all pairs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
_likeness: dict[frozenset[int], float] = {}
_last_search: dict[frozenset[int], Sequence[tuple[int, int]]] = {}


class SkillText(NamedTuple):
    file: str
    sketch: Sketch


def likeness(disk: Disk, one: SkillText, other: SkillText) -> float:
    """The exact share of shingles that two bodies have in common; 0 if either is too short to tell."""
    if min(one.sketch.size, other.sketch.size) < SHORTEST:
        return 0.0
    pair = frozenset((one.sketch.body, other.sketch.body))
    if len(pair) == 1:
        return 1.0
    if (known := _likeness.get(pair)) is None:
        try:
            known = overlap(*(set(unpack(disk.read(text.file, SHINGLES).packed)) for text in (one, other)))
        except UnreadableError:
            return 0.0
        if len(_likeness) >= _PAIRS_KEPT:
            _likeness.clear()
        _likeness[pair] = known
    return known


def alike_bodies(disk: Disk, texts: Mapping[int, SkillText]) -> Sequence[tuple[int, int]]:
    """`texts` has one text for each body. Gives enough pairs to connect each set of like bodies."""
    key = frozenset(texts)
    if (pairs := _last_search.get(key)) is None:
        pairs = [
            (one.body, other.body)
            for one, other in candidates([text.sketch for text in texts.values()])
            if likeness(disk, texts[one.body], texts[other.body]) >= ALIKE
        ]
        _last_search.clear()
        _last_search[key] = pairs
    return pairs


def candidates(sketches: Sequence[Sketch]) -> Iterator[tuple[Sketch, Sketch]]:
    """A bounded number of likely partners for each sketch, from an index of who holds which hash.

    A template fills its buckets with hundreds of skills, while a copy also shares rare hashes with its original.
    So only the emptiest buckets are probed, and only for the bodies nearest in size.
    """
    samples = {sketch: unpack(sketch.lowest) for sketch in sketches}
    repeated = _repeated(samples.values())
    buckets: dict[int, list[Sketch]] = defaultdict(list)
    for sketch in sorted(sketches, key=lambda sketch: (sketch.size, sketch.body)):
        shared = repeated.intersection(samples[sketch])
        enough = _SAMPLE_SHARED * len(samples[sketch])
        if len(shared) < enough:
            continue
        probed = sorted((buckets[value] for value in shared if value in buckets), key=len)[:_BUCKETS_PROBED]
        for other in {other for bucket in probed for other in bucket[-_TAKEN_FROM_BUCKET:]}:
            if other.size >= ALIKE * sketch.size and len(shared.intersection(samples[other])) >= enough:
                yield other, sketch
        for value in shared:
            buckets[value].append(sketch)


def _repeated(samples: Iterable[Sequence[int]]) -> set[int]:
    """Most hashes have one holder, and need no bucket."""
    seen: set[int] = set()
    repeated: set[int] = set()
    for sample in samples:
        repeated |= seen.intersection(sample)
        seen.update(sample)
    return repeated
