"""The searchlight on the surface, against one in a volume with as many neighbours."""

from collections.abc import Iterator

import numpy as np

from benchmarks.measure import BOTH_SLICED, Row, timed, warm_cpu
from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.data.greyordinates import Greyordinates
from voxdecode.data.grids import Grid
from voxdecode.data.mesh import Mesh
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.data.volume import Volume
from voxdecode.inputs.surfaces.templates import fsaverage5_mesh
from voxdecode.within.categories import category_sets
from voxdecode.within.decode import Method
from voxdecode.within.scoring import Scoring
from voxdecode.within.spheres import sphere_sizes

GREYORDINATES, CENTRES, PERMUTATIONS = 91_282, 512, 1000
GRID = Grid((24, 24, 24), np.diag([2.0, 2, 2, 1]))


def searchlight() -> Iterator[Row]:
    surface, radius = _greyordinates(), 6
    sizes, finding = timed(sphere_sizes, surface, np.arange(len(surface)), radius)
    volume = Volume.of(np.ones(GRID.shape, bool), GRID.affine)
    inner = np.flatnonzero((np.abs(volume.voxels - 11.5) < 4).all(axis=1))
    [size] = set(volume.within(inner, 4.5).sizes)
    # The stretch of centres whose mean size is nearest to the volume's.
    means = sizes[: len(sizes) // CENTRES * CENTRES].reshape(-1, CENTRES).mean(axis=1)
    nearest = np.abs(means[: surface.layout.n_cortical // CENTRES] - size).argmin()
    ours = _seconds(surface, nearest * CENTRES + np.arange(CENTRES), radius)
    theirs = _seconds(volume, inner, 4.5)
    design = f"8 × 12 betas, {means[nearest]:.0f} vertices"
    work = f"one surface centre, ridge, {PERMUTATIONS} permutations"
    yield Row(work, design, ours, f"a volume's centre of {size} voxels", theirs, BOTH_SLICED)
    whole = f"{GREYORDINATES:,} greyordinates, {radius} mm"
    yield Row("all neighbourhoods", whole, finding, "scoring them", ours * GREYORDINATES)


def _seconds(space: Space, centres: np.ndarray, radius: float) -> float:
    """For each centre, to find its neighbours and to score them."""
    rng, names = np.random.default_rng(0), [*"abcdefgh"]
    conditions = np.concatenate([rng.permutation(names) for _ in range(12)])
    values = rng.standard_normal((len(conditions), len(space)), np.float32)
    dataset = Dataset(values, Samples.of(conditions, np.arange(12).repeat(8)), space)
    [own] = category_sets(dataset, [Category("all", names)], "1")

    def search() -> None:
        columns, spheres = space.within(centres, radius).compact()
        Scoring(method=Method("ridge")).stored(
            values[:, columns], own, spheres, range(PERMUTATIONS)
        )

    return warm_cpu(search) / len(centres)


def _greyordinates() -> Surface:
    """fsaverage5 with each triangle cut in four, and a block of voxels to make up the number."""
    mesh = Mesh.joined([_finer(fsaverage5_mesh(side)) for side in "LR"])
    half, places = len(mesh.points) // 2, np.arange(GREYORDINATES)
    sizes = np.array([half, half, GREYORDINATES - 2 * half])
    structures = np.array(["left", "right", "subcortex"])
    layout = Greyordinates({"L": half, "R": half}, places, structures, sizes, GRID)
    return Surface(places, layout, mesh)


def _finer(mesh: Mesh) -> Mesh:
    sides = np.sort(np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=2)).reshape(-1, 2)
    edges, middles = np.unique(sides, axis=0, return_inverse=True)
    (a, b, c), (ab, bc, ca) = mesh.faces.T, len(mesh.points) + middles.reshape(-1, 3).T
    faces = np.hstack([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]).T
    return Mesh(np.vstack([mesh.points, mesh.points[edges].mean(axis=1)]), faces)
