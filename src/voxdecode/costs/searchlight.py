"""What a searchlight costs."""

import math

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.costs.patterns import pattern_stages, set_sizes, svm_seconds
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey

# One more permutation of a sphere, as a share of the SVM's time.
RELATIVE_COST = {"svm": 1, "ridge": 0.0025, "lda": 0.05, "correlation": 0.03, "logistic": 0.8}


def searchlight_stages(analysis: SearchlightAnalysis, data: Survey) -> Stages:
    """Counts every voxel as a centre, so a `search_mask` only makes it quicker."""
    sizes, centres = set_sizes(analysis, data), len(data.subjects) * data.n_voxels
    spheres = centres * 1e-3 * sum(sizes) * (analysis.radius / 6) ** 3
    relabelling = centres * sum(map(svm_seconds, sizes)) * RELATIVE_COST[analysis.classifier]
    batches, maps = math.ceil(analysis.permutations / 1000), len(data.subjects) * len(sizes)
    null = batches * spheres + analysis.permutations * relabelling
    decoding = [
        Step("searchlight", "searchlight", spheres + relabelling, maps),
        Step("searchlight_null", "null", null, maps * batches),
    ]
    return [*pattern_stages(analysis, data), decoding, [Step("searchlight_report", "report", 8)]]
