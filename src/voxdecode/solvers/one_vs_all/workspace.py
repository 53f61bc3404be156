"""A basis and its held-out samples in the form that ``splitting.Batch`` steps on."""

from functools import cached_property

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.packed import Packed
from voxdecode.solvers.one_vs_all.basis import Basis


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

    @cached_property
    def columns(self) -> Floats:
        """The features as (feature, sample), for the SVM's pivots."""
        return np.ascontiguousarray(self.features.T)
