"""Multilabel designs for tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from voxdecode.data.groups import Groups
from voxdecode.inputs.maps.labelled import LabelledSamples


def design_of(samples, truth):
    groups = Groups.of(len(samples), **samples)
    labels = truth.columns.to_numpy(str)
    return LabelledSamples(**vars(groups), labels=labels, truth=truth.to_numpy(bool))


def random_design(seed, studies=4, labels=3):
    """Studies of unequal size, in which some subjects lack a contrast, in random order."""
    rng, rows = np.random.default_rng(seed), []
    for study in range(studies):
        contrasts, subjects = rng.integers(1, 4), rng.integers(2, 6)
        rows += [
            (f"c{study}.{contrast}", f"p{study}.{subject}", f"s{study}")
            for contrast in range(contrasts)
            for subject in range(subjects)
            if subject == 0 or rng.random() < 0.85
        ]
    samples = pd.DataFrame(rng.permutation(rows), columns=["contrast", "subject", "study"])
    contrasts = samples["contrast"].unique()
    carries = pd.DataFrame(rng.random((len(contrasts), labels)) < 0.5, contrasts).add_prefix("L")
    return design_of(samples.assign(id=samples.index.astype(str)), carries.loc[samples["contrast"]])


designs = st.builds(random_design, st.integers(0, 10**6), st.integers(2, 9))


def write_study(folder, design, signal=1.0, seed=0):
    """Write tables and features for a design; return the analysis that reads them."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    patterns = signal * rng.standard_normal((len(design.labels), 20))
    np.save(folder / "x.npy", design.truth @ patterns + rng.standard_normal((len(design.ids), 20)))
    names = {"contrast": design.contrasts, "subject": design.subjects, "study": design.studies}
    samples = pd.DataFrame({"id": design.ids, **names})
    samples.to_csv(folder / "samples.tsv", sep="\t", index=False)
    labels = samples[["contrast"]].assign(labels=[";".join(design.labels[t]) for t in design.truth])
    labels.drop_duplicates().to_csv(folder / "labels.tsv", sep="\t", index=False)
    files = {"samples": "samples.tsv", "labels": "labels.tsv", "features": "x.npy"}
    return {"name": "a", "kind": "multilabel"} | {k: str(folder / v) for k, v in files.items()}
