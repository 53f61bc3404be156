"""What is known of an analysis's data before any job runs."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from voxdecode.config.settings import Analysis

Kind = TypeVar("Kind", bound=Analysis)


@dataclass
class Survey:
    """Found from headers and tables only. It shapes the jobs and sizes their resources."""

    problems: list[str] = field(default_factory=list)
    # Maps or patterns per subject, and voxels or features in each. Estimates for a source.
    n_samples: int = 0
    n_voxels: int = 0
    unit: str = "voxels"  # or vertices, or features

    # Analyses across people
    n_labels: int = 0
    splits: list[str] = field(default_factory=list)  # the grouped splits that the table supports
    n_groups: dict[str, int] = field(default_factory=dict)  # by split, for a class or a number
    images: list[str] = field(default_factory=list)  # every file that masking reads

    # ROI and searchlight analyses: subject label -> every file that their runs depend on
    subjects: dict[str, list[str]] = field(default_factory=dict)
    n_runs: dict[str, int] = field(default_factory=dict)  # by subject; unknown for a source
    masks: list[str] = field(default_factory=list)  # every file that defines a region
    region_sizes: dict[str, int] = field(default_factory=dict)  # voxels, by the ROI's name
    parcel_sizes: list[int] = field(default_factory=list)
    sphere_size: int = 1
    is_native: bool = False  # the subjects are on different grids
    betas: dict[str, list[dict[str, str]]] = field(default_factory=dict)  # each subject's rows

    notes: list[str] = field(default_factory=list)  # what is odd, but stops nothing
    settled: dict[str, Any] = field(default_factory=dict)  # keys that were left to the data

    def settle(self, analysis: Kind, **keys: Any) -> Kind:
        """Note what the data decide for these keys, and return the analysis with all so far."""
        self.settled |= keys
        return replace(analysis, **self.settled)
