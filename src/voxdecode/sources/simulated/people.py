"""Simulate one map per person, with a diagnosis and a score that age and site confound."""

from pathlib import Path
from typing import Any

import numpy as np

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.errors import refuse, suggestion
from voxdecode.inputs.maps.people import column_name, tidied
from voxdecode.inputs.tables import TextTable
from voxdecode.seeds import generator
from voxdecode.sources.simulated.planted import MAP_VOXEL_MM, PEOPLE, PEOPLE_BLOBS, SITES

BLOB_SIGMA_MM = 12
# The peak of each blob, per SD of its column, and each site's pattern, in SDs of a map's own noise
BLOB_PEAKS, SITE_EFFECT = {"diagnosis": 0.9, "memory": 1.0, "age": 1.5}, 0.4


def people(seed: int) -> dict[str, Any]:
    """Patients are older and mostly from the later sites, and memory declines with age."""
    rng = generator(seed, "simulated people")
    site = np.arange(PEOPLE) % len(SITES)
    age = rng.uniform(20, 60, PEOPLE) + 5 * site
    is_patient = (age - 45) / 15 + 0.5 * (site - 1) + rng.logistic(size=PEOPLE) > 0
    ids = [f"person{number + 1:03}" for number in range(PEOPLE)]
    return {
        "id": ids,
        "site": np.array(SITES)[site],
        "age": age.round(1),
        "sex": rng.choice(["female", "male"], PEOPLE),
        "diagnosis": np.where(is_patient, "patient", "control"),
        "memory": (100 - 0.5 * (age - 45) + 12 * rng.standard_normal(PEOPLE)).round(),
        "path": [f"maps/{name}.nii.gz" for name in ids],
    }


def people_table(analysis: PredictionAnalysis) -> TextTable:
    """The samples table as it will be read, for a survey before it is written."""
    columns = {name: list(map(str, cells)) for name, cells in people(analysis.seed).items()}
    wanted = list(map(column_name, [analysis.target, *analysis.covariates]))
    refuse(
        f"the simulated people have no '{name}'. {suggestion(name, columns)}"
        for name in wanted
        if name not in columns
    )
    return tidied(
        TextTable(Path("the simulated people"), list(range(2, PEOPLE + 2)), columns), wanted
    )


def simulate_people(folder: Path, seed: int) -> None:
    """Write maps/, mask.nii.gz, samples.tsv and the planted blobs in truth.tsv."""
    import pandas as pd  # a survey needs none of these

    from voxdecode.sources.simulated.brain import Brain
    from voxdecode.tidy import write_tidy

    brain, table = Brain(MAP_VOXEL_MM), pd.DataFrame(people(seed))
    rng = generator(seed, "simulated people's maps")
    maps = brain.smooth_noise(rng, PEOPLE)
    maps += SITE_EFFECT * brain.smooth_noise(rng, len(SITES))[table["site"].map(SITES.index)]
    causes = table.assign(diagnosis=table["diagnosis"] == "patient")[list(PEOPLE_BLOBS)].astype(
        float
    )
    for name, center in PEOPLE_BLOBS.items():
        blob = BLOB_PEAKS[name] * np.exp(-0.5 * (brain.distance(center) / BLOB_SIGMA_MM) ** 2)
        maps += np.outer((causes[name] - causes[name].mean()) / causes[name].std(), blob)
    (folder / "maps").mkdir(parents=True, exist_ok=True)
    brain.save(np.ones(len(brain.positions), np.uint8), folder / "mask.nii.gz")
    for path, values in zip(table["path"], maps, strict=True):
        brain.save(values, folder / path)
    truth = [(name, *center, BLOB_SIGMA_MM) for name, center in PEOPLE_BLOBS.items()]
    write_tidy(table, folder / "samples.tsv", simulated=True)
    blobs = pd.DataFrame(truth, columns=["label", "x", "y", "z", "sigma"])
    write_tidy(blobs, folder / "truth.tsv", simulated=True)
