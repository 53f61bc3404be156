"""What it costs to turn each subject's runs or betas into patterns."""

from voxdecode.config.settings import WithinAnalysis
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey


def pattern_stages(analysis: WithinAnalysis, data: Survey) -> Stages:
    n, values = len(data.subjects), data.n_samples * data.n_voxels
    megabytes = 6e-6 * data.n_voxels * (data.n_samples + 1000)
    seconds, disk = n * (0.3 + 1e-7 * values), n * 4e-6 * values
    reading = [
        Step("patterns", "patterns", seconds, n, megabytes, disk),
        Step("checksums", "patterns", n * 1e-8 * values),
    ]
    return [*_preprocessing(data), reading] if analysis.preprocess else [reading]


def _preprocessing(data: Survey) -> Stages:
    n, volumes, title = len(data.subjects), 2 * data.n_samples, "preprocessing"
    return [
        [Step("realign", title, n * 0.03 * volumes, n, 700)],
        [Step("normalise", title, n * 15, n, 700, n * 20)],
        [Step("coregister", title, n * 5, n, 700)],
        [Step("resample", title, n * 0.015 * volumes, n, 700, n * 0.3 * volumes)],
    ]
