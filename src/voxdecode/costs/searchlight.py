"""How a searchlight is cut into jobs, and what they cost."""

import math
from dataclasses import dataclass
from typing import Self

from voxdecode.config.settings import Category, SearchlightAnalysis
from voxdecode.costs.distances import sphere_model_stages
from voxdecode.costs.patterns import pattern_stages
from voxdecode.costs.scoring import RELATIVE_COST, Work, audit_step
from voxdecode.costs.steps import LARGEST_BATCH, TARGET_SECONDS, Stages, Step
from voxdecode.inputs.survey.findings import Survey
from voxdecode.runtime.batches import BATCH_SIZE, batch_names

POOLING_SECONDS = 4e-8  # to test, add up and store one score of one subject
CLUSTER_SECONDS = 2.2e-7  # for one centre of one map
STORED_BYTES = 1  # of one score, compressed


@dataclass(frozen=True)
class Search:
    """One category set's spheres. The cuts ignore the number of permutations."""

    work: Work
    voxels: float  # in a sphere
    centres: int
    subjects: int
    asked_chunks: int | None

    @classmethod
    def of(cls, category: Category, analysis: SearchlightAnalysis, data: Survey) -> Self:
        centres = min(data.n_voxels, data.region_sizes.get("search_mask", data.n_voxels))
        work, voxels = Work.of(category, analysis, data), min(data.sphere_size, data.n_voxels)
        return cls(work, voxels, centres, len(data.subjects), analysis.chunks)

    @property
    def is_costly(self) -> bool:
        """Classifiers that refit for each relabelling are worth their disk, subject by subject."""
        return self.work.scorer in RELATIVE_COST

    def scoring(self, permutations: int, batches: int = 1) -> float:
        """One subject's seconds."""
        return self.centres * self.work.seconds(self.voxels, permutations, batches)

    def pooling(self, permutations: int, batches: int = 1) -> float:
        own = 0 if self.is_costly else self.scoring(permutations, batches)
        scores = self.centres * self.work.nulls * (1 + permutations)
        return self.subjects * (own + POOLING_SECONDS * scores + 1e-5 * self.centres * batches)

    @property
    def subject_chunks(self) -> int:
        return self._chunks(self.scoring(BATCH_SIZE) / (5 * TARGET_SECONDS))

    @property
    def pooled_chunks(self) -> int:
        return self._chunks(self.pooling(LARGEST_BATCH) / (2 * TARGET_SECONDS))

    def _chunks(self, fitted: float) -> int:
        return self.asked_chunks or min(self.centres, math.ceil(fitted))


def searchlight_stages(analysis: SearchlightAnalysis, data: Survey) -> Stages:
    searches = [Search.of(category, analysis, data) for category in analysis.categories]
    n, count, centres = len(data.subjects), analysis.permutations, searches[0].centres
    small, large = (max(1, len(batch_names(count, size))) for size in (BATCH_SIZE, LARGEST_BATCH))
    nulls = [search.work.nulls for search in searches]
    scores, maps = centres * sum(nulls) * (1 + count), n if data.is_native else 1
    batch = 2e-6 * max(nulls) * (1 + min(count, LARGEST_BATCH))  # megabytes for a centre
    costly = [search for search in searches if search.is_costly]
    own_seconds = n * sum(search.scoring(count, small) for search in costly)
    own_jobs = n * small * sum(search.subject_chunks for search in costly)
    held = 300 + 2e-4 * data.n_samples * max(searches[0].voxels, 1000)
    chunk = centres / min(search.pooled_chunks for search in searches)
    pooling = Step(
        "searchlight",
        "null",
        sum(search.pooling(count, large) for search in searches),
        large * sum(search.pooled_chunks for search in searches),
        held + batch * (min(n * chunk, 200_000) + 2 * maps * chunk),
        1e-6 * (STORED_BYTES * maps * scores + 8 * n * centres * len(searches) * large),
    )
    map_seconds = 2e-8 if analysis.correction == "voxel" else CLUSTER_SECONDS
    testing = maps * scores * map_seconds
    painted = (n + 1) * len(searches) * 4 * centres
    return [
        *pattern_stages(analysis, data),
        [Step("searchlight_centres", "patterns", n * 1e-8 * centres * searches[0].voxels, n)],
        [
            Step(
                "searchlight_null",
                "null",
                own_seconds,
                own_jobs,
                held,
                2e-6 * n * scores if costly else 0,
            )
        ],
        [pooling, audit_step(analysis, data)],
        [Step("searchlight_test", "null", testing, large * len(searches), 2 * batch * centres)],
        *sphere_model_stages(analysis, data, centres, searches[0].voxels, map_seconds),
        [
            Step(
                "searchlight_gather",
                "report",
                1 + 4e-7 * painted,
                1,
                1e-4 * n * centres,
                1e-6 * painted,
            )
        ],
        [Step("searchlight_report", "report", 3 + 2 * len(searches), 1, 500)],
    ]
