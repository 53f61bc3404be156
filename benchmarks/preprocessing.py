"""Each step of preprocessing beside DIPY's, on a simulated head.

DIPY is the baseline because it installs beside voxdecode; registration.py compares the others.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine

from benchmarks.measure import BOTH_SLICED, SLICED, Row, cpu, new_folder, timed
from tests.support.heads import HAXBY_BOLD, HAXBY_T1, QUICK_T1, Grid, Head, random_motion
from voxdecode.inputs.bold.runs import Run
from voxdecode.preprocess.coregister import coregister
from voxdecode.preprocess.normalise import T1, normalise
from voxdecode.preprocess.realign import realign
from voxdecode.preprocess.resample import Resampler
from voxdecode.preprocess.template import template
from voxdecode.preprocess.volumes import Volume

HEAD = Head(tilt=(12, -5, 6), scale=(0.92, 0.95, 0.9), warp_mm=4, seed=1)
# Two levels of three, and far fewer steps than the default.
LEVELS = {"level_iters": [100, 20], "sigmas": [1, 0], "factors": [2, 1]}


@dataclass(frozen=True)
class Subject:
    """One run is simulated and timed. It stands for all of them."""

    t1: Grid
    bold: Grid
    volumes: int
    runs: int


def steps() -> Iterator[Row]:
    logging.getLogger("dipy").disabled = True
    small = Subject(QUICK_T1, Grid((32, 40, 36), (5, 5, 5)), volumes=30, runs=1)
    for subject in small, Subject(HAXBY_T1, HAXBY_BOLD, volumes=121, runs=12):
        yield from _steps(subject)


def _steps(subject: Subject) -> Iterator[Row]:
    # Without the headers' shifted origins, the true fit of the runs to the T1 is their motion.
    t1_grid, bold_grid = (Grid(grid.shape, grid.voxel_mm) for grid in (subject.t1, subject.bold))
    t1, path = _volume(HEAD.t1(t1_grid)), str(new_folder() / "bold.nii.gz")
    bold = HEAD.bold(bold_grid, random_motion(subject.volumes, seed=1))
    bold.to_filename(path)
    volumes = [_volume(image) for image in nib.four_to_three(bold)]
    total = subject.runs * subject.volumes
    runs = "simulated, {:,} volumes of {} × {} × {}".format(total, *bold_grid.shape)
    anatomy = "simulated T1, {} × {} × {}".format(*t1.shape)
    sliced = SLICED if subject.runs == 1 else BOTH_SLICED

    ([motion], mean), ours = timed(realign, [path])
    theirs = fmean(cpu(_dipy_fit, volumes[t], volumes[0], ["rigid"]) for t in (10, 20))
    yield Row("realign", runs, ours * subject.runs, "DIPY", theirs * total, sliced)

    fixed, inside = template("t1", 2), template("brain", 2).values > 0.5
    stripped = t1.with_values(t1.values * (template("brain", 2).at(HEAD.to_mni(t1.points())) > 0.5))
    found, ours = timed(normalise, t1, T1, "T1")
    warp, theirs = timed(_dipy_warp, stripped, fixed)
    points = fixed.points()[inside]
    landed = found.positions.values[inside], warp.transform_points(points)
    note = _errors(*(HEAD.to_mni(each) - points for each in landed))
    yield Row("normalise", anatomy, ours, "DIPY", theirs, note)

    fit, ours = timed(coregister, mean, t1, found.positions, "T1")
    matrix, theirs = timed(_dipy_fit, t1, mean, ["translation", "rigid"])
    truth = np.linalg.inv(motion[0]) @ random_motion(subject.volumes, seed=1)[0]
    fits = fit.matrix, np.linalg.inv(matrix)
    note = _errors(*(apply_affine(m, landed[0]) - apply_affine(truth, landed[0]) for m in fits))
    yield Row("coregister", anatomy, ours, "DIPY", theirs, note)

    positions = found.positions.with_values(apply_affine(fit.matrix, found.positions.values))
    run, out = Run("run", "task", "", path, "", 2.5), Path(path).with_name("out.nii.gz")
    ours = cpu(lambda: Resampler([run], {"run": motion}, mean, positions).write(run, out))
    theirs = cpu(_dipy_resample, warp, volumes[:10], motion @ fit.matrix, out) * total / 10
    note = f"{sliced}; cubic against trilinear"
    yield Row("resample", runs, ours * subject.runs, "DIPY", theirs, note)


def _volume(image: nib.Nifti1Image) -> Volume:
    return Volume(np.asarray(image.dataobj, np.float32), image.affine)


def _errors(*offsets: np.ndarray) -> str:
    means = (np.linalg.norm(each, axis=1).mean() for each in offsets)
    return "mean error {:.2f} mm against {:.2f} mm".format(*means)


def _dipy_fit(moving: Volume, fixed: Volume, pipeline: list[str]) -> np.ndarray:
    """The matrix from `fixed` to `moving`, by mutual information."""
    from dipy.align import affine_registration

    grids = {"moving_affine": moving.affine, "static_affine": fixed.affine}
    return affine_registration(moving.values, fixed.values, pipeline=pipeline, **grids, **LEVELS)[1]


def _dipy_warp(brain: Volume, fixed: Volume) -> Any:
    """Affine at 4 mm, then SyN at 2 mm with as many steps as ours. Skull stripping is free."""
    from dipy.align.imwarp import SymmetricDiffeomorphicRegistration
    from dipy.align.metrics import CCMetric

    start = _dipy_fit(brain.thinned(4), template("t1", 4), ["center_of_mass", "rigid", "affine"])
    counts = [int(count) for count in T1.steps.split("x")]
    method = SymmetricDiffeomorphicRegistration(CCMetric(3, radius=2), level_iters=counts)
    moving = brain.thinned(2)
    grids = {"static_grid2world": fixed.affine, "moving_grid2world": moving.affine}
    return method.optimize(fixed.values, moving.values, prealign=start, **grids)


def _dipy_resample(warp: Any, volumes: list[Volume], matrices: np.ndarray, out: Path) -> None:
    grid = template("brain", 3)
    onto = {"out_shape": grid.shape, "out_grid2world": grid.affine}
    moved = [
        warp.transform(v.values, image_world2grid=np.linalg.inv(v.affine) @ matrix, **onto)
        for v, matrix in zip(volumes, matrices, strict=False)
    ]
    values = np.stack(moved, axis=-1) * (grid.values > 0.5)[..., None]
    nib.Nifti1Image(values, grid.affine).to_filename(out)
