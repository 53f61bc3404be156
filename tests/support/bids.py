"""Write small data sets as labs keep them: raw BIDS, fMRIPrep's outputs, and tables of betas.

In each, the conditions differ within 9 mm of TARGET and nowhere else.
"""

import json

import nibabel
import numpy as np
import pandas as pd
from nibabel.affines import apply_affine, from_matvec
from scipy.stats import gamma

from voxdecode.seeds import generator

SHAPE = (12, 8, 6)
AFFINE = from_matvec(4.0 * np.eye(3), [-56, -68, -24])
TARGET, CONTROL = [-44, -56, -16], [-20, -52, -12]
ROIS = [
    {"name": "target", "center": TARGET, "radius": 9},
    {"name": "control", "role": "control", "center": CONTROL, "radius": 9},
]
CONDITIONS = ("face", "house", "shoe")
MOTION = ["trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"]
MNI = "MNI152NLin2009cAsym"
POINTS = apply_affine(AFFINE, np.moveaxis(np.indices(SHAPE), 0, -1))


def sphere(center, radius=9):
    return np.linalg.norm(POINTS - center, axis=-1) <= radius


def planted(condition):
    """A condition's true pattern, the same in every subject."""
    return sphere(TARGET) * generator(0, "planted", condition).standard_normal(SHAPE)


def save_image(path, values, affine=AFFINE, code="mni", tr=None, unit="sec"):
    image = nibabel.Nifti1Image(np.asarray(values, np.float32), affine)
    image.set_sform(affine, code)
    if tr:
        image.header.set_zooms((*image.header.get_zooms()[:3], tr))
        image.header.set_xyzt_units("mm", unit)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.to_filename(path)
    return str(path)


def save_table(path, frame):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(frame).to_csv(path, sep="\t", index=False, na_rep="n/a")
    return str(path)


def simulate_run(name, design="block", tr=2.0, conditions=CONDITIONS):
    """Return the events and the 4D values: two 12 s blocks, or six 1 s trials, per condition."""
    rng = generator(0, "run", name)
    repeats, duration, step = (2, 12.0, 20.0) if design == "block" else (6, 1.0, 6.0)
    order = rng.permutation(np.repeat(conditions, repeats))
    onsets = 8 + step * np.arange(len(order))
    times = np.arange(0, onsets[-1] + duration + 16, tr)
    values = 100 + rng.standard_normal((*SHAPE, len(times))) + times / 50
    for onset, condition in zip(onsets, order, strict=True):
        response = gamma.cdf(times - onset, 6) - gamma.cdf(times - onset - duration, 6)
        values += planted(condition)[..., None] * response * (2 if design == "block" else 12)
    return pd.DataFrame({"onset": onsets, "duration": duration, "trial_type": order}), values


def _runs(subjects, sessions, task, n_runs):
    for subject in subjects:
        for session in sessions or [None]:
            levels = [f"sub-{subject}", *([f"ses-{session}"] if session else [])]
            for run in range(1, n_runs + 1):
                yield "/".join([*levels, "func", "_".join([*levels, f"task-{task}_run-{run:02}"])])


def write_bids(root, subjects=("01",), n_runs=3, task="objects", sessions=(), tr=2.0, **design):
    """Write runs that are in MNI space already. `design` goes to `simulate_run`."""
    for stem in _runs(subjects, sessions, task, n_runs):
        events, values = simulate_run(stem, tr=tr, **design)
        save_image(root / f"{stem}_bold.nii.gz", values, tr=tr)
        save_table(root / f"{stem}_events.tsv", events)
    (root / f"task-{task}_bold.json").write_text(json.dumps({"RepetitionTime": tr}))
    (root / "dataset_description.json").write_text('{"Name": "Test", "BIDSVersion": "1.9.0"}')
    return str(root)


def write_fmriprep(root, spaces=(MNI,), start_time=0.0, **raw):
    """Write a raw data set in `root`, and return its derivatives/fmriprep.

    The brain masks lack the last slice, and the head jumps by 1 mm at volume 8 of each run.
    """
    write_bids(root, **raw)
    derived = root / "derivatives" / "fmriprep"
    brain = np.ones(SHAPE)
    brain[:, :, -1] = 0
    for bold in sorted(root.glob("sub-*/**/*_bold.nii.gz")):
        stem = str(bold.relative_to(root)).removesuffix("_bold.nii.gz")
        image = nibabel.load(bold)
        tr = float(image.header.get_zooms()[3])
        for space in spaces:
            prefix = f"{stem}_space-{space}"
            save_image(derived / f"{prefix}_desc-preproc_bold.nii.gz", image.get_fdata(), tr=tr)
            save_image(derived / f"{prefix}_desc-brain_mask.nii.gz", brain)
            sidecar = json.dumps({"RepetitionTime": tr, "StartTime": start_time})
            (derived / f"{prefix}_desc-preproc_bold.json").write_text(sidecar)
        save_table(derived / f"{stem}_desc-confounds_timeseries.tsv", _confounds(stem, image))
    return str(derived)


def _confounds(stem, image):
    noise = generator(0, "motion", stem).standard_normal((image.shape[3], 6))
    table = pd.DataFrame(noise * np.repeat([0.005, 0.0001], 3), columns=MOTION)
    table.loc[8:, "trans_x"] += 1
    steps = table.diff()
    displacement = steps.abs() @ np.repeat([1, 50], 3)
    return table.assign(trans_x_derivative1=steps["trans_x"], framewise_displacement=displacement)


def write_betas(root, subjects=("01",), n_runs=4, conditions=CONDITIONS):
    """Write one image per run and condition, NaN in the last slice, and return their table."""
    rows = []
    for subject in subjects:
        for run in range(1, n_runs + 1):
            rng = generator(0, "betas", subject, run)
            offset = 5 * rng.standard_normal(SHAPE)
            for condition in conditions:
                values = offset + 2 * planted(condition) + rng.standard_normal(SHAPE)
                values[:, :, -1] = np.nan
                path = f"sub-{subject}/beta_{len(rows) + 1:04}.nii"
                save_image(root / path, values)
                rows.append({"path": path, "subject": subject, "run": run, "condition": condition})
    return save_table(root / "betas.tsv", rows)
