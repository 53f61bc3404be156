"""The OpenfMRI maps as voxels, from NeuroVault collection 1952."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from voxdecode.data.grids import Grid, resample, write_volume
from voxdecode.inputs.images import open_volume, read_voxels
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.facts import OPENFMRI_COLLECTION
from voxdecode.sources.neurovault import Image, list_images, remote_file, unusable
from voxdecode.sources.openfmri.samples import Sample, pick_samples, write_tables


def fetch_maps(archive: Archive, folder: Path, subjects: Sequence[str] | None) -> None:
    """Write samples.tsv, labels.tsv and maps/. Only the samples' images are downloaded."""
    images = list_images(archive, OPENFMRI_COLLECTION, refresh=False)
    samples = pick_samples(_described(images), subjects)
    remotes = {row: remote_file(images[row]) for sample in samples for row in sample.rows}
    for _ in archive.read_all(list(remotes.values())):
        pass  # now in the cache
    (folder / "maps").mkdir(parents=True, exist_ok=True)
    paths = [f"maps/{sample.id}.nii.gz" for sample in samples]
    for sample, path in zip(samples, paths, strict=True):
        _write_map(sample, [archive.folder / remotes[r].path for r in sample.rows], folder / path)
    ids = [";".join(str(images[row]["id"]) for row in sample.rows) for sample in samples]
    write_tables(samples, folder, path=paths, neurovault_ids=ids)


def _described(images: list[Image]) -> pd.DataFrame:
    """Index the subject-level maps by their place in `images`."""
    rows = {}
    for row, image in enumerate(images):
        task = re.fullmatch(r"task(\d+)_(.+)", str(image.get("task")))
        subject = re.fullmatch(r"\D*(\d+)", str(image.get("name")).split("_")[-1])
        if task and subject:
            is_usable = not unusable(image)
            rows[row] = (image.get("study"), int(subject[1]), int(task[1]), task[2], is_usable)
    columns = ["study", "subject", "task", "contrast", "is_usable"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def _write_map(sample: Sample, files: list[Path], target: Path) -> None:
    volumes = [open_volume(file) for file in files]
    grid = Grid.of(volumes[0])
    maps = np.array([resample(read_voxels(volume), Grid.of(volume), grid) for volume in volumes])
    write_volume(sample.combine(maps), grid, target)
