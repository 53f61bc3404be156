"""From simulated subjects to the finding, by the same steps as the workflow."""

from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

import pandas as pd

from voxdecode.calibration.case import ALPHA
from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.inference.finding import Finding
from voxdecode.inference.null import NullScores
from voxdecode.inference.within.design import (
    GROUP,
    audit_table,
    design_of,
    design_table,
    prevalence_table,
)
from voxdecode.inference.within.findings import Reach, finding, reach
from voxdecode.within.audit import audit_accuracies, audit_null
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import audited
from voxdecode.within.scoring import Scoring, load_sets


@dataclass(frozen=True)
class Tested:
    """One category set of one simulated study, with all voxels as the one region."""

    sets: dict[str, CategorySet]  # by subject
    scoring: Scoring

    @classmethod
    def of(cls, subjects: list[Dataset], category: Category, scoring: Scoring) -> "Tested":
        sets = {str(i): load_sets(own, [category], str(i))[0] for i, own in enumerate(subjects)}
        return cls(sets, scoring)

    @property
    def permutations(self) -> range:
        """Each makes a p of 0.05 possible. One subject's null is coarser, and costs less."""
        return range(39 if len(self.sets) > 1 else 99)

    @cached_property
    def scores(self) -> NullScores:
        def scored(own: CategorySet) -> NullScores:
            values = own.dataset.values
            whole = Neighbourhoods.whole(values.shape[1])
            scores = self.scoring.with_null(values, own, whole, self.permutations)[0].T
            axes = {"roi": ["all"], "categories": [own.name]}
            return NullScores(axes, scores[:1, :1], scores[1:, None, None])

        return NullScores.stack("subject", {name: scored(own) for name, own in self.sets.items()})

    @cached_property
    def audit(self) -> pd.DataFrame:
        def scored(own: CategorySet) -> NullScores:
            axes = {"confound": audited(own.samples), "categories": [own.name]}
            null = audit_null([own], self.scoring.seed, self.permutations)
            return NullScores(axes, audit_accuracies([own]), null)

        parts = {name: scored(own) for name, own in self.sets.items()}
        return audit_table(NullScores.stack("subject", parts))

    def finding(self, with_audit: bool = False) -> Finding:
        """The audit can only cast doubt on what is found, so it waits for that."""
        subject = GROUP if len(self.sets) > 1 else next(iter(self.sets))
        row = SimpleNamespace(subject=subject, **design_of(list(self.sets.values())))
        mean = self.scores.mean("subject")
        setattr(row, self.scoring.measure.name, mean.observed.item())
        test = mean.corrected_p().item(), ALPHA, len(self.permutations)
        plain = finding(row, *test)
        return finding(row, *test, self.audit) if with_audit and plain.found else plain

    def in_most_people(self) -> bool:
        if not self.finding().found:
            return False
        design = design_table({name: [own] for name, own in self.sets.items()})
        p = prevalence_table(self.scores, design, self.audit, ALPHA)["p_majority"].item()
        return reach(True, p, ALPHA) is Reach.MOST
