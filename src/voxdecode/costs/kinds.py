"""The cost of any analysis."""

from collections.abc import Callable
from typing import Any

from voxdecode.config.settings import Analysis, WithinAnalysis
from voxdecode.costs.multilabel import multilabel_stages
from voxdecode.costs.prediction import prediction_stages
from voxdecode.costs.regions import roi_stages
from voxdecode.costs.searchlight import searchlight_stages
from voxdecode.costs.steps import Stages, Step
from voxdecode.inputs.survey.findings import Survey

STAGES: dict[str, Callable[[Any, Survey], Stages]] = {
    "multilabel": multilabel_stages,
    "classification": prediction_stages,
    "regression": prediction_stages,
    "roi": roi_stages,
    "searchlight": searchlight_stages,
}


def stages_of(analysis: Analysis, data: Survey) -> Stages:
    stages = STAGES[analysis.kind](analysis, data)
    if analysis.source != "simulated":
        return stages
    runs = Step("simulate_runs", "simulation", 6, 1, 200, 60)
    maps = Step("simulate_maps", "simulation", 1, 1, 200, 4)
    return [[runs if isinstance(analysis, WithinAnalysis) else maps], *stages]
