"""Slips in hand-made tables that would otherwise change the result without a word."""

import nibabel
import numpy as np
import pytest
from support.maps import AFFINE, Lab

from voxdecode.inputs.maps.labels import make_design, read_labels
from voxdecode.inputs.maps.samples import read_chosen_samples


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def design(lab, subjects=None):
    files = lab.analysis()
    samples = read_chosen_samples(files["samples"], subjects)
    return make_design(samples, read_labels(files["labels"]), [])


def test_a_subject_is_one_person_with_or_without_the_prefix(lab):
    lab.samples[1]["subject"] = "sub-01"
    for row in lab.samples[4:8]:
        row["subject"] = "1"
    assert list(design(lab).subjects) == ["01"] * 4 + ["1"] * 4 + ["03"] * 4
    assert set(design(lab, ["sub-01", "03"]).subjects) == {"01", "03"}


def test_a_subject_column_by_another_name_is_not_overlooked(lab):
    for row in lab.samples:
        row["Participant name"] = row.pop("subject")
    assert "'Participant name' is not known. Did you mean 'subject'?" in lab.refusal()


def test_an_empty_contrast_is_named(lab):
    lab.samples[2]["contrast"] = ""
    assert "line 4: 'contrast' is empty" in lab.refusal()


def test_no_label_may_be_written_in_capitals(lab):
    lab.labels[3]["labels"] = "N/A"
    assert list(design(lab).labels) == ["vision", "action", "audition", "inhibition"]


@pytest.mark.parametrize("join", ["|".join, str])
def test_labels_joined_in_another_way_are_not_taken_for_one(lab, join):
    for row in lab.labels:
        row["labels"] = join(row["labels"].split(";"))
    assert "may be one label or several" in lab.refusal()


def test_a_map_saved_without_its_affine(lab):
    image = nibabel.Nifti1Image(lab.volumes[0], None)
    image.header.set_zooms(np.diag(AFFINE)[:3])
    image.to_filename(lab.path(0))
    assert "go_01.nii has no orientation" in lab.refusal()
