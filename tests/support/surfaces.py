"""A tiny cortex with one sulcus in each hemisphere, and its data as GIFTI and CIFTI.

It has as many places as the volumes of `support.bids` have voxels, to hold the same values.
"""

from pathlib import Path
from unittest import mock

import nibabel
import numpy as np
import pandas as pd
from nibabel import cifti2, gifti
from nibabel.affines import from_matvec
from support.bids import save_table, write_fmriprep

from voxdecode.cli import main

ACROSS, ALONG, STEP, GAP = 24, 12, 2.0, 3.0  # vertices and millimetres
HALF = ACROSS * ALONG
STRUCTURES = {"L": "CortexLeft", "R": "CortexRight"}
DEEP_AFFINE = from_matvec(2.0 * np.eye(3), [-4, -20, 0])


def sheet(side="L"):
    """Return points and faces. The first and the last half of the rows are the two banks."""
    row, column = np.divmod(np.arange(HALF), ALONG)
    depth = STEP * np.minimum(row, ACROSS - 1 - row)
    x = (20 + GAP * (row >= ACROSS / 2)) * (-1 if side == "L" else 1)
    corners = np.flatnonzero((row < ACROSS - 1) & (column < ALONG - 1))[:, None, None]
    faces = (corners + np.array([[0, 1, ALONG], [1, ALONG + 1, ALONG]])).reshape(-1, 3)
    return np.column_stack([x, STEP * column, -depth]).astype(np.float32), faces.astype(np.int32)


def _save(path, side, arrays, **parts):
    about = gifti.GiftiMetaData(AnatomicalStructurePrimary=STRUCTURES[side])
    path.parent.mkdir(parents=True, exist_ok=True)
    image = gifti.GiftiImage(darrays=arrays, meta=about, **parts)
    image.to_filename(str(path).replace("{hemi}", side))


def save_mesh(path):
    for side in STRUCTURES:
        arrays = map(gifti.GiftiDataArray, sheet(side), ["pointset", "triangle"])
        _save(path, side, list(arrays))
    return str(path)


def save_gifti(path, values, names=None):
    """Write (map, vertex) values of both hemispheres; with `names`, as labels."""
    for side, half in zip(STRUCTURES, np.hsplit(np.atleast_2d(values), 2), strict=True):
        table = gifti.GiftiLabelTable()
        for key, name in (names or {}).items():
            table.labels.append(gifti.GiftiLabel(key, 0, 0, 0, 1))
            table.labels[-1].label = name
        kind, intent = (np.int32, "label") if names else (np.float32, "none")
        arrays = [gifti.GiftiDataArray(row.astype(kind), intent) for row in half]
        _save(path, side, arrays, labeltable=table)
    return str(path)


def brain_models():
    """The left cortex, two thirds of the right one, and two thalami that touch."""
    model, left = cifti2.BrainModelAxis, np.zeros((4, 4, 6), bool)
    left[:2] = True
    return (
        model.from_surface(np.arange(HALF), HALF, "CortexLeft")
        + model.from_surface(np.arange(HALF // 3, HALF), HALF, "CortexRight")
        + model.from_mask(left, "ThalamusLeft", DEEP_AFFINE)
        + model.from_mask(~left, "ThalamusRight", DEEP_AFFINE)
    )


def parcels(count):
    each = [(f"parcel {n}", brain_models()[n : n + 1]) for n in range(count)]
    return cifti2.ParcelsAxis.from_brain_models(each)


def save_cifti(path, values, names=None, tr=None, columns=None):
    values = np.atleast_2d(values).astype(np.float32)
    if names:
        rows = cifti2.LabelAxis(["atlas"], {k: (name, (0, 0, 0, 1)) for k, name in names.items()})
    elif tr:
        rows = cifti2.SeriesAxis(0, tr, len(values))
    else:
        rows = cifti2.ScalarAxis([f"map {n}" for n in range(len(values))])
    path.parent.mkdir(parents=True, exist_ok=True)
    cifti2.Cifti2Image(values, (rows, columns or brain_models())).to_filename(path)
    return str(path)


def volume_rows(path):
    """Return a NIfTI file's values as (volume, voxel)."""
    return nibabel.load(path).get_fdata().reshape(2 * HALF, -1).T


def command(*arguments):
    with mock.patch("sys.argv", ["voxdecode", *arguments]):
        main()


SAVERS = {"gifti": (save_gifti, ".{hemi}.func.gii"), "cifti": (save_cifti, ".dscalar.nii")}


def on_surface(table, form):
    """Save a table's volumes as "gifti" or "cifti" too, and return a table of those."""
    (save, ending), folder = SAVERS[form], Path(table).parent
    rows = pd.read_csv(table, sep="\t", dtype=str)
    names = rows["path"].str.partition(".")[0] + ending
    for volume, name in zip(rows["path"], names, strict=True):
        save(folder / name, volume_rows(folder / volume))
    return save_table(folder / f"{form}.tsv", rows.assign(path=names))


def write_surface_runs(root, **raw):
    """Add fsLR CIFTI and fsaverage GIFTI runs to fMRIPrep's volumes, which have no brain masks."""
    derived = Path(write_fmriprep(root, **raw))
    for mask in derived.rglob("*brain_mask*"):
        mask.unlink()
    for bold in sorted(derived.rglob("*_bold.nii.gz")):
        stem, values = str(bold).partition("_space-")[0], volume_rows(bold)
        save_cifti(Path(f"{stem}_space-fsLR_den-91k_bold.dtseries.nii"), values, tr=2)
        save_gifti(Path(stem + "_hemi-{hemi}_space-fsaverage3_bold.func.gii"), values)
    return derived
