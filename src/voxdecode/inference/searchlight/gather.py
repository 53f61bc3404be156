"""Join the jobs of a searchlight into its maps and tidy files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, Ints
from voxdecode.data.space import Space, shared_columns
from voxdecode.inference.permutation import too_few
from voxdecode.inference.searchlight.maps import MapTest, Reader, corrected_maps, mean_reader
from voxdecode.inference.within.design import design_table
from voxdecode.inference.within.results import GROUP, Study
from voxdecode.inference.within.scores import significant
from voxdecode.inputs.spaces import NATIVE_SPACES
from voxdecode.locations import file_name
from voxdecode.within.searchlight.stored import StoredMap

PEAK_COLUMNS = ["accuracy", "z_score", "p_corrected", "x", "y", "z"]


@dataclass(frozen=True)
class Search:
    """The spheres of a subject or of the group."""

    subject: str
    space: Space  # of the centres
    is_mni: bool
    sizes: Ints  # voxels in each sphere, of every subject
    sets: list[Reader]


def map_stem(folder: str | Path, subject: str, categories: str, what: str) -> Path:
    return Path(folder, "maps", file_name(subject), f"{file_name(categories)}_{what}")


def map_path(folder: str | Path, subject: str, categories: str, what: str) -> Path:
    return Path(f"{map_stem(folder, subject, categories, what)}.nii.gz")


def gather(
    files: dict[str, list[str]], subjects: list[str], given: dict[str, Any]
) -> dict[str, pd.DataFrame]:
    """Write the maps, and return the tables by the names of their files."""
    design = design_table(Study.load(files["patterns"], subjects, given | {"rois": []}).by_subject)
    regions, scores, clusters, nulls = [], [], [], []
    for search in _searches(files, subjects, given):
        test = corrected_maps(search.sets, len(search.space), given["permutations"])
        regions.append(_region(search))
        null = pd.DataFrame({"subject": search.subject, "largest_z": test.largest})
        nulls.append(null.reset_index(names="permutation"))
        for index, row in enumerate(design[design["subject"] == search.subject].to_dict("records")):
            passed = significant(test.p_corrected[index], row["one_order"], given["alpha"])
            passed &= not too_few(row["relabellings"] - 1, given["alpha"])
            maps = {"accuracy": test.accuracy[index], "searched": np.ones_like(passed)}
            if given["permutations"] and not row["one_order"]:
                maps |= {"logp": np.log10(1 / test.p_corrected[index]), "significant": passed}
            _write_maps(search, row["categories"], maps, given["folder"])
            peak = _peak(search, test, index, np.arange(len(passed)))
            scores.append(row | peak | {"n_significant": passed.sum()})
            clusters += [
                row | {"n_voxels": len(members)} | _peak(search, test, index, members)
                for members in search.space.clusters(passed)
            ]
    return {
        "regions": pd.DataFrame(regions),
        "scores": pd.DataFrame(scores).drop(columns="n_samples"),
        "clusters": pd.DataFrame(
            clusters, columns=["subject", "categories", "n_voxels", *PEAK_COLUMNS]
        ),
        "null": pd.concat(nulls)[["subject", "permutation", "largest_z"]],
    }


def _searches(
    files: dict[str, list[str]], subjects: list[str], given: dict[str, Any]
) -> list[Search]:
    """Score files are ordered by subject, set, chunk and block."""
    shape = (len(subjects), len(given["categories"]), given["chunks"], -1)
    paths = np.concatenate([np.reshape(files[key], shape) for key in ("observed", "nulls")], axis=3)
    searches = []
    for index, subject in enumerate(subjects):
        centres = np.load(files["centres"][index])
        space = Space.load(files["patterns"][index]).take(centres["columns"])
        sets: list[Reader] = [StoredMap(chunks).read for chunks in paths[index].tolist()]
        searches.append(Search(subject, space, space.is_mni, centres["sizes"], sets))
    return [*searches, *_group(searches, given["space"])]


def _group(searches: list[Search], space: str | None) -> Iterator[Search]:
    """Yield the mean at the centres that all subjects have, if they can be in one space."""
    first = searches[0].space
    is_native = (space or "").lower() in NATIVE_SPACES or (not space and first.looks_native)
    rows = shared_columns([search.space for search in searches])
    if len(searches) < 2 or is_native or rows is None:
        return
    sizes = np.concatenate([s.sizes[own] for s, own in zip(searches, rows, strict=True)])
    sets = [mean_reader(list(each), rows) for each in zip(*(s.sets for s in searches), strict=True)]
    yield Search(GROUP, first.take(rows[0]), all(s.is_mni for s in searches), sizes, sets)


def _region(search: Search) -> dict[str, Any]:
    return {
        "subject": search.subject,
        "n_centres": len(search.space),
        "smallest_sphere": search.sizes.min(),
        "largest_sphere": search.sizes.max(),
        "is_mni": search.is_mni,
    }


def _peak(search: Search, test: MapTest, index: int, among: Ints) -> dict[str, float]:
    """The centre with the strongest evidence; without a null, with the highest accuracy."""
    best = among[np.lexsort((test.accuracy[index, among], test.z[index, among]))[-1]]
    [place] = search.space.take(np.array([best])).positions()
    values = (each[index, best] for each in (test.accuracy, test.z, test.p_corrected))
    peak = dict(zip(PEAK_COLUMNS, [*values, *place], strict=True))
    return {key: value if np.isfinite(value) else np.nan for key, value in peak.items()}


def _write_maps(search: Search, categories: str, maps: dict[str, Floats], folder: str) -> None:
    for what, values in maps.items():
        stem = map_stem(folder, search.subject, categories, what)
        stem.parent.mkdir(parents=True, exist_ok=True)
        search.space.write(values.astype(np.float32), stem)
