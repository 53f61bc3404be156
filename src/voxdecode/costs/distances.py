"""What the distances between pairs of conditions cost, and the models that are fitted to them."""

from voxdecode.config.settings import WithinAnalysis
from voxdecode.costs.scoring import BLAS_SECONDS, Work, works
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey


def region_distance_stages(analysis: WithinAnalysis, data: Survey, sizes: list[int]) -> Stages:
    if not analysis.rsa and analysis.measure != "distance":
        return []
    n, sets, models = len(data.subjects), works(analysis, data), len(analysis.rsa)
    each = sum(_in_region(work, size) for work in sets for size in sizes)
    held = 4e-6 * data.n_samples * (sum(sizes) + 10 * max(sizes) + 6 * data.n_samples)
    rows = n * len(sizes) * sum(map(_pairs, sets))
    shuffled = (1 + analysis.permutations) * models * sum(map(_pairs, sets))
    left_out = models * rows * max(work.classes for work in sets)
    tests = len(sizes) * len(sets) * models * (models + 1) / 2
    fitting = (
        0.3 + 3e-8 * n * shuffled + 1e-9 * (left_out + rows * models * analysis.permutations / 10)
    )
    fitting += tests * (1e-3 + 5e-8 * n * analysis.permutations)
    joined = [
        Step("distances_gather", "report", 3e-6 * rows, 1, rows * (1e-5 + 3e-4 / n), 5e-5 * rows)
    ]
    if models:
        megabytes = (
            4e-6 * rows + (8e-6 + 5e-5 / models) * shuffled + 5e-5 * tests * analysis.permutations
        )
        joined.append(Step("region_models", "distances", fitting, 1, megabytes))
    return [[Step("region_distances", "distances", n * each, n, held, 8e-6 * rows)], joined]


def sphere_model_stages(
    analysis: WithinAnalysis, data: Survey, centres: int, voxels: float, map_seconds: float
) -> Stages:
    """`map_seconds` is the cost of testing one centre of one map."""
    if not analysis.rsa:
        return []
    n, sets = len(data.subjects), [work for work in works(analysis, data) if work.classes > 2]
    each = centres * sum(_in_sphere(work, voxels) for work in sets)
    values = centres * len(sets) * len(analysis.rsa)
    flips = 0 if data.is_native else min(analysis.permutations, 2**n)
    held = 500 + 4e-6 * data.n_samples * data.n_voxels
    testing, null = 0.3 + values * flips * (map_seconds + 2e-8), 2e-6 * centres * flips
    return [
        [Step("sphere_fits", "distances", n * each, n, held, 8e-6 * n * values)],
        [Step("sphere_models", "distances", testing, 1, null + 8e-6 * n * values)],
    ]


def _pairs(work: Work) -> float:
    return work.classes * (work.classes - 1) / 2


def _in_region(work: Work, voxels: float) -> float:
    n = work.samples
    return work.folds * (
        3e-4 + BLAS_SECONDS * n * voxels * (min(n, voxels) + 4 * work.classes + 100)
    )


def _in_sphere(work: Work, voxels: float) -> float:
    products = voxels * work.classes * (4e-9 + BLAS_SECONDS * work.classes)
    return work.folds * (1e-6 + 1e-8 * work.samples + products) + 2e-8 * _pairs(work)
