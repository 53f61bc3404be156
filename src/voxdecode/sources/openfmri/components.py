"""The OpenfMRI maps as 453 component loadings each, from Mensch et al. (2021)."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from voxdecode.sources.download.archive import Archive, Remote
from voxdecode.sources.facts import OPENFMRI_LOADINGS
from voxdecode.sources.openfmri.samples import pick_samples, wanted_contrasts, write_tables
from voxdecode.tidy import read_tidy

LOADINGS_URL = (
    "https://raw.githubusercontent.com/cogspaces/cogspaces.github.io/"
    "653a6901e7f756cb94092455dda6799dc42c8ccb/assets/data/loadings"
)


def fetch_components(archive: Archive, folder: Path, subjects: Sequence[str] | None) -> None:
    """Write samples.tsv, labels.tsv and features.npy."""
    pins = read_tidy(OPENFMRI_LOADINGS).set_index("study")["sha256"]
    remotes = [
        Remote(f"data_{study}.pt", f"{LOADINGS_URL}/data_{study}.pt", f"sha256:{pins[study]}")
        for study in wanted_contrasts(subjects)["study"].unique()
    ]
    # These are pickles: only the very bytes that matched a pinned checksum are opened.
    studies = [joblib.load(BytesIO(content)) for content in archive.read_all(remotes)]
    loadings = np.vstack([values for values, _ in studies])
    maps = pd.concat([maps for _, maps in studies], ignore_index=True)
    # These files name no task. Being pinned, they are known to list a name's tasks in order.
    maps["task"] = 1 + maps.groupby(["study", "subject", "contrast"]).cumcount()
    samples = pick_samples(maps.assign(is_usable=True), subjects)
    np.save(folder / "features.npy", [sample.combine(loadings[sample.rows]) for sample in samples])
    write_tables(samples, folder)
