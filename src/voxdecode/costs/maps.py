"""What it costs to turn maps, or a feature matrix, into the Gram matrix."""

from voxdecode.config.settings import AcrossAnalysis
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.maps import needs_gram


def map_stages(analysis: AcrossAnalysis, data: Survey) -> Stages:
    n, values = data.n_samples, data.n_samples * data.n_voxels
    title, disk = "Gram matrix", 4e-6 * values
    if analysis.features:
        reading = Step("take_features", title, 1e-8 * values, 1, 400, disk)
    else:
        reading = Step("mask_maps", title, 0.5 + 8e-8 * values, 1, 3e-4 * data.n_voxels, disk)
    gram = Step("gram", title, 2.2e-11 * n * values, 1, n * (0.05 + 1e-5 * n), 8e-6 * n**2)
    first = [reading, Step("checksums", title, 5e-9 * values)]
    return [first, [gram]] if needs_gram(analysis, data) else [first]
