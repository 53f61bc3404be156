"""What can be measured in a neighbourhood. The rest of the engine knows measures only from here."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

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
    function: str  # a `Score`, imported only by the jobs that call it
    chance: Callable[[int], float]  # from the number of classes
    steps: int | None = None  # a searchlight stores whole 1/steps, as int16; or else float32

    @property
    def score(self) -> Score:
        return resolve_name(self.function)

    def text(self, value: float) -> str:
        return f"{value:.0%}" if self.unit == "%" else f"{value:.3g} {self.unit}".strip()


ACCURACY = Measure(
    name="accuracy",
    label="balanced accuracy",
    unit="%",
    function="voxdecode.within.accuracy:accuracy",
    chance=lambda classes: 1 / classes,
    steps=10080,  # the usual counts of samples divide it, so their ties stay exact
)
MEASURES = {measure.name: measure for measure in (ACCURACY,)}
