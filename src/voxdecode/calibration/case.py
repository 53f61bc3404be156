"""One row of the calibration study."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.random import Generator

ALPHA = 0.05
DATA_SETS = 200  # of each case, without an effect


@dataclass(frozen=True)
class Case:
    """A kind of study. Each call draws a new design and its data, and runs the real verdict rule.

    `decide(rng, effect)` says whether the verdict claims an effect. Without `effect` the claim is
    false. With it, the same kind of study holds a real one, and declining to test is a miss.
    """

    design: str  # a few words for the table
    decide: Callable[[Generator, bool], bool]
    paper: Callable[[Generator], bool] | None = None  # a paper's test, on data without an effect
