"""One row of the calibration study."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

ALPHA = 0.05
PAPER = "paper: "  # starts the name of a test that is shown for comparison and decides nothing


@dataclass(frozen=True)
class Case:
    hypothesis: str  # what is true of the simulated data
    effect: bool  # whether a rejection is right, so that its rate is the test's power
    run: Callable[[np.random.Generator], dict[str, bool]]  # one data set -> test -> rejected
