"""What a later subject or run has wrong is found before any job, and the ordinary passes."""

import numpy as np
import pandas as pd
import pytest
from support.bids import (
    AFFINE,
    CONDITIONS,
    ROIS,
    SHAPE,
    save_image,
    save_table,
    sphere,
    write_fmriprep,
)
from support.extraction import Extraction, refusal

from voxdecode.config.settings import Roi, RoiAnalysis
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import NORMALISED_GRID
from voxdecode.inputs.survey.regions import survey_regions


def change_events(path, change):
    save_table(path, change(pd.read_csv(path, sep="\t")))


def test_a_region_that_is_empty_in_a_later_subject(tmp_path):
    write_fmriprep(tmp_path, subjects=("01", "02"), n_runs=2)
    save_image(tmp_path / "01.nii", sphere(ROIS[0]["center"]))
    save_image(tmp_path / "02.nii", np.zeros(SHAPE))
    own = [{"name": "own", "mask": f"{tmp_path}/{{subject}}.nii"}]
    assert "02.nii) is empty" in refusal(bids=tmp_path, rois=own)
    for path in tmp_path.rglob("sub-02*brain_mask.nii.gz"):
        save_image(path, ~sphere(ROIS[0]["center"]))
    assert "is empty in subject 02: it lies outside" in refusal(bids=tmp_path)


def test_regions_are_checked_before_runs_are_normalised(tmp_path):
    from voxdecode.preprocess.template import template

    np.testing.assert_array_equal(NORMALISED_GRID.affine, template("t1", 3).affine)
    atlas = save_image(tmp_path / "atlas.nii", np.ones(SHAPE), AFFINE)
    roi, survey = Roi("a", mask=atlas, labels=[2]), Survey()
    survey_regions(
        RoiAnalysis.given({"rois": [roi], "space": None, "atlas": None}),
        {"01": None, "02": None},
        survey,
    )
    (problem,) = survey.problems
    assert "no voxel has the label 2" in problem


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(onset=table["onset"] + 136), "its onsets reach 244"),
        (lambda table: table.assign(duration=12000), "its durations reach 12000"),
        (lambda table: table.assign(duration=np.nan), "every 'duration' is 0 or n/a"),
    ],
)
def test_one_run_with_impossible_times_is_not_just_dropped(study, file, change, message):
    change_events(file(2, "events.tsv"), change)
    assert f"run-02_events.tsv: {message}" in refusal(bids=study, patterns="volumes")


def test_cross_decoding_needs_a_counterpart_for_each_condition(original):
    uneven = {"name": "a", "conditions": ["face", "house"], "test": {"conditions": [*CONDITIONS]}}
    assert "has 2 conditions but 3 under 'test'" in refusal(bids=original, categories=[uneven])


def test_codes_saved_as_floats_and_a_sidecar_from_windows(study, file, clean):
    for run, kind in ((1, int), (2, float), (3, int)):
        codes = {"face": kind(1), "house": kind(2), "shoe": kind(3)}
        change_events(
            file(run, "events.tsv"), lambda t, c=codes: t.assign(trial_type=t["trial_type"].map(c))
        )
    sidecar = '{"RepetitionTime": 2, "InstitutionName": "Universität"}'
    (study / "task-objects_bold.json").write_bytes(sidecar.encode("cp1252"))
    found = Extraction(bids=study).patterns
    names = {"1": "face", "2": "house", "3": "shoe"}
    assert [names[code] for code in found.samples.conditions] == list(clean.samples.conditions)
    np.testing.assert_array_equal(found.values, clean.values)
