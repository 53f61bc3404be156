"""The Neurosynth decoder beside a correlation decoder, on single people's maps of HCP's tasks.

python -m benchmarks.neurosynth_quality FOLDER

FOLDER holds `neurosynth/` (a mirror), `hcp/` (360 Glasser parcels for each person and condition)
and `surfaces/` (the fsLR meshes and labels).
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nibabel
import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import zscore

from voxdecode.across.decoders.literature import literature_decoder
from voxdecode.across.multilabel.metrics import label_auc
from voxdecode.arrays import Floats, Ints
from voxdecode.data.volume import Volume
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.download.place import Place
from voxdecode.sources.neurosynth.papers import (
    LEAST_WEIGHT,
    Papers,
    grey_matter_pooling,
    read_papers,
)

# The conditions that engage each topic. Model-labelled, and fixed before any score was seen.
PAIRS = {
    6: "LANGUAGE",
    8: "mental",
    7: "GAMBLING",
    9: "2bk",
    17: "MOTOR:[lrt]",
    18: "math",
    19: "tools|body",
    26: "fear",
    37: "story",
    40: "fear|faces",
    41: "places",
    42: "EMOTION|GAMBLING|cue|REASONING|SOCIAL|WM",
    45: "SOCIAL",
}
RIBBON_MM = 3


def parcels_of(space: Volume, data: Path) -> Ints:
    """Each voxel's parcel, as a column of the features, or -1 away from the cortex."""
    names = pd.Index(pd.read_table(data / "hcp/parcels.tsv")["parcel"])
    points, parcels = [], []
    for side in "LR":
        mesh: Any = nibabel.load(data / f"surfaces/fs_LR.32k.{side}.midthickness.surf.gii")
        atlas: Any = nibabel.load(data / f"surfaces/Glasser_2016.32k.{side}.label.gii")
        named = pd.Series(atlas.darrays[0].data).map(atlas.labeltable.get_labels_as_dict())
        points.append(mesh.darrays[0].data)
        parcels.append(names.get_indexer(pd.Index(named)))
    distances, nearest = KDTree(np.vstack(points)).query(space.positions())
    return np.where(distances < RIBBON_MM, np.concatenate(parcels)[nearest], -1)


def correlations(papers: Papers, maps: Floats) -> Floats:
    """Correlate pooled maps with each topic's map of association between peaks and the topic."""
    active = papers.maps > np.quantile(papers.maps, 0.9)
    association = zscore(active).T @ zscore(papers.weights > LEAST_WEIGHT)
    known = np.isfinite(maps).all(axis=0)
    return zscore(maps[:, known], axis=1) @ zscore(association[known])


def table(data: Path) -> pd.DataFrame:
    pooling = grey_matter_pooling()
    with TemporaryDirectory() as cache:
        papers = read_papers(Archive("neurosynth", Place(cache, str(data))), pooling)
    decoder = literature_decoder(papers.maps, papers.weights, pooling)
    samples, betas = pd.read_table(data / "hcp/samples.tsv"), np.load(data / "hcp/features.npy")
    truth = np.column_stack([samples["condition"].str.contains(each) for each in PAIRS.values()])
    means = pd.DataFrame(betas).groupby(samples["subject"]).transform("mean").to_numpy()
    signed = replace(pooling, negative=1)
    parcels, aucs = parcels_of(pooling.fine, data), {}
    for against, values in {"rest": betas, "the person's mean": betas - means}.items():
        maps = np.where(parcels >= 0, values[:, parcels], np.nan)
        both = {
            "ours": decoder.scores(maps),
            "correlation": correlations(papers, signed.maps(maps)),
        }
        for name, scores in both.items():
            aucs[f"{name}, against {against}"] = label_auc(truth, scores[:, list(PAIRS)])
    frame = pd.DataFrame(aucs, decoder.labels[list(PAIRS)])
    return pd.concat([frame, frame.mean().to_frame("mean").T])


if __name__ == "__main__":
    print(table(Path(sys.argv[1])).round(3).to_string())
