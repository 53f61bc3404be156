"""Draw the kinds of experiment that labs run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from voxdecode.arrays import Ints

BLOCKS: dict[str, Any] = {"patterns": "volumes", "durations": [(12,), (16,)], "rest": [4, 8, 12]}
TRIALS: dict[str, Any] = {"patterns": "trial-betas", "durations": [(0.5,), (1,)], "rest": [2, 3, 5]}


@dataclass(frozen=True)
class Experiment:
    """Tuples hold a value for each condition, and go round if they are shorter."""

    patterns: str
    counts: tuple[int, ...]  # events in a run
    durations: tuple[float, ...]
    rest: float  # seconds between events
    orders: str = "random"  # see `draw_orders`
    subjects: int = 1
    runs: int = 4
    jitter: float = 0.0  # the most seconds added to a rest
    missing: float = 0.0  # the chance that a subject lacks a run
    errors: float = 0.0  # the share of events that are logged as errors, or not at all
    censored: tuple[float, ...] = (0.0,)  # the share of a condition's volumes
    table: str = ""  # the patterns are given as betas: "plain", or with an "onset"
    classifier: str = "svm"
    voxels: int = 30
    # What is true without an effect. Sizes are SDs over voxels, in units of the noise.
    autocorrelation: float = 0.4
    common: float = 1.0  # the response that all conditions share
    position: float = 0.0  # a pattern for each place in the run, and one that grows through it
    slower: float = 0.0  # seconds by which the first condition's responses are
    jerks: float = 0.0  # the head's, in the first condition

    @classmethod
    def draw(cls, rng: Generator, **choices: Any) -> "Experiment":
        """Pick one item of each list. Other values are taken as they are."""
        picked = {
            key: value[rng.integers(len(value))] if isinstance(value, list) else value
            for key, value in choices.items()
        }
        return cls(**picked)

    @property
    def conditions(self) -> list[str]:
        return list("abcdefgh"[: len(self.counts)])


def draw_orders(experiment: Experiment, rng: Generator) -> list[list[Ints]]:
    """Return each subject's runs, as the codes of their events' conditions."""
    counts, kind, runs = experiment.counts, experiment.orders, range(experiment.runs)
    codes, classes = np.repeat(np.arange(len(counts)), counts), len(counts)
    lists = [rng.permutation(codes) for _ in runs]
    turns = np.arange(len(codes))
    # ABAB, or ABBA
    cycle = turns % classes if rng.random() < 0.5 or classes > 2 else (turns + 1) // 2 % 2

    def order(run: int) -> Ints:
        match kind:
            case "random":
                return rng.permutation(codes)
            case "streaky":
                changes = rng.integers(1, classes, len(codes)) * (rng.random(len(codes)) < 0.3)
                changes[len(codes) // 2] = 1
                return (rng.integers(classes) + changes.cumsum()) % classes
            case "shared" | "two lists" | "fixed":
                return lists[run % {"shared": len(lists), "two lists": 2, "fixed": 1}[kind]]
            case "alternating":
                return (cycle + run) % classes
            case "lopsided":
                return (cycle + (run == 1)) % classes
        raise ValueError(kind)

    subjects = [[order(run) for run in runs] for _ in range(experiment.subjects)]
    for own in subjects:
        if rng.random() < experiment.missing:
            del own[rng.integers(len(own))]
    return subjects
