"""What can be measured in a neighbourhood. The rest of the engine knows measures only from here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.within.decode import Folds, Method

# From (sample, column) values and (labelling, sample) class codes, with -1 for a sample left out,
# to (neighbourhood, labelling) scores. Higher is better. No neighbourhood is empty, and none of
# them, nor any labelling, may affect another's score.
Score = Callable[[Floats, Neighbourhoods, Ints, Folds, Method], Floats]


@dataclass(frozen=True)
class Measure:
    name: str  # of its column in tables, and of its maps
    label: str  # in prose and on axes
    unit: str  # "%" shows a share as a percentage
    function: str | Score  # by name, it is imported only by the jobs that call it
    chance: Callable[[int], float]  # from the number of classes
    # From (labelling, run, class) counts of samples to how far noise scatters the score, in ratio.
    spread: Callable[[Ints], Floats]
    steps: int | None = None  # a searchlight stores whole 1/steps, as int16; or else float32

    @property
    def score(self) -> Score:
        return resolve_name(self.function) if isinstance(self.function, str) else self.function

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def factor(self) -> int:
        """From a score to its place on an axis."""
        return 100 if self.unit == "%" else 1

    @property
    def axis_label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, score: float) -> str:
        if math.isnan(score):
            return "n/a"
        return f"{score:.1%}" if self.unit == "%" else f"{score:.3g}"

    def change_text(self, difference: float) -> str:
        """A difference of percentages is in points."""
        return f"{100 * difference:+.1f}" if self.unit == "%" else f"{difference:+.3g}"


ACCURACY = Measure(
    name="accuracy",
    label="balanced accuracy",
    unit="%",
    function="voxdecode.within.accuracy:accuracy",
    chance=lambda classes: 1 / classes,
    # A variance, not an SD: a block's volumes share noise, so a rare class scatters the more.
    spread=lambda counts: (1 / np.maximum(counts.sum(axis=1), 1)).sum(axis=1),
    steps=10080,  # the usual counts of samples divide it, so their ties stay exact
)


def _distance_spread(counts: Ints) -> Floats:
    """The score is a mean over the pairs of a run's samples that differ in class."""
    sizes = np.maximum(counts.sum(axis=2, keepdims=True), 1)
    return 1 / np.maximum((counts * (1 - counts / sizes)).sum(axis=(1, 2)), 1e-9)


DISTANCE = Measure(
    name="distance",
    label="cross-validated distance",
    unit="",
    function="voxdecode.within.distance.score:distance",
    chance=lambda classes: 0.0,
    spread=_distance_spread,
)
MEASURES = {measure.name: measure for measure in (ACCURACY, DISTANCE)}
# The config keys that decide a score.
SCORING_KEYS = ("measure", "classifier", "normalisation", "seed")
