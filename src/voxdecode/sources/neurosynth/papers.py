"""Turn each paper's peaks into a map, and its topics' weights into labels."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine, from_matvec
from scipy.ndimage import binary_dilation, gaussian_filter
from scipy.sparse import load_npz

from voxdecode.arrays import Floats, Ints
from voxdecode.data.grids import resample
from voxdecode.data.pooling import Pooling
from voxdecode.data.volume import Volume
from voxdecode.inputs.mni import mni_grid, mni_template
from voxdecode.sources.download.archive import Archive, Remote
from voxdecode.sources.neurosynth.authors import author_groups
from voxdecode.sources.neurosynth.topics import topic_kinds
from voxdecode.tidy import write_tidy

URL = (
    "https://raw.githubusercontent.com/neurosynth/neurosynth-data/"
    "209c33cd009d0b069398a802198b41b9c488b9b7"
)
SHA256 = {
    "LICENSE.txt": "54e5da85f76242bab005c8a5e6792468aa53498e417b0557801fcdd9c87e8074",
    "data-neurosynth_version-7_coordinates.tsv.gz": (
        "17135be3e08a0ab045896c77217e8463086543a0817d52a6a88c8e32c1161616"
    ),
    "data-neurosynth_version-7_metadata.tsv.gz": (
        "8acde7de2a14ee2a12b406e50a8805e83288b0bc78924ddb36879d496dfb757b"
    ),
    "data-neurosynth_version-7_vocab-LDA50_source-abstract_type-weight_features.npz": (
        "dff7606079404b8496be4baca35c0d261e91d4ac6ff5c5595e1ef519e598a571"
    ),
}
# The files hold peaks as published. This is Lancaster et al.'s (2007) pooled transform.
MNI_TO_TALAIRACH = np.array(
    [
        [0.9357, 0.0029, -0.0072, -1.0423],
        [-0.0065, 0.9396, -0.0726, -1.3940],
        [0.0103, 0.0752, 0.8967, 3.6475],
        [0, 0, 0, 1],
    ]
)
FINE_MM, COARSE_MM, FWHM = 3, 14, 16.0  # finer grids decode no better
NEGATIVE = 0.25  # papers report activations, so what is below zero is weak evidence
GREY_MATTER, LEAST_GREY_SHARE = 0.2, 0.4  # of a fine voxel, and of a coarse one
LEAST_WEIGHT = 0.05  # a paper has a topic that makes up this share of its abstract
FLOOR = 1e-6  # far from any peak a map is not quite 0, which would mean that it has no data


@dataclass(frozen=True)
class Papers:
    table: pd.DataFrame  # `id` from PubMed, and `authors`
    maps: Floats  # (paper, coarse voxel)
    weights: Floats  # (paper, topic)
    licence: bytes


def grey_matter_pooling() -> Pooling:
    grid, grey = mni_template("gm")
    fine_grid = mni_grid(FINE_MM)
    inside = resample(gaussian_filter(grey, 2), grid, fine_grid) > GREY_MATTER
    fine = Volume.of(inside, fine_grid.affine, mni=True)
    cells = np.rint(fine.positions() / COARSE_MM).astype(int)
    corner = cells.min(axis=0)
    counts = np.zeros(np.ptp(cells, axis=0) + 1)
    np.add.at(counts, tuple((cells - corner).T), 1)
    filled = counts >= LEAST_GREY_SHARE * (COARSE_MM / FINE_MM) ** 3
    affine = from_matvec(COARSE_MM * np.eye(3), COARSE_MM * corner)
    return Pooling(fine, Volume.of(filled, affine, mni=True), FWHM, NEGATIVE)


def read_papers(archive: Archive, pooling: Pooling) -> Papers:
    """Leave out papers with no peak near grey matter, and those that repeat another's peaks."""
    remotes = [Remote(name, f"{URL}/{name}", f"sha256:{pin}") for name, pin in SHA256.items()]
    licence, *files = archive.read_all(remotes)
    peaks, table = (pd.read_table(BytesIO(file), compression="gzip") for file in files[:2])
    first_with: dict[bytes, int] = {}
    maps = []
    for paper, voxels in _peak_voxels(peaks, table, pooling.fine):
        if first_with.setdefault(voxels.tobytes(), paper) == paper:
            # The root keeps a cluster with many local maxima from outweighing all the others.
            maps.append(np.sqrt(pooling.peaks(voxels)).astype(np.float32) + FLOOR)
    kept = list(first_with.values())
    weights = load_npz(BytesIO(files[2])).toarray()[kept]
    return Papers(table.iloc[kept].fillna({"authors": ""}), np.array(maps), weights, licence)


def fetch_neurosynth(archive: Archive, folder: Path) -> None:
    """Write samples.tsv, labels.tsv, maps.nii.gz, mask.nii.gz, weights.npy and LICENSE.txt."""
    pooling = grey_matter_pooling()
    papers, labels = read_papers(archive, pooling), topic_kinds().index
    ids, groups = papers.table["id"].to_numpy(), author_groups(papers.table["authors"].tolist())
    samples = {"id": ids, "contrast": ids, "study": groups, "path": "maps.nii.gz"}
    sets = [";".join(labels[present]) for present in papers.weights > LEAST_WEIGHT]
    write_tidy(pd.DataFrame(samples), folder / "samples.tsv")
    write_tidy(pd.DataFrame({"contrast": ids, "labels": sets}), folder / "labels.tsv")
    pooling.coarse.write(papers.maps, folder / "maps")
    pooling.coarse.write(np.ones(len(pooling.coarse), bool), folder / "mask")
    np.save(folder / "weights.npy", papers.weights)
    (folder / "LICENSE.txt").write_bytes(papers.licence)


def _peak_voxels(peaks: pd.DataFrame, table: pd.DataFrame, space: Volume) -> list[tuple[int, Ints]]:
    """Return each paper's row, and the distinct voxels in or near the space that hold its peaks."""
    papers = pd.Index(table["id"]).get_indexer(pd.Index(peaks["id"]))
    points = peaks[["x", "y", "z"]].to_numpy(copy=True)
    talairach = table["space"].to_numpy()[papers] == "TAL"
    points[talairach] = apply_affine(np.linalg.inv(MNI_TO_TALAIRACH), points[talairach])
    grid = space.grid
    voxels = np.rint(apply_affine(np.linalg.inv(grid.affine), points)).astype(int)
    near = binary_dilation(space.on_grid(np.ones(len(space), bool)), iterations=2)
    used = grid.contains(voxels.T)
    used[used] = near[*voxels[used].T]
    rows = np.unique(np.column_stack([papers, voxels])[used], axis=0)
    numbers, starts = np.unique(rows[:, 0], return_index=True)
    return list(zip(numbers.tolist(), np.split(rows[:, 1:], starts[1:]), strict=True))
