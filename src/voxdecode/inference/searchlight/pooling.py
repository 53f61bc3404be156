"""Keep of the subjects' null maps only what the tests need.

Clusters need whole maps, so the null of each map that decides a verdict is kept: the group's mean,
or without a group each subject's. A group's members get the voxelwise test, for which the largest
z of each permutation is enough. So the disk does not grow with the number of subjects.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.space import Space, prefixed, shared_columns
from voxdecode.inference.null import NullScores
from voxdecode.inference.prevalence import lowest_tail
from voxdecode.inference.searchlight.evidence import Evidence, enhancer, evidence
from voxdecode.inference.within.design import GROUP
from voxdecode.inputs.spaces import NATIVE_SPACES

LOWEST = "lowest"  # the map of the subjects' lowest score
MOST_HELD, MOST_AT_ONCE = 150_000, 4000  # spheres in memory: of all subjects, and of one
# From a subject's number and some of their centres to (centre, null, 1 + permutation) scores.
Source = Callable[[int, Ints], Any]
# Named "null.MAP", "MAP.FIELD" of `Evidence`, "tail" or "tested". A subject's map is their number.
Pooled = dict[str, Any]


@dataclass(frozen=True)
class Centres:
    """Where the spheres are, in ascending places."""

    subjects: list[Space]
    group: Space | None  # the centres that all have, if they can be in one space

    @classmethod
    def of(cls, subjects: list[Space], stated_space: str | None) -> Self:
        is_native = (
            stated_space.lower() in NATIVE_SPACES if stated_space else subjects[0].looks_native
        )
        shared = None if is_native or len(subjects) < 2 else shared_columns(subjects)
        return cls(subjects, None if shared is None else subjects[0].take(shared[0]))

    def space(self, name: str) -> Space:
        if name in (GROUP, LOWEST):
            assert self.group is not None
            return self.group
        return self.subjects[int(name)]


def pool(centres: Centres, source: Source, chunk: int = 0, chunks: int = 1) -> Pooled:
    """Score one chunk of places in every subject."""
    places = reduce(np.union1d, (space.places for space in centres.subjects))
    places = np.array_split(places, chunks)[chunk]
    step = min(MOST_AT_ONCE, MOST_HELD // len(centres.subjects) + 1)
    return joined(
        [_pooled(centres, source, places[i : i + step]) for i in range(0, len(places), step)]
    )


def joined(parts: Sequence[Mapping[str, Any]], names: Sequence[str] | None = None) -> Pooled:
    """Put stretches of centres end to end."""
    arrays = {}
    for name in {name for part in parts for name in part} if names is None else names:
        own = [part[name] for part in parts if name in part]
        arrays[name] = np.max(own, axis=0) if ".largest" in name else np.concatenate(own)
    return arrays


def weighed(centres: Centres, chunks: Sequence[Mapping[str, Any]], correction: str) -> Pooled:
    """Join the chunks, and replace each null by its evidence, one map in memory at a time."""
    names = {name for chunk in chunks for name in chunk}
    arrays = joined(chunks, [name for name in names if not name.startswith("null.")])
    for name in (name for name in names if name.startswith("null.")):
        whose, scores = name.removeprefix("null."), joined(chunks, [name])[name]
        enhance = enhancer(centres.space(whose), correction) if scores.shape[2] > 1 else None
        arrays |= _named(whose, evidence(scores, enhance))
    return arrays


def evidence_of(name: str, arrays: Mapping[str, Any]) -> Evidence:
    return Evidence(**prefixed(arrays, f"{name}."))


def _pooled(centres: Centres, source: Source, places: Ints) -> Pooled:
    arrays, members = {}, []
    for number, space in enumerate(centres.subjects):
        rows = np.flatnonzero((space.places >= places[0]) & (space.places <= places[-1]))
        if not len(rows):
            continue
        scores = source(number, rows)
        if centres.group is None:
            arrays[f"null.{number}"] = scores
        else:
            arrays |= _named(str(number), evidence(scores))
            members.append(scores[np.isin(space.places[rows], centres.group.places)])
    if members and len(members[0]):
        total = reduce(np.add, members[1:], members[0].astype(float))
        mean = total / len(members)
        is_whole = members[0].dtype.kind == "i"
        arrays[f"null.{GROUP}"] = (np.rint(mean) if is_whole else mean).astype(members[0].dtype)
        arrays |= _lowest(members) if mean.shape[2] > 1 else {}
    return arrays


def _lowest(members: list[Floats]) -> Pooled:
    """What prevalence needs, from few enough centres at a time to stay in the cache."""
    parts, step = [], 1 + 200 // len(members)
    for start in range(0, len(members[0]), step):
        scores = np.stack([own[start : start + step] for own in members], dtype=np.float32)
        axes = {"subject": range(len(scores)), "centre": range(scores.shape[1])}
        each = NullScores(axes, scores[:, :, 0, 0], np.moveaxis(scores[..., 1:], 3, 0))
        lowest, tail, tested = lowest_tail(each)
        observed = np.broadcast_to(lowest.observed[:, None], lowest.null.shape[1:])
        rows = np.moveaxis(np.concatenate([observed[None], lowest.null]), 0, 2)
        parts.append({"rows": np.nan_to_num(rows), "tail": tail, "tested": tested.astype(np.int16)})
    arrays = joined(parts)
    lowest_rows = arrays.pop("rows")
    return arrays | _named(LOWEST, evidence(lowest_rows))


def _named(name: str, weighed: Evidence) -> Pooled:
    return {f"{name}.{field}": array for field, array in vars(weighed).items()}
