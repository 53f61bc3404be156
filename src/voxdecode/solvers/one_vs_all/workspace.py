"""A basis and its held-out samples in the form that ``splitting.Batch`` steps on."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.packed import Packed
from voxdecode.solvers.one_vs_all.basis import Basis
from voxdecode.solvers.one_vs_all.hessians import Pairs

# With a rare label, a whole class can lie on the margin. Margins that differ a little cannot tie.
JITTER = 1e-8


class Exact(NamedTuple):
    """The float64 arrays that the SVM's pivots work on."""

    features: Floats  # (sample, feature), padded with zeros so that loops need no scalar tail
    columns: Floats  # (feature, sample)
    margins: Floats

    @classmethod
    def of(cls, features: Floats) -> "Exact":
        padded = np.pad(features, ((0, 0), (0, -features.shape[1] % 8)))
        margins = 1 + JITTER * np.sin(np.arange(len(features)) ** 2)
        return cls(np.ascontiguousarray(padded), np.ascontiguousarray(features.T), margins)


class Workspace:
    """Made once per fold and shared by every labelling. ``held`` is (sample, feature).

    Training features are whitened, that is, divided by ``lengths``, which makes their columns
    orthogonal. Held-out ones are scaled so that a typical error in the weights moves each of
    their scores as much as it moves the whitened training scores.
    """

    def __init__(self, basis: Basis, held: Floats):
        spectrum = basis.spectrum
        self.features = basis.features
        self.spectrum = spectrum.astype(np.float32)
        self.typical = float(np.median(spectrum)) if len(spectrum) else 0.0
        self.lengths = np.sqrt(basis.metric).astype(np.float32)
        whitened = basis.features / self.lengths[:, None]
        self.project, self.score = Packed(whitened), Packed(whitened.T)

        error_profile = spectrum / (spectrum + self.typical) ** 2
        reach = np.sqrt(held**2 @ error_profile)
        training_reach = np.sqrt(spectrum @ error_profile / len(whitened))
        self.blank = reach == 0  # these score 0 whatever the weights
        self.probe = Packed(held.T * training_reach / np.where(self.blank, 1, reach))
        panels = self.score.panels, self.project.panels, self.probe.panels
        self.arrays = (*panels, self.lengths, self.spectrum, self.blank)

    @cached_property
    def exact(self) -> Exact:
        return Exact.of(self.features)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self.features)

    @cached_property
    def whitened_columns(self) -> Floats:
        return np.ascontiguousarray(self.features.T / self.lengths, np.float32)
