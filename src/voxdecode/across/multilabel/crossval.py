"""Cross-validate one model on real, scrambled and permuted labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from voxdecode.across.folds import TEST, outer_sides
from voxdecode.across.kernels import Rows, load_gram
from voxdecode.across.multilabel.nested import Fit, Training, fit_outer_fold
from voxdecode.across.multilabel.scoring import SCORES, fold_scores
from voxdecode.across.prediction.scaling import filled_from
from voxdecode.across.shuffles import permutations, scrambles
from voxdecode.arrays import Floats, Ints, defined_mean
from voxdecode.data.groups import codes
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.patterns.coverage import Coverage
from voxdecode.seeds import generator

SCRAMBLES = 10
AT_ONCE = 100  # permutations whose solvers' state a job keeps in memory together
# With these splits every contrast is seen in training, so any labelling of them can be learnt.
RECOGNISING_SPLITS = ("image", "subject")


@dataclass(frozen=True)
class CrossValidation:
    """Scores are vectors laid out as `fold_scores` returns them."""

    model: str
    gram: Floats | Rows
    design: LabelledSamples
    split: str
    folds: Ints
    training: Training
    seed: int
    gapped: Floats | None = field(default=None, kw_only=True)  # the maps, if some values are NaN

    @classmethod
    def of_job(cls, files: Any, wildcards: Any, settings: dict[str, Any]) -> "CrossValidation":
        """Load what a training or null job names."""
        return cls(
            wildcards.model,
            load_gram(files.gram),
            LabelledSamples.load(files.design),
            wildcards.split,
            np.load(files.folds),
            Training(settings["scaling"], settings["tune_on"]),
            settings["seed"],
            gapped=Coverage.load(files.used).reopened(np.load(files.features, mmap_mode="r")),
        )

    def held_out(self, outers: range) -> dict[str, Any]:
        """Fit the real labels in these outer folds, and return what `ModelResult.load` joins."""
        shape = self.design.truth.shape
        scores, costs, tested = np.zeros(shape), np.zeros(shape), np.zeros(shape[0], bool)
        for outer in outers:
            test = self.folds[outer] == TEST
            fit = self._fit(outer, np.arange(len(test))[None], ["observed"])
            scores[test], costs[test], tested[test] = fit.scores[0], fit.C[0], True
        scrambled = np.reshape(list(map(self.scrambled, outers)), (-1, len(SCORES) + shape[1]))
        rows = np.flatnonzero(tested)
        return {"rows": rows, "scores": scores[rows], "C": costs[rows], "scrambled": scrambled}

    def scrambled(self, outer: int) -> Floats:
        """One fold's mean scores when the contrasts have swapped their label sets.

        NaN where the split holds contrasts out, or where labels vary within a contrast.
        """
        contrasts = codes(self.design.contrasts)
        label_sets = np.unique(np.column_stack([contrasts, self.design.truth]), axis=0)
        if self.split not in RECOGNISING_SPLITS or len(label_sets) > contrasts.max() + 1:
            return np.full(len(SCORES) + len(self.design.labels), np.nan)
        givers = scrambles(self.design, self.seed, SCRAMBLES)
        names = [f"scramble {number}" for number in range(SCRAMBLES)]
        return defined_mean(self._score(outer, givers, names), axis=0)

    def null(self, numbers: Sequence[int]) -> Floats:
        """Return (permutation, score), each from the whole analysis with its tuning."""
        return self._mean_scores(permutations(self.design, self.split, self.seed, numbers), numbers)

    def test(self, count: int) -> tuple[Floats, Floats]:
        """Return the observed (score,) and its null (permutation, score), all in one batch."""
        shuffled = permutations(self.design, self.split, self.seed, range(count))
        givers = np.vstack([np.arange(len(self.gram)), shuffled])
        scores = self._mean_scores(givers, ["observed", *range(count)])
        return scores[0], scores[1:]

    def _mean_scores(self, givers: Ints, names: Sequence[str | int]) -> Floats:
        by_fold = [self._score(outer, givers, names) for outer in range(len(self.folds))]
        return defined_mean(np.stack(by_fold), axis=0)

    def _fit(self, outer: int, givers: Ints, names: Sequence[str | int]) -> Fit:
        rngs = [generator(self.seed, self.model, self.split, outer, name) for name in names]
        truths, inner = self.design.truth[givers], self.folds[outer]
        return fit_outer_fold(self.model, self._gram(inner), truths, inner, self.training, rngs)

    def _gram(self, inner: Ints) -> Floats | Rows:
        if self.gapped is None:
            return self.gram
        blocks = filled_from(self.gapped, outer_sides(inner)[0]).blocks()
        if isinstance(self.gram, Rows):
            return Rows(np.hstack(list(blocks)))
        return np.asarray(sum(block @ block.T for block in blocks))

    def _score(self, outer: int, givers: Ints, names: Sequence[str | int]) -> Floats:
        truths = self.design.truth[givers[:, self.folds[outer] == TEST]]
        return fold_scores(truths, self._fit(outer, givers, names).scores)
