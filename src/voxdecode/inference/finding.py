"""What a test allows one to say. The workflow, the API and the calibration study all ask here."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from voxdecode.inference.permutation import TIE


class Status(StrEnum):
    FOUND = "significant"
    NOT_FOUND = "not significant"
    CONFOUNDED = "confounded"
    UNTESTED = "cannot be tested"


@dataclass(frozen=True)
class Finding:
    """Reasons and doubts are members of each kind's own StrEnum, which report/ puts into words."""

    status: Status
    p: float = math.nan
    reason: StrEnum | None = None  # why it is confounded, or cannot be tested
    doubts: tuple[StrEnum, ...] = ()  # what else may explain it, such as an audited confound

    @property
    def found(self) -> bool:
        return self.status is Status.FOUND

    @property
    def outcome(self) -> Literal["yes", "no", "caution"]:
        """As in summary.json: `yes` needs a valid test that passed, and no doubt."""
        if self.status is Status.NOT_FOUND:
            return "no"
        return "yes" if self.found and not self.doubts else "caution"


class Obstacle(StrEnum):
    """Why no test can pass, in any kind of analysis."""

    NO_PERMUTATIONS = "no permutations were run"
    FEW_PERMUTATIONS = "the permutations are too few"
    FEW_RELABELLINGS = "the design allows too few distinct relabellings"
    UNDEFINED = "the score is undefined"


def obstacle(alpha: float, permutations: int, smallest_p: float = 0.0) -> Obstacle | None:
    """Judge a test before its scores are known. `smallest_p` is the least the design allows."""
    if not permutations:
        return Obstacle.NO_PERMUTATIONS
    if smallest_p > alpha + TIE:
        return Obstacle.FEW_RELABELLINGS
    return Obstacle.FEW_PERMUTATIONS if 1 / (1 + permutations) > alpha else None


def judge(
    p: float,
    alpha: float,
    *,
    confounded: StrEnum | None = None,
    untestable: StrEnum | None = None,
    doubts: tuple[StrEnum, ...] = (),
) -> Finding:
    """The design speaks first, whatever the p value; doubts concern only what is found."""
    if confounded:
        return Finding(Status.CONFOUNDED, reason=confounded)
    if untestable or math.isnan(p):
        return Finding(Status.UNTESTED, reason=untestable or Obstacle.UNDEFINED)
    return Finding(Status.FOUND, p, doubts=doubts) if p <= alpha else Finding(Status.NOT_FOUND, p)
