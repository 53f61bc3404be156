"""Find a brain in an image, wherever its header puts it.

Registration only improves on its start, and a header's origin can be anywhere. A centre of mass is
little better, since it depends on how much neck was scanned. So try every shift, by FFT, for each
of a grid of rotations.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import fft, ndimage

from voxdecode.arrays import Floats
from voxdecode.preprocess.volumes import Volume, grown, rigid

VOXEL_MM = 8
PITCHES = (-45, -30, -15, 0, 15, 30, 45)
ROLLS = YAWS = (-30, -15, 0, 15, 30)
PADDING = 6  # voxels by which the brain may stick out of the image


def likely_poses(model: Volume, brain: Volume, image: Volume, scale: float = 1) -> list[Floats]:
    """Matrices from `model` to `image`, best first by correlation in and just around `brain`.

    The dark rim around the brain takes part, and the scalp and neck beyond it do not.
    """
    window = brain.with_values(grown(brain, 4))
    centre = window.points()[window.values > 0].mean(axis=0)
    model, window = model.blurred_to(VOXEL_MM), window.blurred_to(VOXEL_MM)
    scene = _Scene(image)
    matches = [scene.best_shift(model, window, turn) for turn in _turns(centre, scale)]
    return [pose for _, pose in sorted(matches, key=lambda match: -match[0])]


def _turns(centre: Floats, scale: float) -> Iterator[Floats]:
    """Matrices that take `centre` to the origin, and scale and turn about it."""
    for degrees in product(PITCHES, ROLLS, YAWS):
        turn = rigid(np.radians([0, 0, 0, *degrees]), np.zeros(3))
        yield turn @ from_matvec(scale * np.eye(3), -scale * centre)


class _Scene:
    """The coarse image, ready to be correlated with many models."""

    side = 29  # of the cube that holds a turned model, in voxels
    cube = from_matvec(VOXEL_MM * np.eye(3), [-VOXEL_MM * (side // 2)] * 3)

    def __init__(self, image: Volume) -> None:
        self.image = image.regridded(VOXEL_MM)
        self.shape = [
            fft.next_fast_len(max(n + PADDING, self.side), True) for n in self.image.shape
        ]
        values = self.image.values / self.image.values.max()
        self.spectrum, self.squares = (fft.rfftn(v, self.shape) for v in (values, values**2))

    def best_shift(self, model: Volume, window: Volume, turn: Floats) -> tuple[float, Floats]:
        """The highest weighted correlation over all shifts, and the pose that reaches it."""
        pattern, weights = (self._turned(volume, turn) for volume in (model, window))
        weights /= weights.sum()
        pattern -= (weights * pattern).sum()
        pattern /= np.sqrt((weights * pattern**2).sum())
        of_pattern, of_weights = (
            fft.rfftn(values, self.shape).conj() for values in (weights * pattern, weights)
        )
        covariance = fft.irfftn(self.spectrum * of_pattern, self.shape)
        mean = fft.irfftn(self.spectrum * of_weights, self.shape)
        variance = fft.irfftn(self.squares * of_weights, self.shape) - mean**2
        # The floor keeps empty air, which has no variance, from matching.
        correlation = covariance / np.sqrt(np.maximum(variance, 0.05 * variance.max()))
        corner = np.array(np.unravel_index(correlation.argmax(), self.shape))
        middle = (corner + self.side // 2 + PADDING // 2) % self.shape - PADDING // 2
        shift = from_matvec(np.eye(3), apply_affine(self.image.affine, middle))
        return float(correlation.max()), shift @ turn

    def _turned(self, volume: Volume, turn: Floats) -> Floats:
        to_voxels = np.linalg.inv(turn @ volume.affine) @ self.cube
        shape = (self.side,) * 3
        return ndimage.affine_transform(volume.values, to_voxels, output_shape=shape, order=1)
