"""Spatially regularised logistic regression for one label, through nilearn's SpaceNet."""

import warnings
from dataclasses import dataclass, replace

import nibabel
import numpy as np
from nilearn.decoding import SpaceNetClassifier
from nilearn.image import crop_img
from nilearn.masking import unmask

from voxdecode.across.decoders.predictors import LinearPredictor, lengths
from voxdecode.across.folds import inner_sides, outer_sides
from voxdecode.across.prediction.scaling import filled_from
from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume


@dataclass(frozen=True)
class Structured:
    penalty: str  # graph-net or tv-l1
    maps: Floats  # (sample, voxel)
    space: Space
    unit: bool

    def held_out_scores(self, truth: Bools, folds: Ints, gapped: Floats | None = None) -> Floats:
        """Score each sample in its outer fold, for (sample,) truth and (outer, sample) folds.

        `gapped` holds the maps with NaN in their gaps, if they have any.
        """
        scores = np.empty(len(truth))
        for inner in folds:
            (train, test), own = outer_sides(inner), self
            if gapped is not None:
                blocks = list(filled_from(gapped, train).blocks())
                own = replace(self, maps=np.hstack(blocks, dtype=np.float32))
            scores[test] = own.fit(truth, inner).scores(own.maps[test])[:, 0]
        return scores

    def fit(self, truth: Bools, inner: Ints) -> LinearPredictor:
        """Fit the samples that are in an inner fold. SpaceNet averages each fold's best fit."""
        train = inner >= 0
        maps, classes = self.maps[train], truth[train]
        maps /= lengths(maps, self.unit)[:, None]
        # SpaceNet would standardise a test set by its own values, and its intercept assumes
        # centred maps. So the scaling is done here, and folded into the weights.
        mean = maps.mean(axis=0, dtype=np.float64)
        maps -= mean
        spread = float(maps.std())
        if classes.all() or not classes.any() or spread == 0:
            return LinearPredictor(0 * mean[None], np.array([2 * classes.mean() - 1]), self.unit)
        fitted = self._space_net(maps / spread, classes, inner[train])
        weights = fitted.coef_ / spread
        return LinearPredictor(weights, fitted.intercept_ - weights @ mean, self.unit)

    def _space_net(self, maps: Floats, classes: Bools, inner: Ints) -> SpaceNetClassifier:
        assert isinstance(self.space, Volume)
        inside = self.space.on_grid(np.ones(len(self.space), np.int8))
        whole = nibabel.Nifti1Image(inside, self.space.grid.affine)
        mask = crop_img(whole, copy_header=True)
        model = SpaceNetClassifier(
            self.penalty, mask=mask, standardize=False, cv=_usable_folds(classes, inner)
        )
        with warnings.catch_warnings(action="ignore"):  # on constant maps along its path
            return model.fit(unmask(maps, mask), classes.astype(int))


def _usable_folds(classes: Bools, inner: Ints) -> list[tuple[Ints, Ints]]:
    """A fold needs both classes on both sides. With none such, tune on the training samples."""
    sides = inner_sides(inner)
    usable = [pair for pair in sides if all(len(set(classes[side])) == 2 for side in pair)]
    rows = np.arange(len(classes))
    return usable or [(rows, rows)]
