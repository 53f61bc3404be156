"""Draft an analysis across people from a folder of tables, or of maps alone."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from voxdecode.commands.drafts.draft import IMAGES, TABLES, Draft, find_files, find_table
from voxdecode.commands.drafts.file_names import samples_from_names
from voxdecode.commands.drafts.people import Columns, draft_target, with_participants
from voxdecode.commands.drafts.surfaces import set_mesh
from voxdecode.errors import InputError
from voxdecode.inputs.maps.people import read_people
from voxdecode.inputs.maps.roster import FEWEST_PEOPLE
from voxdecode.inputs.maps.samples import read_samples
from voxdecode.inputs.surfaces.files import open_surface
from voxdecode.inputs.surfaces.paths import is_surface


def draft_maps(folder: Path, config: Path) -> Draft | None:
    """Return None if the folder has neither samples nor maps. New tables go beside `config`."""
    samples = find_table(folder, "samples", ("id", "contrast"))
    participants = find_table(folder, "participants", ("participant_id",))
    labels = find_table(folder, "labels", ("contrast", "labels"), ("id", "labels"))
    rows, account = ([], []) if samples else samples_from_names(folder, config.parent)
    if rows:
        if participants and not labels and "subject" in rows[0]:
            rows = with_participants(rows, participants)
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        samples = config.with_name(f"{config.stem}_samples.tsv")
    elif samples := samples or participants:
        columns = (read_samples(str(samples)) if labels else read_people(samples, [])).columns
    else:
        return None

    draft = None if labels or _needs_label_sets(columns) else draft_target(columns)
    if not (draft or "contrast" in columns):
        raise InputError(f"{samples}: no column could be predicted. Add a class or a number.")
    draft = draft or Draft("multilabel")
    draft.set("samples", str(samples), "guessed from the file names: check it" if rows else "")
    if rows:
        draft.tables[samples] = rows
        draft.remark(account)
    if labels:
        draft.set("labels", str(labels))
    elif draft.kind == "multilabel":
        _own_labels(draft, columns, config.with_name(f"{config.stem}_labels.tsv"))
    first = str(samples.parent / columns["path"][0]) if columns.get("path") else ""
    if is_surface(first):
        with suppress(InputError):  # the survey says what is wrong with it
            set_mesh(draft, folder, open_surface(first))
    else:
        _set_data(draft, folder, has_maps="path" in columns)
    return draft.offer("permutations", 100, "for a quick look; the default is 1000")


def _needs_label_sets(columns: Columns) -> bool:
    """Contrasts of several studies, or of few people, make sense only by the labels they share."""
    contrasts, people = columns.get("contrast", []), columns.get("subject", columns["id"])
    if len(set(contrasts)) < 2:
        return False
    counts = Counter(name for name, _ in set(zip(contrasts, people, strict=True)))
    return len(set(columns.get("study", ()))) > 1 or min(counts.values()) < FEWEST_PEOPLE


def _own_labels(draft: Draft, columns: Columns, path: Path) -> None:
    contrasts = dict.fromkeys(columns["contrast"])
    draft.tables[path] = [{"contrast": name, "labels": name} for name in contrasts]
    draft.set("labels", str(path), "each contrast is its own label: edit it, joining with ;")
    split = "subject" if len(set(columns.get("subject", ()))) > 1 else "image"
    draft.set("splits", [split], "remove this line once contrasts share labels")


def _set_data(draft: Draft, folder: Path, has_maps: bool) -> None:
    matrices = find_files(folder, (".npy", ".pscalar.nii", ".txt", *TABLES), 1)
    features = [path for path in matrices if "feature" in path.name.lower()]
    features += [path for path in matrices if path.suffix in (".npy", ".nii")]
    features += [path for path in matrices if re.search("aparc|aseg", path.name)]
    masks = [
        path for path in find_files(folder, IMAGES, 1) if re.search("mask(?!ed)", path.name, re.I)
    ]
    if features and not has_maps:
        draft.set("features", str(features[0]), "one row per sample")
    elif len(masks) == 1:
        draft.set("mask", str(masks[0]), "without this line, the MNI152 brain")
    else:
        draft.offer("mask", str(masks[0]) if masks else "mask.nii.gz", "default: the MNI152 brain")
