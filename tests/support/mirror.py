"""A mirror of all that config/papers.yaml downloads, with simulated images.

The component loadings, events and sidecar are the real files.
"""

import hashlib
import json
import shutil

import nibabel as nib
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from support.archives import collection_1952, image_entry, map_bytes
from support.heads import HAXBY_BOLD, HAXBY_T1, Head, Spot, random_motion

OTC = (-52, -53, -17)
CONDITIONS = ("rest", "bottle", "cat", "chair", "face", "house", "scissors", "scrambledpix", "shoe")
BLOCK_STARTS, N_VOLUMES, N_POSES = (6, 21, 35, 49, 63, 78, 92, 106), 121, 4


def mirror_openfmri(shared, mirror, shape):
    """Each voxel map is its real loadings times random smooth images."""
    shutil.copytree(shared / "data" / "cogspaces", mirror / "openfmri-components")
    folder = mirror / "openfmri-maps"
    folder.mkdir()
    contrasts = pd.read_csv(shared / "data" / "openfmri" / "contrasts.tsv", sep="\t")
    white = np.random.default_rng(0).standard_normal((*shape, 453), np.float32)
    basis, images = gaussian_filter(white, 1, axes=(0, 1, 2)), []
    for study, rows in contrasts.query("n_here > 0").groupby("study"):
        for loadings, fields in collection_1952(shared, study):
            number, name, content = len(images) + 1, fields["task"].split("_", 1)[1], b""
            # The other images are listed, but nothing should ask for their files.
            if name in set(rows["brainpedia_name"]) or rows["substitute"].notna().any():
                content = map_bytes(basis @ np.float32(loadings), shape)
                (folder / f"{number}.nii.gz").write_bytes(content)
            images.append(image_entry("http://127.0.0.1", 1952, number, content) | fields)
    (folder / "images.json").write_text(json.dumps(images))


def mirror_haxby(shared, mirror, subjects):
    """Return the manifest of the simulated images."""
    folder = mirror / "haxby2001"
    shutil.copytree(shared / "data" / "ds000105", folder, copy_function=shutil.copyfile)
    for path in [folder, *folder.rglob("*/")]:
        path.chmod(0o755)
    for subject in subjects:
        _write_subject(folder / f"sub-{subject}", int(subject))
    return write_manifest(folder, mirror / "manifest.tsv")


def write_manifest(folder, manifest):
    images = sorted(folder.rglob("*.nii.gz"))
    rows = [f"{f.relative_to(folder)}\t{hashlib.md5(f.read_bytes()).hexdigest()}" for f in images]
    manifest.write_text("\n".join(["path\tmd5", *rows]))
    return manifest


def _write_subject(folder, seed):
    """Runs reuse a few noiseless volumes, one per condition and pose, under fresh noise."""
    rng = np.random.default_rng(seed)
    head = Head(tilt=tuple(rng.uniform(-8, 8, 3)), scale=(0.92, 0.95, 0.9), warp_mm=3, seed=seed)
    (folder / "anat").mkdir()
    nib.save(head.t1(HAXBY_T1), folder / "anat" / f"{folder.name}_T1w.nii.gz")

    spots = {name: [Spot(OTC, 12, 10 * seed + i, 0.005)] for i, name in enumerate(CONDITIONS[1:])}
    motion = np.repeat(random_motion(N_POSES, seed, 0.8, 0.8), len(CONDITIONS), axis=0)
    clean = head.bold(HAXBY_BOLD, motion, CONDITIONS * N_POSES, spots, noise=0)
    for events in sorted(folder.glob("func/*_events.tsv")):
        shown = np.zeros(N_VOLUMES, int)
        order = pd.read_csv(events, sep="\t")["trial_type"].unique()
        for start, name in zip(BLOCK_STARTS, order, strict=True):
            shown[start : start + 9] = CONDITIONS.index(name)
        poses = (rng.integers(N_POSES) + np.cumsum(rng.random(N_VOLUMES) < 0.02)) % N_POSES
        volumes = np.asarray(clean.dataobj).T[poses * len(CONDITIONS) + shown]
        volumes += rng.integers(0, 35, volumes.shape, np.int16)
        run = nib.Nifti1Image(volumes.T, clean.affine, clean.header)
        nib.save(run, str(events).replace("events.tsv", "bold.nii.gz"))
