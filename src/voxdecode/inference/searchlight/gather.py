"""Join the jobs of a searchlight into its maps and tidy files."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, Ints
from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.data.space import Space
from voxdecode.inference.prevalence import Prevalence, bounds
from voxdecode.inference.searchlight.evidence import Evidence, MapTest, corrected
from voxdecode.inference.searchlight.pooling import LOWEST, Centres, evidence_of
from voxdecode.inference.within.design import GROUP, fails_order_audit
from voxdecode.inference.within.maps import passing, write_maps
from voxdecode.inference.within.results import Files, Study
from voxdecode.inputs.atlases import read_atlas

MOST_NAMES = 4  # of the parcels that a cluster covers
Batches = Sequence[Sequence[Mapping[str, Any]]]  # (set, batch) arrays from `weighed`


def gather(
    files: Files, subjects: list[str], stated_space: str | None, given: SearchlightAnalysis
) -> dict[str, pd.DataFrame]:
    """Write the maps, and return the tables by the names of their files."""
    study = Study.load(files["patterns"], subjects, given)
    design, audit = study.design(), study.audit(files["audits"])
    centres = Centres.of(list(map(Space.load, files["centres"])), stated_space)
    paths = np.reshape(files["evidence"], (len(study.categories), -1))
    batches = [[np.load(path) for path in own] for own in paths]
    withheld = fails_order_audit(design, audit, given.alpha)
    keys = {subject: str(number) for number, subject in enumerate(subjects)}
    keys |= {} if centres.group is None else {GROUP: GROUP}
    scores, clusters, nulls = [], [], []
    for subject, key in keys.items():
        family = [[evidence_of(key, arrays) for arrays in own] for own in batches]
        nulls.append(_null_table(subject, family))
        rows = list[Any](design[design["subject"] == subject].itertuples(index=False))
        shares = prevalences(batches, given.alpha) if key == GROUP and given.permutations else []
        places = _Places(centres.space(key), subject, given)
        for index, (row, test) in enumerate(zip(rows, corrected(family), strict=True)):
            share = shares[index] if shares and row.categories not in withheld else None
            score = test.score / (study.measure.steps or 1)
            write_maps(
                places.space,
                row,
                given,
                score,
                test.p_corrected,
                share.lower_bound if share else None,
            )
            passed = passing(row, test.p_corrected, given)
            whole = places.summary(test, score, share, np.arange(len(passed)), passed)
            scores.append(row._asdict() | whole | {"n_significant": passed.sum()})
            clusters += [
                {"subject": subject, "categories": row.categories, "n_voxels": len(members)}
                | places.summary(test, score, share, members, passed)
                | {"regions": places.covered(members)}
                for members in places.space.clusters(passed)
            ]
    columns = ["subject", "categories", "n_voxels", *whole, "regions"]
    return {
        "regions": _regions_table(centres, files["centres"], subjects),
        "scores": pd.DataFrame(scores).drop(columns="n_samples"),
        "clusters": pd.DataFrame(clusters, columns=columns),
        "null": pd.concat(nulls),
        "audit": audit if centres.group is not None else audit[audit["subject"] != GROUP],
    }


def prevalences(batches: Batches, alpha: float) -> list[Prevalence]:
    """Each set's prevalence at each of the group's centres, corrected voxelwise over them all."""
    family = [[evidence_of(LOWEST, arrays) for arrays in own] for own in batches]
    counts, each = np.array([len(batch.largest) for batch in family[0]]), []
    for own, lowest in zip(batches, corrected(family), strict=True):
        # A tail is (1 + reached) / (1 + permutations), so batches add up through their counts.
        reached = sum(a["tail"] * (1 + n) - 1 for a, n in zip(own, counts, strict=True))
        tail = (1 + reached) / (1 + counts.sum())
        each.append(bounds(tail, own[0]["tested"], lowest.p_corrected, alpha))
    return each


class _Places:
    """Says where some centres are."""

    def __init__(self, space: Space, subject: str, given: SearchlightAnalysis) -> None:
        self.space, self.positions, self.measure = space, space.positions(), given.measure
        self.parcels, self.names = np.full(len(space), -1), [""]
        if given.atlas and not (subject == GROUP and "{subject}" in given.atlas):
            atlas = _atlas(given.atlas.replace("{subject}", subject), given.atlas_names)
            self.parcels, self.names = atlas.parcel_at(space), [*atlas.names, ""]

    def summary(
        self, test: MapTest, score: Floats, share: Prevalence | None, among: Ints, passed: Any
    ) -> dict[str, Any]:
        """The peak, and the best that prevalence shows at any significant one of these centres."""
        best, shown = test.peak(among), among[passed[among]]
        values = score[best], test.z[best], test.p_corrected[best], *self.positions[best]
        values += (test.statistic[best],)
        if share is None:
            values += (np.nan, np.nan)
        else:
            values += (np.fmax.reduce(share.lower_bound[shown], initial=0),)
            values += (np.fmin.reduce(share.p_majority[shown], initial=1),)
        names = f"{self.measure} z_score p_corrected x y z statistic prevalence p_majority".split()
        numbers = (value if np.isfinite(value) else np.nan for value in values)
        return dict(zip(names, numbers, strict=True)) | {"region": self.names[self.parcels[best]]}

    def covered(self, members: Ints) -> str:
        """The parcels that hold most of these centres, with their shares."""
        parcels = self.parcels[members]
        counts = np.bincount(parcels[parcels >= 0])
        largest = [i for i in np.argsort(-counts, kind="stable")[:MOST_NAMES] if counts[i]]
        return ", ".join(f"{self.names[i]} ({counts[i] / len(members):.0%})" for i in largest)


_atlas = lru_cache(1)(read_atlas)


def _null_table(subject: str, family: list[list[Evidence]]) -> pd.DataFrame:
    largest = {
        column: np.max([np.concatenate([getattr(b, field) for b in own]) for own in family], axis=0)
        for column, field in (("largest_z", "largest_z"), ("largest_statistic", "largest"))
    }
    permutations = range(len(largest["largest_z"]))
    return pd.DataFrame({"subject": subject, "permutation": permutations, **largest})


def _regions_table(centres: Centres, paths: list[str], subjects: list[str]) -> pd.DataFrame:
    sizes = {subject: np.load(path)["sizes"] for subject, path in zip(subjects, paths, strict=True)}
    spaces = dict(zip(subjects, centres.subjects, strict=True))
    is_mni = {subject: space.is_mni for subject, space in spaces.items()}
    if centres.group is not None:
        shared = [sizes[name][own.columns_at(centres.group.places)] for name, own in spaces.items()]
        sizes[GROUP], spaces[GROUP] = np.concatenate(shared), centres.group
        is_mni[GROUP] = all(is_mni.values())
    return pd.DataFrame(
        {
            "subject": subject,
            "n_centres": len(space),
            "smallest_sphere": sizes[subject].min(),
            "largest_sphere": sizes[subject].max(),
            "is_mni": is_mni[subject],
        }
        for subject, space in spaces.items()
    )
