"""Which test will decide, how small its p can get, and what would help a weak design."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from voxdecode.config.settings import Analysis
from voxdecode.inference.finding import Obstacle, obstacle
from voxdecode.inputs.survey.findings import Survey

# For each kind of analysis, a function from its settings and its survey to its outlooks.
OUTLOOKS = {
    "classification": "voxdecode.commands.outlooks.prediction:outlooks",
    "regression": "voxdecode.commands.outlooks.prediction:outlooks",
    "roi": "voxdecode.commands.outlooks.within:outlooks",
    "searchlight": "voxdecode.commands.outlooks.within:outlooks",
    "multilabel": "voxdecode.commands.outlooks.label_sets:outlooks",
}


@dataclass(frozen=True)
class Outlook:
    question: str  # what is tested, such as a category set
    test: str  # a few words, such as "permutation of blocks within runs"
    smallest_p: float  # that the design allows, however many permutations run; NaN if unknown
    advice: Sequence[str] = ()  # sentences: what limits the design, and what would lift that


def outlook_lines(analysis: Analysis, survey: Survey) -> Iterator[str]:
    if analysis.kind not in OUTLOOKS:
        return
    alpha, permutations = analysis.alpha, analysis.permutations
    for outlook in resolve_name(OUTLOOKS[analysis.kind])(analysis, survey):
        yield f"Test of {outlook.question}: {outlook.test}."
        if math.isnan(outlook.smallest_p):
            yield "  Its smallest possible p is known once the data are there."
        else:
            least = max(outlook.smallest_p, 1 / (1 + permutations))
            ending = f", so it cannot reach α = {alpha:g}" if least > alpha else ""
            yield f"  Smallest possible p: {least:.2g}{ending}."
        yield from (f"  {sentence}" for sentence in outlook.advice)
    if obstacle(alpha, permutations) in (Obstacle.NO_PERMUTATIONS, Obstacle.FEW_PERMUTATIONS):
        yield f"No verdict is possible below {math.ceil(1 / alpha) - 1} 'permutations'. Raise them."
