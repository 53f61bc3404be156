"""Draft a multilabel analysis from a folder of tables, or of maps alone."""

import re
from contextlib import suppress
from pathlib import Path

from voxdecode.commands.drafts.draft import IMAGES, TABLES, Draft, find_files, find_table
from voxdecode.commands.drafts.file_names import samples_from_names
from voxdecode.commands.drafts.surfaces import set_mesh
from voxdecode.errors import InputError
from voxdecode.inputs.maps.samples import read_samples
from voxdecode.inputs.surfaces.files import open_surface
from voxdecode.inputs.surfaces.paths import is_surface


def draft_maps(folder: Path, config: Path) -> Draft | None:
    """Return None if the folder has neither samples nor maps. New tables go beside `config`."""
    draft = Draft("multilabel")
    samples = find_table(folder, "samples", ("id", "contrast"))
    if samples:
        columns = read_samples(str(samples)).columns
        draft.set("samples", str(samples))
    else:
        rows, account = samples_from_names(folder, config.parent)
        if not rows:
            return None
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        samples = config.with_name(f"{config.stem}_samples.tsv")
        draft.tables[samples] = rows
        draft.set("samples", str(samples), "guessed from the file names: check it")
        draft.remark(account)

    labels = find_table(folder, "labels", ("contrast", "labels"), ("id", "labels"))
    if labels:
        draft.set("labels", str(labels))
    else:
        labels = config.with_name(f"{config.stem}_labels.tsv")
        contrasts = dict.fromkeys(columns["contrast"])
        draft.tables[labels] = [{"contrast": name, "labels": name} for name in contrasts]
        draft.set("labels", str(labels), "each contrast is its own label: edit it, joining with ;")
        split = "subject" if len(set(columns.get("subject", ()))) > 1 else "image"
        draft.set("splits", [split], "remove this line once contrasts share labels")
    first = str(samples.parent / columns["path"][0]) if columns.get("path") else ""
    if is_surface(first):
        with suppress(InputError):  # the survey says what is wrong with it
            set_mesh(draft, folder, open_surface(first))
    else:
        _set_data(draft, folder, has_maps="path" in columns)
    return draft.offer("permutations", 100, "for a quick look; the default is 1000")


def _set_data(draft: Draft, folder: Path, has_maps: bool) -> None:
    matrices = find_files(folder, (".npy", ".pscalar.nii", *TABLES), 1)
    features = [path for path in matrices if "feature" in path.name.lower()]
    features += [path for path in matrices if path.suffix in (".npy", ".nii")]
    masks = [
        path for path in find_files(folder, IMAGES, 1) if re.search("mask(?!ed)", path.name, re.I)
    ]
    if features and not has_maps:
        draft.set("features", str(features[0]), "one row per sample")
    elif len(masks) == 1:
        draft.set("mask", str(masks[0]), "without this line, the MNI152 brain")
    else:
        draft.offer("mask", str(masks[0]) if masks else "mask.nii.gz", "default: the MNI152 brain")
