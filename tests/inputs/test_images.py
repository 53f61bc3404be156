"""Formats of images, and volumes of 4D files."""

import gzip
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from support.bids import save_table, write_betas
from support.extraction import Extraction, assert_same, refusal
from support.maps import AFFINE, Lab, save

from voxdecode.inputs.images import open_image, pick_volume, read_volumes
from voxdecode.inputs.maps.files import open_maps
from voxdecode.inputs.maps.samples import read_chosen_samples
from voxdecode.patterns.maps import masked_rows


def save_brik(path, values):
    """As AFNI stores a bucket: a factor for each sub-brick, and axes that run left and back."""
    factors = 2.0 ** np.arange(values.shape[3])
    attributes = {
        ("integer", "DATASET_RANK"): [3, values.shape[3]],
        ("integer", "DATASET_DIMENSIONS"): values.shape[:3],
        ("integer", "BRICK_TYPES"): [3] * values.shape[3],
        ("float", "BRICK_FLOAT_FACS"): factors,
        ("float", "DELTA"): [8, 8, 8],
        ("float", "IJK_TO_DICOM_REAL"): (AFFINE[:3] * [[-1], [-1], [1]]).ravel(),
        ("string", "BYTEORDER_STRING"): ["'LSB_FIRST~"],
    }
    path.with_suffix(".HEAD").write_text(
        "".join(
            f"\ntype = {kind}-attribute\nname = {name}\ncount = {len(cells)}\n"
            f"{' '.join(map(str, cells))}\n"
            for (kind, name), cells in attributes.items()
        )
    )
    stored = (values / factors).astype("<f4").tobytes("F")
    path.with_suffix(".BRIK.gz").write_bytes(gzip.compress(stored))


WRITERS = {
    "all.nii": save,
    "all.nii.gz": save,
    "bucket.nii.gz": lambda path, values: save(path, values[:, :, :, None]),
    "all.mgz": lambda path, values: save(path, values, kind=nib.MGHImage),
    "all.hdr": lambda path, values: save(path, values, kind=nib.Nifti1Pair),
    "stats+tlrc.HEAD": save_brik,
}


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def stack(lab, name="all.nii.gz"):
    WRITERS[name](lab.folder / name, np.moveaxis(lab.volumes, 0, -1))
    for row in lab.samples:
        row["path"] = name


def masked(lab, subjects=None):
    given, problems = lab.analysis(), []
    maps = open_maps(read_chosen_samples(given["samples"], subjects), given["mask"], problems)
    assert not problems
    return np.array(list(masked_rows(maps)))


@pytest.mark.parametrize("name", WRITERS)
def test_rows_take_a_files_volumes_in_order(lab, name):
    stack(lab, name)
    np.testing.assert_array_equal(masked(lab), lab.volumes[:, lab.inside])
    np.testing.assert_array_equal(masked(lab, ["02", "03"]), lab.volumes[4:, lab.inside])


@pytest.mark.parametrize("header", ["volume", "Volume"])
def test_the_column_picks_volumes_beside_3d_files(lab, header):
    own = dict(lab.samples[0])
    stack(lab)
    order = [0, 11, 3, 2, 9, 5, 6, 1]
    lab.samples = [lab.samples[volume] | {header: volume} for volume in order]
    lab.samples[0] = own | {header: "n/a"}
    np.testing.assert_array_equal(masked(lab), lab.volumes[order][:, lab.inside])


def test_a_column_of_that_name_means_nothing_to_3d_files(lab):
    lab.samples = [row | {"volume": "loud"} for row in lab.samples]
    np.testing.assert_array_equal(masked(lab), lab.volumes[:, lab.inside])


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("volume", range(1, 13), "line 13: 'volume' is 12, but .* count from 0 to 11"),
        ("volume", [0, "", *range(2, 12)], "line 3: 'volume' is empty"),
        ("volume", [0.5, *range(1, 12)], "line 2: 'volume' is 0.5"),
        ("volume", [1, *range(1, 12)], "line 3: volume 1 of the image .* is listed twice"),
        ("vol_index", range(11, -1, -1), "call it 'volume'"),
        ("note", range(11), "holds 12 volumes, and is listed 11 times"),
    ],
)
def test_doubtful_volumes_are_refused(lab, header, cells, message):
    stack(lab)
    lab.samples = [row | {header: cell} for row, cell in zip(lab.samples, cells, strict=False)]
    assert pd.Series([lab.refusal()]).str.contains(message).all(), lab.refusal()


@pytest.mark.parametrize("name", ["minc1_4d.mnc", "example4d+orig.BRIK.gz", "test.mgz"])
def test_nibabels_own_examples(name):
    path = Path(nib.__file__).parent / "tests/data" / name
    values, image = nib.load(path).get_fdata(dtype=np.float32), open_image(path)
    (found,) = read_volumes([pick_volume(image, 1)])
    np.testing.assert_array_equal(found, values[1] if "minc" in name else values[..., 1])


@pytest.fixture
def betas(tmp_path):
    return pd.read_csv(write_betas(tmp_path), sep="\t", dtype=str)


@pytest.mark.parametrize("numbered", [True, False])
def test_betas_in_one_file_equal_betas_in_many(tmp_path, betas, numbered):
    expected = Extraction(betas=tmp_path / "betas.tsv", exclude_runs=["run-1"]).patterns
    nib.concat_images([tmp_path / path for path in betas["path"]]).to_filename(
        tmp_path / "b.nii.gz"
    )
    table = betas.assign(path="b.nii.gz")
    if numbered:
        table = table.assign(volume=range(len(table))).sample(frac=1, random_state=0)
    found = Extraction(betas=save_table(tmp_path / "4d.tsv", table), exclude_runs=["run-1"])
    assert_same(found.patterns, expected)


@pytest.mark.parametrize("column", ["study", "Dataset", "site", "group"])
def test_one_label_in_two_studies_is_not_taken_for_one_person(tmp_path, betas, column):
    table = betas.assign(**{column: np.repeat(["pilot", "main"], len(betas) // 2)})
    message = refusal(betas=save_table(tmp_path / "betas.tsv", table))
    assert f"is in the {column} 'pilot' and in 'main'. If these are two people" in message


def test_groups_of_stimuli_are_no_people(tmp_path, betas):
    table = betas.assign(group=betas["condition"] == "face", study="main")
    assert len(Extraction(betas=save_table(tmp_path / "betas.tsv", table)).patterns.values) == 12
