"""Draft an ROI analysis from a BIDS folder or a table of betas."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.affines import apply_affine, voxel_sizes

from voxdecode.commands.drafts.atlas import atlas_keys
from voxdecode.commands.drafts.draft import Draft, find_table
from voxdecode.commands.drafts.regions import found_regions, mask_files
from voxdecode.commands.drafts.surfaces import draft_on_surface
from voxdecode.data.grids import Grid
from voxdecode.inputs.betas import REQUIRED, read_betas
from voxdecode.inputs.bold.bids import BidsFile, Layout, in_one_form, read_json
from voxdecode.inputs.bold.find_runs import CONFIG_KEYS, UNNAMED, USUAL_VERSIONS, VERSIONS
from voxdecode.inputs.bold.folders import data_sets_in, open_layouts
from voxdecode.inputs.bold.registrable import require_registrable
from voxdecode.inputs.images import Image, open_any, open_image
from voxdecode.inputs.problems import noting
from voxdecode.inputs.spaces import space_of
from voxdecode.inputs.surfaces.files import SurfaceImage

BEST_ECHO_TIME = 0.03  # seconds, at 3 T
MNI_SPHERES = [
    {"name": "fusiform", "role": "target", "center": [40, -52, -18], "radius": 12, "space": "mni"},
    {
        "name": "white matter",
        "role": "control",
        "center": [-26, -12, 34],
        "radius": 12,
        "space": "mni",
    },
]


def draft_bold(folder: Path) -> Iterator[Draft]:
    """Yield drafts with ever more general regions, or none if the folder holds no runs."""
    draft, masks = Draft("roi"), mask_files(folder)
    if betas := find_table(folder, "betas", REQUIRED):
        draft.set("betas", str(betas))
        image = open_any(read_betas(str(betas)).paths("path")[0])
    elif scan := _set_bids(draft, folder):
        image = open_any(scan.path)
        if not (scan.is_derived or isinstance(image, SurfaceImage)):
            needed = _needs_preprocessing(scan, image, list(masks.values()))
            draft.set("preprocess", needed, "true realigns raw runs and moves them to MNI space")
    else:
        return
    example = [{"name": "two", "conditions": ["face", "house"]}]
    draft.offer("categories", example, "default: all conditions")
    draft.offer("permutations", 100, "for a quick look; the default is 1000")

    if isinstance(image, SurfaceImage):
        yield from draft_on_surface(draft, folder, image)
        return
    for keys, count in atlas_keys(folder):
        own = deepcopy(draft)
        for key, path in keys.items():
            own.set(key, path, f"{count} parcels, found in the folder" if key == "atlas" else "")
        yield own.offer("rois", MNI_SPHERES[1:], "regions, such as controls, may stand beside it")
    found, remarks = found_regions(masks)
    draft.remark(remarks)
    for rois, comment in _regions(found, image, draft.keys.get("preprocess", False)):
        yield deepcopy(draft).set("rois", rois, comment)
        if rois is found:  # what follows serves only if these do not
            paths = ", ".join(roi["mask"] for roi in found)
            draft.remark([f"Not used, as some do not fit every subject's images: {paths}"])
    if "space" not in draft.keys:  # a sphere in a subject's own space must say so
        own = deepcopy(draft).set("space", "native", "or MNI152, if the images are normalised")
        yield own.set("rois", rois, comment)
    example = [{"name": "mine", "mask": "masks/sub-{subject}.nii.gz"}]
    yield replace(draft, kind="searchlight").offer("rois", example, "these need `kind: roi`")


def _set_bids(draft: Draft, folder: Path) -> BidsFile | None:
    """Choose among tasks, spaces and other versions. Return one scan of those chosen."""
    if not data_sets_in(folder):
        return None
    layouts = open_layouts(str(folder), None, preprocess=False)
    scans = [scan for s in layouts[0].subjects() for scan in layouts[0].images(s, "func", "bold")]
    with_events = [s for s in scans if any(at.inherited(s.entities, "events") for at in layouts)]
    if not (scans := with_events or scans):
        return None
    elsewhere = f"with the runs in {layouts[0].root}" if layouts[0].root != folder else ""
    draft.set("bids", str(folder), elsewhere)
    entities, hints = {}, []
    for key in (key for key in ("task", *VERSIONS) if key != "hemi"):
        if key == "cohort":  # the space is chosen
            scans = in_one_form(scans)
        counts = Counter(scan.entities.get(key, UNNAMED) for scan in scans)
        forms = {
            scan.entities.get(key, UNNAMED): scan.form
            for scan in sorted(scans, key=lambda s: -s.form)
        }
        chosen, *others = sorted(counts, key=lambda v: (forms[v], _rank(key, v), -counts[v]))
        if key == "echo" and others:
            chosen = _best_echo(scans, layouts)
            others = sorted(set(counts) - {chosen})
            hints.append(
                f"of the echoes {', '.join(sorted(set(counts) - {UNNAMED}))}, "
                + ("their combination" if chosen == UNNAMED else "the one with most BOLD contrast")
            )
        scans = [scan for scan in scans if scan.entities.get(key, UNNAMED) == chosen]
        if key in CONFIG_KEYS and (others or (key == "task" and chosen != UNNAMED)):
            draft.set(CONFIG_KEYS[key], chosen, f"or {', '.join(others)}" if others else "")
        elif others and chosen != USUAL_VERSIONS.get(key):
            entities[key] = chosen
    if entities:
        draft.set("entities", entities, "; ".join(hints) or "one of several versions of each run")
    return scans[0]


def _best_echo(scans: list[BidsFile], layouts: list[Layout]) -> str:
    """Prefer the echoes' combination, then the echo time nearest grey matter's T2*."""
    echoes = {scan.entities.get("echo", UNNAMED): scan for scan in scans}
    if UNNAMED in echoes:
        return UNNAMED
    times = {}
    for echo, scan in echoes.items():
        for layout in reversed(layouts):
            for sidecar in layout.inherited(scan.entities, "bold", (".json",)):
                if isinstance(time := read_json(sidecar).get("EchoTime"), int | float):
                    times[echo] = time / 1000 if time > 1 else time
    if len(set(times.values())) < len(echoes):
        return sorted(echoes)[1]
    return min(times, key=lambda echo: abs(times[echo] - BEST_ECHO_TIME))


def _rank(key: str, value: str) -> tuple[bool, bool]:
    return not (value.startswith("MNI") or value == USUAL_VERSIONS.get(key)), value == UNNAMED


def _needs_preprocessing(scan: BidsFile, image: Image, masks: list[Path]) -> bool:
    """Only a whole head can be normalised. Confounds, or masks on its grid, show earlier work."""
    obstacles: list[str] = []
    with noting(obstacles):
        require_registrable(image)
    grid = Grid.of(image)
    worked_on = any(scan.path.parent.glob("*confounds*")) or any(
        grid.matches(Grid.of(open_image(mask))) for mask in masks[:1]
    )
    return not (obstacles or worked_on or space_of(image) == "mni")


def _regions(
    found: list[dict[str, Any]], image: Image, normalised: bool
) -> Iterator[tuple[list[dict[str, Any]], str]]:
    if found:
        yield found, "found in the folder; give `role: control` to those that should carry nothing"
    if normalised or space_of(image) == "mni":
        yield MNI_SPHERES, "examples in MNI space: put your own here, or use `mask: FILE`"
    grid = Grid.of(image)
    centre = apply_affine(grid.affine, np.array(grid.shape) // 2).round().astype(int).tolist()
    radius = round(4 * float(voxel_sizes(grid.affine).max()))
    sphere = {"name": "middle", "role": "target", "center": centre, "radius": radius}
    yield [sphere], "an example in the middle of the images: put your own here, or `mask: FILE`"
