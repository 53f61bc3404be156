"""Simulated heads with known geometry, built from nilearn's MNI templates.

A `Head` is the template, given a skull, scalp and neck, then warped, scaled, tilted and shifted.
It can be scanned on any `Grid`::

    head = Head(tilt=(15, -6, 8), scale=(0.92, 0.95, 0.9), warp_mm=4, seed=1)
    t1 = head.t1(HAXBY_T1)
    patterns = {name: [Spot((-54, -22, 8), 12, seed=i)] for i, name in enumerate("ab")}
    bold = head.bold(HAXBY_BOLD, random_motion(4, seed=1), ["rest", "a", "a", "b"], patterns)

Nothing here imports voxdecode, so a mistake in its conventions cannot cancel out.
"""

from dataclasses import dataclass
from functools import cache

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, from_matvec, voxel_sizes
from nilearn import datasets
from scipy import ndimage
from scipy.spatial.transform import Rotation

BRAIN_CENTRE = np.array([0.0, -18.0, 8.0])


def rigid(shift=(0, 0, 0), degrees=(0, 0, 0)):
    """The 4 x 4 matrix that turns about x, y, then z through the origin, and then shifts."""
    return from_matvec(Rotation.from_euler("xyz", degrees, degrees=True).as_matrix(), shift)


@dataclass(frozen=True)
class Grid:
    """A field of view, centred on the scanner's origin.

    A negative voxel size flips that axis, and `oblique` turns the slices, in degrees.
    `header_shift` moves the origin that the file states, but not what the image shows.
    """

    shape: tuple
    voxel_mm: tuple
    oblique: tuple = (0, 0, 0)
    header_shift: tuple = (0, 0, 0)

    @property
    def affine(self):
        """Voxel indices to true scanner millimetres."""
        corner = -np.multiply(self.voxel_mm, np.subtract(self.shape, 1)) / 2
        return rigid(degrees=self.oblique) @ from_matvec(np.diag(self.voxel_mm), corner)

    def points(self):
        """Scanner position of every voxel: shape + (3,)."""
        return apply_affine(self.affine, np.moveaxis(np.indices(self.shape), 0, -1))

    def image(self, values):
        affine = rigid(self.header_shift) @ self.affine
        image = nib.Nifti1Image(np.rint(values).astype(np.int16), affine)
        image.header.set_xyzt_units("mm", "sec")
        return image


# Haxby's shapes and voxel sizes. The shifts are made up: they put the origins far from MNI's and
# from each other.
HAXBY_BOLD = Grid((40, 64, 64), (-3.5, 3.75, 3.75), header_shift=(-68, 118, 118))
HAXBY_T1 = Grid((124, 256, 256), (-1.2, 0.9375, 0.9375), header_shift=(74, -120, -120))
QUICK_T1 = Grid((96, 120, 120), (2, 2, 2))


@dataclass(frozen=True)
class Spot:
    """A random pattern with a grain of about 6 mm that fills a sphere in MNI space."""

    center: tuple
    radius: float
    seed: int
    amplitude: float = 0.03  # standard deviation, as a fraction of the signal

    def at(self, mni):
        offsets = mni - self.center
        inside = np.linalg.norm(offsets, axis=-1) <= self.radius
        grains = np.random.default_rng(self.seed).standard_normal((32, 32, 32))
        pattern = np.zeros(inside.shape)
        pattern[inside] = ndimage.map_coordinates(grains, offsets[inside].T / 6 + 16)
        return self.amplitude * pattern


@dataclass(frozen=True)
class Head:
    """One person in the scanner. With the defaults, the brain is the template's, centred."""

    tilt: tuple = (0, 0, 0)  # degrees about x, y, z
    shift: tuple = (0, 0, 0)  # mm
    scale: tuple = (1, 1, 1)  # real brains are about 0.9 of the template
    warp_mm: float = 0  # largest smooth displacement along each axis
    seed: int = 0

    def to_mni(self, points):
        """The true MNI position of scanner points (..., 3)."""
        upright = apply_affine(np.linalg.inv(rigid(self.shift, self.tilt)), points) / self.scale
        phases = np.random.default_rng(self.seed).uniform(0, 2 * np.pi, (2, 3))
        angles = (2 * np.pi / 130 * upright).astype(np.float32)
        waves = [np.sin(np.roll(angles, k + 1, -1) + phases[k].astype(np.float32)) for k in (0, 1)]
        return upright + self.warp_mm * waves[0] * waves[1] + BRAIN_CENTRE

    def t1(self, grid=QUICK_T1, noise=0.02):
        """A T1-weighted image with skull, scalp, neck, uneven brightness and noise."""
        points = grid.points()
        values = _t1_contrast(self.to_mni(points)) * _shading(points)
        rng = np.random.default_rng([self.seed, 1])
        return grid.image(1000 * np.abs(values + noise * rng.standard_normal(grid.shape)))

    def bold(self, grid, motion, conditions=None, patterns=None, noise=0.01, run=0, tr=2.5):
        """An EPI run of one volume per matrix in `motion` (volumes, 4, 4).

        `motion[t]` takes a point of the resting head to its scanner position in volume t.
        `conditions[t]` names the volume's condition, and `patterns` maps a condition to the
        `Spot`s that it switches on, at once. Give each run its own `run`, which seeds its noise.
        """
        scenes = self._scenes(grid, patterns or {})
        rng = np.random.default_rng([self.seed, 2, run])
        volumes = np.empty((*grid.shape, len(motion)), np.float32, order="F")
        for t, moved in enumerate(motion):
            scene = scenes.get(None if conditions is None else conditions[t], scenes[None])
            to_scene = np.linalg.inv(moved @ _SCENE.affine) @ grid.affine
            clean = ndimage.affine_transform(scene, to_scene, output_shape=grid.shape, order=1)
            volumes[..., t] = np.abs(clean + noise * rng.standard_normal(grid.shape, np.float32))
        image = grid.image(1000 * volumes)
        image.header.set_zooms((*voxel_sizes(image.affine), tr))
        return image

    def _scenes(self, grid, patterns):
        """The resting head under each condition, finely sampled and blurred by a voxel's width."""
        mni, rest = _resting_scene(self)
        sigma = np.abs(grid.voxel_mm).mean() / 2.355 / _SCENE.voxel_mm[0]
        scenes = {None: rest}
        for condition, spots in patterns.items():
            scenes[condition] = rest * (1 + sum(spot.at(mni) for spot in spots))
        return {name: ndimage.gaussian_filter(s, sigma, output="f4") for name, s in scenes.items()}


def random_motion(n_volumes, seed, mm=1.5, degrees=1.5):
    """Matrices (volumes, 4, 4) of a random walk that strays up to `mm` and `degrees` per axis."""
    walk = np.random.default_rng(seed).standard_normal((n_volumes, 6)).cumsum(axis=0)
    walk /= np.abs(walk).max(axis=0)
    return np.array([rigid(mm * step[:3], degrees * step[3:]) for step in walk])


_SCENE = Grid((110, 130, 130), (2, 2, 2))


@cache
def _resting_scene(head):
    points = _SCENE.points()
    mni = head.to_mni(points)
    return mni.astype(np.float32), (_epi_contrast(mni) * _shading(points)).astype(np.float32)


@cache
def _maps():
    """(values, affine) of the templates and of the distance in mm outside the brain."""
    images = {
        "t1": datasets.load_mni152_template(),
        "grey": datasets.load_mni152_gm_template(),
        "white": datasets.load_mni152_wm_template(),
    }
    maps = {name: (image.get_fdata(dtype="f4"), image.affine) for name, image in images.items()}
    t1, affine = maps["t1"]
    brain = ndimage.binary_fill_holes(np.pad(t1[::2, ::2, ::2] > 0.1, 12))
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(~brain, 2), 0.7)
    return maps | {"outside": (depth, affine @ from_matvec(2 * np.eye(3), [-24] * 3))}


def _look_up(name, mni):
    values, affine = _maps()[name]
    voxels = np.moveaxis(apply_affine(np.linalg.inv(affine), mni), -1, 0)
    return ndimage.map_coordinates(values, voxels, order=1, mode="nearest")


def _neck_and_face(mni, outside):
    x, y, z = np.moveaxis(mni, -1, 0)
    neck = (np.hypot(x / 58, (y + 30) / 62) < 1) & (z < -30)
    face = np.sqrt((x / 58) ** 2 + ((y - 35) / 50) ** 2 + ((z + 65) / 55) ** 2) < 1
    return (neck | face) * (outside > 8) * (1 + 0.3 * np.sin(x / 5) * np.sin(y / 7 + z / 9))


def _t1_contrast(mni):
    outside = _look_up("outside", mni)
    # Fluid, dark bone around its marrow, then fat that is brighter than white matter.
    layers = np.interp(outside, [0, 2, 4, 6, 8, 11, 14, 16], [0, 0.2, 0.05, 0.4, 0.1, 1.3, 0.9, 0])
    return np.maximum(_look_up("t1", mni) + layers, 0.6 * _neck_and_face(mni, outside))


def _epi_contrast(mni):
    outside, grey, white = (_look_up(name, mni) for name in ("outside", "grey", "white"))
    fluid = np.clip(1 - outside / 2 - grey - white, 0, 1)
    scalp = np.interp(outside, [8, 11, 14, 16], [0, 0.15, 0.15, 0])
    # EPI loses its signal above the sinuses.
    dropout = 1 - 0.8 * np.exp(-((mni - [0, 35, -25]) ** 2).sum(axis=-1) / (2 * 14**2))
    brain = (1.2 * fluid + grey + 0.75 * white) * dropout
    return brain + np.maximum(scalp, 0.1 * _neck_and_face(mni, outside))


def _shading(points):
    """A coil's uneven sensitivity: about 20% across the head."""
    return np.exp(points @ [0.0006, -0.001, 0.0008])
