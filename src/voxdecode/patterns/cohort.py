"""Write what the jobs of a classification or regression read."""

from typing import Any

import numpy as np
import pandas as pd

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.errors import refuse
from voxdecode.inputs.maps.roster import Roster, cohort_problems
from voxdecode.patterns.coverage import Coverage
from voxdecode.patterns.feature_matrix import write_coverage, write_features
from voxdecode.tidy import write_tidy


def write_cohort(given: PredictionAnalysis, output: Any) -> None:
    """`output` names the files. samples.tsv says what each sample that is left out lacks."""
    roster = Roster.open(given)
    coverage, space = _write_values(given, roster, output.features)
    write_coverage(coverage, roster.cohort.groups.ids.tolist(), space, output, given.simulated)
    cohort = roster.cohort.take(coverage.rows)
    place = f"{given.samples}: without the samples that have too little data,"
    refuse(f"{place} {problem}" for problem in cohort_problems(cohort))
    cohort.save(output.cohort)

    lacks = np.array(roster.lacks, object)
    lacks[np.array(roster.rows)[~coverage.rows]] = "coverage"
    names = dict.fromkeys(["id", "subject", "site", cohort.target.name, *cohort.covariates])
    table = pd.DataFrame({name: roster.listed[name] for name in names if name in roster.listed})
    write_tidy(table.assign(lacks=lacks).iloc[roster.chosen], output.samples, given.simulated)


def _write_values(given: PredictionAnalysis, roster: Roster, path: str) -> tuple[Coverage, Space]:
    if features := roster.features:
        rows, origin = features.rows(roster.rows), str(given.features)
        return write_features(rows, features.width, path, origin, keep_gaps=True), features.space

    from voxdecode.inputs.maps.files import open_maps  # nibabel is slow to import
    from voxdecode.patterns.maps import masked_rows

    problems: list[str] = []
    keys = given.threshold, given.space, given.mesh
    maps = open_maps(roster.listed.take(roster.rows), given.mask, problems, *keys)
    refuse(problems)
    assert maps
    return write_features(masked_rows(maps), len(maps.space), path, given.samples), maps.space


def place_regions(given: PredictionAnalysis, space: Space) -> tuple[Neighbourhoods, pd.DataFrame]:
    """Return the parcels that have data and then the ROIs, and a row about every one."""
    from voxdecode.inputs.regions import SHARED
    from voxdecode.patterns.regions import place_atlas, place_rois

    parts = [place_atlas(space, SHARED, given.atlas, given.atlas_names)] if given.atlas else []
    if given.rois:
        parts.append(place_rois(space, given.rois, SHARED))
    named = {
        name: columns
        for members, _ in parts
        for name, columns in zip(members.names.tolist(), members, strict=True)
        if len(columns)
    }
    return Neighbourhoods.named(named), pd.concat(facts for _, facts in parts).drop(
        columns="subject"
    )
