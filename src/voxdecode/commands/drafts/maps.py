"""Draft a multilabel analysis from a folder of tables, or of maps alone."""

import os
import re
from pathlib import Path

from voxdecode.commands.drafts.draft import IMAGES, TABLES, Draft, find_files, find_table
from voxdecode.inputs.maps.samples import read_samples

# Software writes several maps of each contrast. Only the first kind that is there is taken.
KINDS = (
    r"stat-z|zstat|z_?map|z_score",
    r"stat-t|spmT_|tstat",
    r"stat-effect",
    r"con_\d|(?<!var)cope",
)
NOT_MAPS = r"mask|thresh|_T[12]w|_bold|ResMS|RPV"
START = r"(?<![a-z0-9])"
SUBJECT = START + r"(?:sub(?:j|ject)?[-_]?(\d[a-z0-9]*)|sub-([a-z0-9]+)|[sp](\d+)(?![a-z0-9]))"
STUDY = START + r"(?:study[-_]?([a-z0-9]+)|(ds\d+[a-z]?))"
REPEAT = START + r"(?:run|ses|session)[-_]?\d+|" + START + r"ses-[a-z0-9]+"


def draft_maps(folder: Path, config: Path) -> Draft | None:
    """Return None if the folder has neither samples nor maps. New tables go beside `config`."""
    draft = Draft("multilabel")
    samples = find_table(folder, "samples", ("id", "contrast"))
    if samples:
        columns = read_samples(str(samples)).columns
        draft.set("samples", str(samples))
    elif rows := _samples_from_names(folder, config.parent):
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        samples = config.with_name(f"{config.stem}_samples.tsv")
        draft.tables[samples] = rows
        draft.set("samples", str(samples), "guessed from the file names: check it")
    else:
        return None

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
    _set_data(draft, folder, has_maps="path" in columns)
    return draft.offer("permutations", 100, "for a quick look; the default is 1000")


def _set_data(draft: Draft, folder: Path, has_maps: bool) -> None:
    matrices = find_files(folder, (".npy", *TABLES), 1)
    features = [path for path in matrices if "feature" in path.name.lower()]
    features += [path for path in matrices if path.suffix == ".npy"]
    masks = [path for path in find_files(folder, IMAGES, 1) if "mask" in path.name.lower()]
    if features and not has_maps:
        draft.set("features", str(features[0]), "one row per sample")
    elif len(masks) == 1:
        draft.set("mask", str(masks[0]), "without this line, the MNI152 brain")
    else:
        draft.offer("mask", str(masks[0]) if masks else "mask.nii.gz", "default: the MNI152 brain")


def _samples_from_names(folder: Path, table_folder: Path) -> list[dict[str, str]]:
    """Read subject and study from each map's path. What else varies in it names the contrast."""
    names = {
        path: re.sub(r"\.(nii(\.gz)?|img)$", "", path.relative_to(folder).as_posix(), flags=re.I)
        for path in find_files(folder, IMAGES, 6)
    }
    names = {path: name for path, name in names.items() if not re.search(NOT_MAPS, name, re.I)}
    of_kinds = ({p: n for p, n in names.items() if re.search(kind, p.name)} for kind in KINDS)
    names = next(filter(None, of_kinds), names)
    columns = {
        "id": list(names.values()),
        "subject": [_matched(SUBJECT, name) for name in names.values()],
        "study": [_matched(STUDY, name) for name in names.values()],
        "contrast": _contrasts(list(names.values())),
        "path": [os.path.relpath(path.absolute(), table_folder.resolve()) for path in names],
    }
    kept = {name: cells for name, cells in columns.items() if any(cells) or name == "contrast"}
    return [dict(zip(kept, row, strict=True)) for row in zip(*kept.values(), strict=True)]


def _matched(pattern: str, name: str) -> str:
    match = re.search(pattern, name, re.I)
    return next(filter(None, match.groups())) if match else ""


def _contrasts(names: list[str]) -> list[str]:
    words = [
        re.findall(r"[^/_.;]+", re.sub(f"{SUBJECT}|{REPEAT}", "", name, flags=re.I))
        for name in names
    ]
    common = set.intersection(*map(set, words)) if words else set()
    distinct = [dict.fromkeys(word for word in name if word not in common) for name in words]
    return [
        "_".join(word.removeprefix("contrast-").strip("- ") for word in name) for name in distinct
    ]
