"""One split's held-out scores and nulls, and the tests that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxdecode.across.folds import TEST, groups_of
from voxdecode.across.multilabel.scoring import SCORES, fold_scores
from voxdecode.arrays import Bools, Floats, Ints, defined_mean
from voxdecode.inference.multilabel.bootstrap import resample_groups, resampled_scores
from voxdecode.inference.permutation import corrected_p_values
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.seeds import generator

CHANCE_MODEL = "popularity"  # a baseline: it gets no verdict and no place in a corrected family


@dataclass(frozen=True)
class ModelResult:
    scores: Floats  # (sample, label), each from the fold that held the sample out
    C: Floats  # (sample, label)
    scrambled: Floats  # (score,), all NaN where the split has no such baseline
    null: Floats  # (permutation, score)

    @classmethod
    def load(cls, fits: Sequence[str], null_blocks: Sequence[str]) -> "ModelResult":
        """Join the files of the training jobs and of the null jobs."""
        saved = [dict(np.load(path)) for path in fits]
        joined = {name: np.concatenate([fit[name] for fit in saved]) for name in saved[0]}
        order, scrambled = np.argsort(joined["rows"]), defined_mean(joined["scrambled"], axis=0)
        null = np.concatenate([np.empty((0, len(scrambled))), *map(np.load, null_blocks)])
        return cls(joined["scores"][order], joined["C"][order], scrambled, null)


@dataclass(frozen=True)
class SplitResult:
    split: str
    design: LabelledSamples
    folds: Ints
    permutations: Ints
    models: dict[str, ModelResult]
    seed: int

    @cached_property
    def by_fold(self) -> Floats:
        """(outer fold, model, score)"""
        truth, models = self.design.truth, self.models.values()
        tests = self.folds == TEST
        return np.array([[fold_scores(truth[t], m.scores[t]) for m in models] for t in tests])

    @cached_property
    def observed(self) -> Floats:
        """(model, score)"""
        return defined_mean(self.by_fold, axis=0)

    @cached_property
    def null(self) -> Floats:
        """(permutation, model, score)"""
        return np.stack([model.null for model in self.models.values()], axis=1)

    @cached_property
    def resampled(self) -> dict[str, Floats]:
        """Each model's (resample, score), on the same resamples so that they can be paired."""
        rng = generator(self.seed, "bootstrap", self.split)
        weights = resample_groups(groups_of(self.design, self.split), rng)
        return {
            name: resampled_scores(self.design.truth, model.scores, self.folds, weights)
            for name, model in self.models.items()
        }

    @cached_property
    def obstacles(self) -> list[str]:
        """For each label, why this split cannot test it, or an empty string."""
        groups, aucs = groups_of(self.design, self.split), self.observed[0, len(SCORES) :]
        reasons = []
        for present, auc in zip(self.design.truth.T, aucs, strict=True):
            if present.all():
                reasons.append("on every map")
            elif len(np.unique(groups[present])) < 2:
                reasons.append(f"in one {self.split} only")
            elif len(self.permutations) and (present[self.permutations] == present).all():
                reasons.append("not moved by any permutation")
            elif np.isnan(auc):
                reasons.append("never both present and absent in a test fold")
            else:
                reasons.append("")
        return reasons

    def corrected(self, family: Bools) -> Floats:
        """Return (model, score) p values, corrected over the decoders and `family`'s scores."""
        members = np.outer([name != CHANCE_MODEL for name in self.models], family)
        p = np.full(members.shape, np.nan)
        p[members] = corrected_p_values(self.observed[members], self.null[:, members])
        return p
