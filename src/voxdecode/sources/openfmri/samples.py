"""Pick the maps of Koyejo & Poldrack's contrasts from among all of the OpenfMRI studies' maps."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats
from voxdecode.errors import refuse, suggestion
from voxdecode.sources.facts import OPENFMRI_CONTRASTS, OPENFMRI_LABELS, openfmri_study
from voxdecode.tidy import read_tidy, write_tidy

_WORDS = [
    "_".join(kind) for kind in product(*[("English", "Spanish")] * 2, ("abstract", "concrete"))
]
# Contrasts with no public map: the mean of the first conditions, less the mean of the second.
COMBINED = {
    "ds002_task3_con3": (["deterministic_classification", "probabilistic_classification"], []),
    "ds003_task1_con3": (["word", "pseudoword"], []),
    "ds011_task4_con5": (
        ["correct_single_task_classification", "correct_dual_task_classification"],
        [],
    ),
    "ds051_task1_con18": ([f"{w}_novel" for w in _WORDS], [f"{w}_repeat" for w in _WORDS]),
}


@dataclass(frozen=True)
class Sample:
    id: str
    study: str
    subject: str
    contrast: str
    added: list[int]  # rows of the public maps
    subtracted: list[int]

    @property
    def rows(self) -> list[int]:
        return self.added + self.subtracted

    def combine(self, maps: Floats) -> Floats:
        """Make the sample from the maps of its `rows`, which lie along the first axis."""
        added, subtracted = np.split(maps, [len(self.added)])
        mean = added.mean(axis=0) - (subtracted.mean(axis=0) if self.subtracted else 0)
        return mean.astype(np.float32)


def wanted_contrasts(subjects: Sequence[str] | None) -> pd.DataFrame:
    """Return the contrasts that have public maps, in the studies of these subjects."""
    contrasts = read_tidy(OPENFMRI_CONTRASTS).query("n_here > 0")
    if subjects:
        return contrasts[contrasts["study"].isin(map(openfmri_study, subjects))]
    return contrasts


def pick_samples(maps: pd.DataFrame, subjects: Sequence[str] | None) -> list[Sample]:
    """`maps` has `study`, `subject` and `task` (two numbers), `contrast` and `is_usable`."""
    samples, problems = [], []
    for wanted in wanted_contrasts(subjects).to_dict("records"):
        found = list(_samples_of(wanted, maps[maps["study"] == wanted["study"]]))
        samples += found
        if len(found) < wanted["n_here"]:
            problems.append(
                f"the contrast {wanted['contrast']} has maps of {len(found)} subjects where "
                f"{wanted['n_here']} are expected. The archive or mirror is incomplete: set "
                "another 'mirror', or another 'source'."
            )
    known = [sample.subject for sample in samples]
    unknown = [subject for subject in subjects or [] if subject not in known]
    refuse(problems or (f"there is no subject '{s}'. {suggestion(s, known)}" for s in unknown))
    return [sample for sample in samples if not subjects or sample.subject in subjects]


def write_tables(samples: list[Sample], folder: Path, **more_columns: list[str]) -> None:
    """Write samples.tsv and labels.tsv."""
    table = pd.DataFrame(samples)[["id", "study", "subject", "contrast"]]
    write_tidy(table.assign(**more_columns), folder / "samples.tsv")
    shutil.copyfile(OPENFMRI_LABELS, folder / "labels.tsv")


def _samples_of(wanted: dict, maps: pd.DataFrame) -> Iterator[Sample]:
    """Yield one sample for each subject who has all the maps that the contrast needs."""
    study, contrast = wanted["study"], wanted["contrast"]
    added, subtracted = [wanted["brainpedia_name"]], []
    if contrast in COMBINED:
        added, subtracted = ([f"{c}_vs_baseline" for c in side] for side in COMBINED[contrast])
    # A study's tasks may share a contrast's name. Elsewhere, a name must be that of one map.
    if pd.notna(wanted["name_recurs"]):
        maps = maps[maps["task"] == wanted["task_number"]]
    maps = maps.drop_duplicates(["subject", "contrast"], keep=False)
    for number, own in maps[maps["is_usable"]].groupby("subject"):
        row_of = dict(zip(own["contrast"], own.index, strict=True))
        if row_of.keys() >= {*added, *subtracted}:
            rows = ([row_of[name] for name in side] for side in (added, subtracted))
            subject = f"sub{number:02}"
            yield Sample(f"{contrast}_{subject}", study, f"{study}_{subject}", contrast, *rows)
