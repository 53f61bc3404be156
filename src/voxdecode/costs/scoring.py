"""What it costs to score one neighbourhood, be it a region, a parcel or a sphere."""

from dataclasses import dataclass
from typing import Self

from voxdecode.config.settings import Category, WithinAnalysis
from voxdecode.costs.steps import Step
from voxdecode.inputs.conditions import wanted_conditions
from voxdecode.inputs.survey.findings import Survey
from voxdecode.runtime.batches import batch_names

HAXBY_PATTERNS = 672
VOLUMES_PER_BLOCK = 7
LANE_SECONDS = 5e-11  # one multiplication or addition of ridge, in one of its lanes
BLAS_SECONDS = 5e-11
# One more relabelling, as a share of the SVM's time.
RELATIVE_COST = {"svm": 1, "lda": 0.06, "correlation": 0.03, "logistic": 1.5}
AUDIT_BATCH = 1000


@dataclass(frozen=True)
class Work:
    """One subject's cross-validation of one category set."""

    scorer: str  # the classifier, or another measure
    samples: float
    blocks: float
    classes: int
    folds: int
    nulls: int
    in_spheres: bool

    @classmethod
    def of(cls, category: Category, analysis: WithinAnalysis, data: Survey) -> Self:
        share = len({*category.conditions, *category.counterparts})
        samples = data.n_samples * share / max(1, len(wanted_conditions(analysis)))
        are_volumes = not analysis.betas and analysis.patterns == "volumes"
        return cls(
            analysis.classifier if analysis.measure == "accuracy" else analysis.measure,
            samples,
            samples / VOLUMES_PER_BLOCK if are_volumes else samples,
            len(category.conditions),
            max(data.n_runs.values(), default=12),
            3 if category.test else 1,
            analysis.kind == "searchlight",
        )

    def setup(self, voxels: float) -> float:
        """The seconds that a neighbourhood takes before any labelling."""
        n, p, folds = self.samples, voxels, self.folds
        if self.scorer == "ridge":
            primal = 2 * n * p**2 + folds * p**3 / 6 + n * self.blocks * p
            dual = n**2 * p / 2 + (folds / 6 + 1) * n**3 * (1 - 1 / folds) ** 2
            return 1e-5 + LANE_SECONDS * (min(primal, dual) + 50 * n * p)
        if self.scorer == "distance":
            if self.in_spheres:
                return 6e-6 + 2.5e-8 * n
            return 3e-4 + 2 * BLAS_SECONDS * (n + 3 * self.blocks) * p * min(n, p)
        products = BLAS_SECONDS * n**2 * p / 4
        return products + (0 if self.scorer == "svm" else 5e-4 + 10 * BLAS_SECONDS * min(n, p) ** 3)

    def labelling(self, voxels: float) -> float:
        """The seconds of one more labelling."""
        if self.scorer == "ridge":
            return (
                LANE_SECONDS
                * self.samples
                * (self.blocks * (1 - 1 / self.classes) + 2 * self.classes)
            )
        if self.scorer == "distance":
            # A voxel has eight stencils, and a region no more features than blocks.
            features = 8 if self.in_spheres else min(voxels, self.blocks)
            return 1e-10 * features * (self.blocks + 10) * (2 if self.nulls > 1 else 1)
        return RELATIVE_COST[self.scorer] * (1e-4 + 2e-3 * (self.samples / HAXBY_PATTERNS) ** 1.6)

    def seconds(self, voxels: float, permutations: int = 0, batches: int = 1) -> float:
        fits = batches * (2 * self.nulls - 1 if permutations else 1)
        return fits * (self.setup(voxels) + self.labelling(voxels)) + (
            self.nulls * permutations * self.labelling(voxels)
        )


def works(analysis: WithinAnalysis, data: Survey) -> list[Work]:
    return [Work.of(category, analysis, data) for category in analysis.categories]


def audit_step(analysis: WithinAnalysis, data: Survey) -> Step:
    each = sum(
        w.nulls * 6e-7 * w.samples * (1 + w.blocks / 300 + w.classes / 15)
        for w in works(analysis, data)
    )
    jobs = len(data.subjects) * len(batch_names(analysis.permutations, AUDIT_BATCH))
    return Step("audit", "null", len(data.subjects) * analysis.permutations * each, jobs, 200)
