"""Simulate contrast maps in which each process activates its own blob."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats
from voxdecode.seeds import generator
from voxdecode.sources.simulated.brain import Brain
from voxdecode.sources.simulated.planted import BLOBS, MAP_VOXEL_MM, STUDIES, STUDY_SUBJECTS
from voxdecode.tidy import write_tidy

BLOB_SIGMA_MM = 12
# In standard deviations of each map's own noise.
BLOB_PEAK, STUDY_EFFECT, CONTRAST_EFFECT, SUBJECT_EFFECT = 3.0, 0.3, 0.2, 0.4


def simulate_maps(folder: Path, seed: int) -> None:
    """Write maps/, mask.nii.gz, samples.tsv, labels.tsv and the planted blobs in truth.tsv."""
    brain = Brain(MAP_VOXEL_MM)
    (folder / "maps").mkdir(parents=True, exist_ok=True)
    brain.save(np.ones(len(brain.positions), np.uint8), folder / "mask.nii.gz")
    rows = []
    for study in STUDIES:
        for row, values in _study_maps(brain, study, seed):
            brain.save(values.astype(np.float32), folder / row["path"])
            rows.append(row)
    table = pd.DataFrame(rows)
    truth = [(name, *center, BLOB_SIGMA_MM) for name, center in BLOBS.items()]
    for name, frame in {
        "samples": table.drop(columns="labels"),
        "labels": table[["contrast", "labels"]].drop_duplicates(),
        "truth": pd.DataFrame(truth, columns=["label", "x", "y", "z", "sigma"]),
    }.items():
        write_tidy(frame, folder / f"{name}.tsv", simulated=True)


def _study_maps(brain: Brain, study: str, seed: int) -> Iterator[tuple[dict[str, str], Floats]]:
    """Yield each map's row and its voxels: blobs + study + contrast + subject + noise."""
    rng, subjects = generator(seed, "simulated maps", study), STUDY_SUBJECTS[study]
    of_study = STUDY_EFFECT * brain.smooth_noise(rng, 1)
    of_subjects = SUBJECT_EFFECT * brain.smooth_noise(rng, len(subjects))
    for number, labels in enumerate(STUDIES[study], 1):
        distances = np.array([brain.distance(BLOBS[name]) for name in labels.split(";")])
        blobs = BLOB_PEAK * np.exp(-0.5 * (distances / BLOB_SIGMA_MM) ** 2).sum(axis=0)
        shared = blobs + of_study + CONTRAST_EFFECT * brain.smooth_noise(rng, 1)
        maps = shared + of_subjects + brain.smooth_noise(rng, len(subjects))
        for subject, values in zip(subjects, maps, strict=True):
            name = f"{subject}_con{number}"
            row = {"id": name, "study": study, "subject": subject, "labels": labels}
            yield row | {"contrast": f"{study}_con{number}", "path": f"maps/{name}.nii.gz"}, values
