"""A tiny multilabel data set on disk, for tests to spoil."""

import nibabel as nib
import numpy as np

from voxdecode.config.resolve import resolve
from voxdecode.inputs.survey.maps import survey_maps

SHAPE = (6, 7, 5)
AFFINE = np.array([[8.0, 0, 0, -20], [0, 8, 0, -40], [0, 0, 8, -8], [0, 0, 0, 1]])
LABELS = {"go": "action;vision", "stop": "inhibition;vision", "listen": "audition", "rest": ""}


def write_table(path, rows):
    """Write dicts as TSV."""
    lines = [rows[0].keys(), *(map(str, row.values()) for row in rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return str(path)


def save(path, values, affine=AFFINE, kind=nib.Nifti1Image):
    path.parent.mkdir(parents=True, exist_ok=True)
    kind(values, affine).to_filename(path)
    return str(path)


class Lab:
    """Three subjects with four contrasts. Change `samples` or `labels`; `analysis` writes them."""

    def __init__(self, folder):
        self.folder = folder
        self.samples = [
            {"id": f"{c}_{s}", "subject": s, "contrast": c, "path": f"maps/{c}_{s}.nii"}
            for s in ("01", "02", "03")
            for c in LABELS
        ]
        self.labels = [{"contrast": name, "labels": labels} for name, labels in LABELS.items()]
        self.volumes = np.random.default_rng(0).standard_normal((12, *SHAPE), np.float32)
        self.inside = np.zeros(SHAPE, bool)
        self.inside[1:5, 1:6, 1:4] = True
        save(folder / "mask.nii", self.inside.astype(np.uint8))
        for row, volume in enumerate(self.volumes):
            save(self.path(row), volume)

    def path(self, row):
        return self.folder / self.samples[row]["path"]

    def analysis(self, **keys):
        return {
            "name": "lab",
            "kind": "multilabel",
            "samples": write_table(self.folder / "samples.tsv", self.samples),
            "labels": write_table(self.folder / "labels.tsv", self.labels),
            "mask": None if "features" in keys else str(self.folder / "mask.nii"),
        } | keys

    def survey(self, **keys):
        return survey_maps(resolve({"analyses": [self.analysis(**keys)]})["analyses"][0])

    def refusal(self, **keys):
        """The only problem that the survey finds."""
        (problem,) = self.survey(**keys).problems
        return problem
