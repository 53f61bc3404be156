"""What it costs to turn each subject's runs or betas into patterns."""

from voxdecode.config.settings import WithinAnalysis
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey

# In a typical design, with its rests.
VOLUMES_PER_PATTERN = {"volumes": 2, "trial-betas": 5, "run-betas": 30}


def pattern_stages(analysis: WithinAnalysis, data: Survey) -> Stages:
    n, values = len(data.subjects), data.n_samples * data.n_voxels
    volumes = 0 if analysis.betas else 1000  # of a run, which is read whole
    megabytes = 6e-6 * data.n_voxels * (data.n_samples + volumes)
    seconds, disk = n * (0.2 + (5e-8 if analysis.betas else 1e-7) * values), n * 4e-6 * values
    reading = [
        Step("patterns", "patterns", seconds, n, megabytes, disk),
        Step("checksums", "patterns", n * 1e-8 * values),
    ]
    return [*_preprocessing(analysis, data), reading] if analysis.preprocess else [reading]


def _preprocessing(analysis: WithinAnalysis, data: Survey) -> Stages:
    n, title = len(data.subjects), "preprocessing"
    volumes = n * data.n_samples * VOLUMES_PER_PATTERN[analysis.patterns or "volumes"]
    return [
        [Step("realign", title, 0.02 * volumes, n, 700)],
        [Step("normalise", title, n * 10, n, 700, n * 20)],
        [Step("coregister", title, n * 4, n, 700)],
        [Step("resample", title, 0.03 * volumes, n, 700, 0.3 * volumes)],
    ]
