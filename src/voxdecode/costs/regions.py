"""What an ROI analysis costs."""

from voxdecode.config.settings import RoiAnalysis
from voxdecode.costs.patterns import pattern_stages, set_sizes, svm_seconds
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey
from voxdecode.runtime.batches import batch_names


def roi_stages(analysis: RoiAnalysis, data: Survey) -> Stages:
    validations = [svm_seconds(size) for size in set_sizes(analysis, data)]
    cells = len(data.subjects) * len(analysis.rois)
    subsets = analysis.draws * sum(fraction < 1 for fraction in analysis.fractions)
    sweep = cells * subsets * sum(seconds + 2e-4 for seconds in validations)
    tests = cells * (1 + sum(len(values or ()) for values in analysis.variants.values()))
    null = tests * analysis.permutations * sum(validations)
    megabytes = 1e-5 * data.n_samples * data.n_voxels + 3e-5 * data.n_samples**2
    decoding = [
        Step("roi_sweep", "sweep", sweep, cells * len(batch_names(analysis.draws)), megabytes),
        Step("roi_null", "null", null, tests * len(batch_names(analysis.permutations)), megabytes),
    ]
    return [*pattern_stages(analysis, data), decoding, [Step("roi_report", "report", 8)]]
