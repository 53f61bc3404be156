"""Which decoders an analysis saves, and what their images are called."""

from pathlib import Path

from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.locations import file_name

KINDS = ("pattern", "weights")


def saved_models(analysis: MultilabelAnalysis) -> list[str]:
    models = [model for model in analysis.models if model != "popularity"]
    return [*models, "structured"] if analysis.structured else models


def image_path(folder: Path, label: str, kind: str) -> Path:
    return folder / f"{file_name(label)}_{kind}.nii.gz"
