"""Data shaped like the two papers', for where theirs are not at hand."""

import json
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.baselines.multilabel import embedded
from benchmarks.baselines.regions import OBJECTS, REPETITION_TIME

MODES = 3000
MOTION = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]
RUNS, VOLUMES, BLOCK_VOLUMES, BLOCK_PERIOD = 12, 121, 9, 14


def write_study(
    folder: Path,
    seed: int = 0,
    n: int = 479,
    voxels: int = 174_264,
    labels: int = 22,
    contrasts: int = 26,
) -> Path:
    """Write features.npy, samples.tsv and labels.tsv. The features have the scale of z maps.

    A map is the sum of its labels', its contrast's and its subject's patterns, and of noise. All
    four vary most along the same few modes, as brains do.
    """
    rng = np.random.default_rng(seed)
    design = np.eye(labels, dtype=bool)[np.arange(contrasts) % labels]
    design |= rng.random(design.shape) < 0.4 / np.arange(1, labels + 1) ** 0.6
    contrast = rng.permutation(np.resize(np.arange(contrasts), n))
    subject = rng.permutation(np.resize(np.arange(2 * n // 3), n))
    variances = 1 / np.arange(1, MODES + 1) ** 0.9
    of_label, of_contrast, of_subject, noise = (
        rng.normal(0, size * np.sqrt(variances / variances.sum()), (count, MODES))
        for size, count in ((0.1, labels), (0.15, contrasts), (0.5, n), (1.2, n))
    )
    modes = (design @ of_label + of_contrast)[contrast] + of_subject[subject] + noise
    rows = embedded(modes @ modes.T).astype(np.float32)
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "features.npy", rows @ rng.standard_normal((rows.shape[1], voxels), "f4"))

    names = np.array([f"label{number:02}" for number in range(labels)])
    carried = {"contrast": range(contrasts), "labels": [";".join(names[row]) for row in design]}
    samples = {"id": range(n), "subject": subject, "contrast": contrast}
    for name, columns in ("samples", samples), ("labels", carried):
        table = pd.DataFrame(columns)
        for column in table.columns.drop("labels", errors="ignore"):
            table[column] = column + table[column].astype(str)
        table.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    return folder


def write_subject(bids: Path, masks: dict[str, np.ndarray], seed: int = 0) -> Path:
    """Write Haxby's design as BIDS, with a faint pattern for each object within the masks."""
    rng, affine = np.random.default_rng(seed), np.diag([3.0, 3, 3, 1])
    func, inside = bids / "sub-1/func", np.any(list(masks.values()), axis=0)
    for folder in func, bids / "derivatives/masks":
        folder.mkdir(parents=True)
    for name, mask in masks.items():
        path = bids / f"derivatives/masks/{name}.nii.gz"
        nib.Nifti1Image(mask.astype(np.uint8), affine).to_filename(path)
    (bids / "dataset_description.json").write_text('{"Name": "Simulated", "BIDSVersion": "1.9.0"}')
    timing = {"RepetitionTime": REPETITION_TIME, "TaskName": "objectviewing"}
    (bids / "task-objectviewing_bold.json").write_text(json.dumps(timing))

    patterns = rng.standard_normal((len(OBJECTS), inside.sum()), np.float32) * 3
    patterns /= np.sqrt(inside.sum())
    starts = 6 + BLOCK_PERIOD * np.arange(len(OBJECTS))
    for run in range(1, RUNS + 1):
        order = rng.permutation(len(OBJECTS))
        drive = rng.standard_normal((VOLUMES, inside.sum()), np.float32)
        for start, shown in zip(starts, order, strict=True):
            drive[start : start + BLOCK_VOLUMES] += patterns[shown]
        series = np.zeros((*inside.shape, VOLUMES), np.int16, order="F")
        series[inside] = 1000 + 20 * lfilter([1], [1, -0.3], drive, axis=0).T
        image, stem = nib.Nifti1Image(series, affine), f"sub-1_task-objectviewing_run-{run:02}"
        image.header.set_zooms((3, 3, 3, REPETITION_TIME))
        image.to_filename(func / f"{stem}_bold.nii.gz")
        events = pd.DataFrame({"onset": starts, "duration": BLOCK_VOLUMES}) * REPETITION_TIME
        events["trial_type"] = np.array(OBJECTS)[order]
        events.to_csv(func / f"{stem}_events.tsv", sep="\t", index=False)
        motion = pd.DataFrame(rng.normal(0, 1e-4, (VOLUMES, 6)).cumsum(axis=0), columns=MOTION)
        motion.to_csv(func / f"{stem}_desc-confounds_timeseries.tsv", sep="\t", index=False)
    return bids


def write_slice(bids: Path) -> Path:
    """A subject of one slice, with the masks `left`, `right` and `slice`."""
    whole = np.zeros((30, 24, 1), bool)
    whole[2:28, 2:22] = True
    left = whole & (np.arange(30) < 15)[:, None, None]
    return write_subject(bids, {"left": left, "right": whole & ~left, "slice": whole})
