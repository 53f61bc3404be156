"""The cost of any analysis."""

from collections.abc import Callable
from typing import Any

from voxdecode.config.settings import Analysis
from voxdecode.costs.multilabel import multilabel_stages
from voxdecode.costs.regions import roi_stages
from voxdecode.costs.searchlight import searchlight_stages
from voxdecode.costs.steps import Stages
from voxdecode.inputs.survey.findings import Survey

STAGES: dict[str, Callable[[Any, Survey], Stages]] = {
    "multilabel": multilabel_stages,
    "roi": roi_stages,
    "searchlight": searchlight_stages,
}


def stages_of(analysis: Analysis, data: Survey) -> Stages:
    return STAGES[analysis.kind](analysis, data)
