"""How the work on regions and parcels is cut into jobs, and what they cost."""

import math
from dataclasses import dataclass, replace

from voxdecode.config.settings import RoiAnalysis
from voxdecode.costs.distances import region_distance_stages
from voxdecode.costs.patterns import pattern_stages
from voxdecode.costs.scoring import Work, audit_step, works
from voxdecode.costs.steps import LARGEST_BATCH, TARGET_SECONDS, Stages, Step, batch_size
from voxdecode.inputs.survey.findings import Survey
from voxdecode.runtime.batches import BATCH_SIZE, batch_names

ATLAS = "atlas"
SHARED_SECONDS = 5  # named ROIs share jobs up to here, so one more ROI repeats next to nothing
DRAW_SECONDS = 4e-5  # to pick one draw's voxels
FEWEST_MATCHED = 10  # draws of a target and a control, when there is no sweep


@dataclass(frozen=True)
class Part:
    """Some named ROIs, or the atlas. Its cuts ignore the totals, so asking for more keeps them."""

    rois: list[str]
    sizes: list[int]
    work: list[Work]
    fractions: list[float]

    def testing(self, permutations: int, batches: int = 1) -> float:
        return sum(w.seconds(size, permutations, batches) for w in self.work for size in self.sizes)

    def drawing(self, fractions: list[float]) -> float:
        """The seconds of one draw at each size."""
        voxels = [fraction * size for size in self.sizes for fraction in fractions]
        return sum(DRAW_SECONDS + sum(w.seconds(count) for w in self.work) for count in voxels)

    @property
    def batch(self) -> int:
        """Permutations in a job."""
        largest = replace(self, sizes=[max(self.sizes)])
        return batch_size(
            largest.testing(1000) / 1000 - largest.testing(0) / 1000, largest.testing(0)
        )

    def chunks(self, rule: str) -> int:
        """Jobs that the regions are dealt to."""
        seconds = {
            "roi_null": lambda: self.testing(self.batch),
            "roi_sweep": lambda: BATCH_SIZE * self.drawing(self.fractions),
            "roi_match": lambda: FEWEST_MATCHED * self.drawing([1]),
        }[rule]()
        return min(len(self.sizes), math.ceil(seconds / (2 * TARGET_SECONDS)))

    def under(self, variant: str) -> "Part":
        setting, _, value = variant.partition("-")
        if setting == "classifier":
            return replace(self, work=[replace(each, scorer=value) for each in self.work])
        if setting in ("selection", "patterns", "regression"):  # no labelling shares any work
            return replace(self, work=[replace(each, scorer="svm") for each in self.work])
        return self


def parts_of(analysis: RoiAnalysis, data: Survey) -> dict[str, Part]:
    blank = Part([], [], works(analysis, data), [f for f in analysis.fractions if f < 1] or [1])
    parts: list[Part] = []
    for roi in analysis.rois:
        size, last = data.region_sizes.get(roi.name, 1), parts[-1] if parts else blank
        joined = replace(last, rois=[*last.rois, roi.name], sizes=[*last.sizes, size])
        if parts and joined.testing(LARGEST_BATCH) <= SHARED_SECONDS:
            parts[-1] = joined
        else:
            parts.append(replace(blank, rois=[roi.name], sizes=[size]))
    named = {f"rois{number}": part for number, part in enumerate(parts, 1)}
    return named | (
        {ATLAS: replace(blank, sizes=data.parcel_sizes or [1])} if analysis.atlas else {}
    )


def matched_draws(analysis: RoiAnalysis) -> int:
    return min(analysis.draws, BATCH_SIZE) or FEWEST_MATCHED


def variant_names(analysis: RoiAnalysis) -> list[str]:
    return [f"{key}-{v}" for key, values in analysis.variants.items() for v in values or []]


def roi_stages(analysis: RoiAnalysis, data: Survey) -> Stages:
    n, parts = len(data.subjects), list(parts_of(analysis, data).values())
    sizes = [size for part in parts for size in part.sizes]
    held = max(sum(part.sizes) for part in parts)
    megabytes = 2e-5 * data.n_samples * held + 3e-5 * data.n_samples**2 + 100
    scores = n * len(sizes) * sum(each.nulls for each in parts[0].work) * analysis.permutations
    null, jobs = 0.0, 0
    for part in (
        each.under(name) for name in ["plain", *variant_names(analysis)] for each in parts
    ):
        batches = max(1, len(batch_names(analysis.permutations, part.batch)))
        null += part.testing(analysis.permutations, batches)
        jobs += batches * part.chunks("roi_null")
    sweep = analysis.draws * sum(part.drawing(part.fractions) for part in parts)
    sweeps = len(batch_names(analysis.draws)) * sum(part.chunks("roi_sweep") for part in parts)
    controls = sum(roi.role == "control" for roi in analysis.rois)
    match = controls * matched_draws(analysis) * sum(part.drawing([1]) for part in parts)
    matches = sum(part.chunks("roi_match") for part in parts) if controls else 0
    placing = n * (0.05 * len(analysis.rois) + (0.3 if analysis.atlas else 0))
    scoring = [
        Step("roi_null", "null", n * null + 1e-7 * scores, n * jobs, megabytes, 1.5e-6 * scores),
        Step("roi_sweep", "sweep", n * sweep, n * sweeps, megabytes),
        Step("roi_match", "sweep", n * match, n * matches, megabytes),
        audit_step(analysis, data),
    ]
    return [
        *pattern_stages(analysis, data),
        [Step("region", "patterns", placing, n * len(parts), 300)],
        scoring,
        *region_distance_stages(analysis, data, sizes),
        [_gathering(analysis, data, len(sizes), scores)],
        [Step("roi_report", "report", 3 + 0.1 * n * len(analysis.rois), 1, 400 + 2 * n)],
    ]


def _gathering(analysis: RoiAnalysis, data: Survey, regions: int, scores: int) -> Step:
    """Every draw and prediction is a row, as is each permutation of the group."""
    n, sets = len(data.subjects), len(analysis.categories)
    rows = regions * (n * (5 + analysis.draws * len(analysis.fractions)) + analysis.permutations)
    rows = sets * (rows + n * len(analysis.rois) * data.n_samples)
    painted = (n + 1) * sets * 4 * data.n_voxels if analysis.atlas else 0
    seconds = 0.5 + 3e-6 * rows + 5e-8 * scores + 5e-8 * painted
    disk = 5e-5 * rows + 2e-7 * painted
    return Step("roi_gather", "report", seconds, 1, 2.5e-4 * rows + 3.5e-5 * scores, disk)
