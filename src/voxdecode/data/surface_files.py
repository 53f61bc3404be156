"""Write maps as GIFTI or CIFTI, with the metadata that Connectome Workbench needs."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel import cifti2, gifti

from voxdecode.arrays import Floats
from voxdecode.data.greyordinates import CORTEX, SIDES, Greyordinates


def write_maps(maps: Floats, layout: Greyordinates, paths: list[Path], name: str) -> None:
    """Write (map, place) values to one CIFTI file, or to a GIFTI file for each hemisphere."""
    names = [f"{name} {number + 1}" for number in range(len(maps))] if len(maps) > 1 else [name]
    if layout.is_cifti:
        matrix = cifti2.Cifti2Matrix()
        matrix.extend([cifti2.ScalarAxis(names).to_mapping(0), _brain_models(layout)])
        image = cifti2.Cifti2Image(maps[:, layout.stored], cifti2.Cifti2Header(matrix))
        image.nifti_header.set_intent("ConnDenseScalar", name="ConnDenseScalar")
        image.to_filename(paths[0])
        return
    for side, path in zip(layout.n_vertices, paths, strict=True):
        arrays = [
            gifti.GiftiDataArray(values, meta={"Name": title})
            for values, title in zip(maps[:, layout.span(side)], names, strict=True)
        ]
        about = gifti.GiftiMetaData(AnatomicalStructurePrimary=f"Cortex{SIDES[side].title()}")
        gifti.GiftiImage(darrays=arrays, meta=about).to_filename(path)


def read_maps(layout: Greyordinates, paths: list[Path]) -> Floats:
    """Return the (map, place) values that `write_maps` wrote."""
    images: list[Any] = [nibabel.load(path) for path in paths]
    if not layout.is_cifti:
        return np.hstack([[array.data for array in image.darrays] for image in images])
    maps = np.zeros((images[0].shape[0], layout.n_places), np.float32)
    maps[:, Greyordinates.of_cifti(images[0].header.get_axis(1)).stored] = images[0].get_fdata()
    return maps


@lru_cache(1)
def _brain_models(layout: Greyordinates) -> Any:
    vertices, voxels = np.full(len(layout.stored), -1), np.full((len(layout.stored), 3), -1)
    names = layout.structures.repeat(layout.sizes)
    for side in layout.n_vertices:
        vertices[names == CORTEX[side]] = (
            layout.stored[names == CORTEX[side]] - layout.span(side)[0]
        )
    volume = {}
    if grid := layout.grid:
        flat = layout.stored[vertices < 0] - layout.n_cortical
        voxels[vertices < 0] = np.column_stack(np.unravel_index(flat, grid.shape))
        volume = {"affine": grid.affine, "volume_shape": grid.shape}
    counts = {CORTEX[side]: n for side, n in layout.n_vertices.items()}
    return cifti2.BrainModelAxis(names, voxels, vertices, nvertices=counts, **volume).to_mapping(1)
