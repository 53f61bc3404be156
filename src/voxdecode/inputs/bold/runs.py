"""One subject's functional runs, as passed from finding them to preprocessing to patterns."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.inputs.surfaces.paths import files_of

ANALYSIS = Path("<analysis>")


@dataclass(frozen=True)
class Run:
    name: str  # the BIDS entities, such as sub-1_task-objectviewing_run-01
    task: str
    session: str  # empty without sessions
    bold: str
    events: str
    repetition_time: float  # seconds; the mean step, if there is `volume_timing`
    start_time: float = 0.0  # seconds from the events' zero to the first volume
    volume_timing: list[float] | None = None  # seconds, for volumes at uneven steps
    confounds: str | None = None  # a table with fMRIPrep's column names
    brain_mask: str | None = None
    anatomy: str | None = None  # the subject's T1
    sidecars: list[str] = field(default_factory=list)

    def volume_times(self, n_volumes: int) -> Floats:
        """Return when each volume was taken, on the events' clock."""
        if self.volume_timing:
            return self.start_time + np.array(self.volume_timing)
        return self.start_time + self.repetition_time * np.arange(n_volumes)

    @property
    def files(self) -> list[str]:
        named = [*files_of(self.bold), self.events, self.confounds, self.brain_mask, self.anatomy]
        return [*filter(None, named), *self.sidecars]


def write_runs(runs: list[Run], path: str | Path) -> None:
    """Files that the analysis made itself are named from its folder, which may be moved."""
    listed = [_moved(asdict(run), _analysis_folder(path), ANALYSIS) for run in runs]
    Path(path).write_text(json.dumps(listed, indent=2))


def read_runs(path: str | Path) -> list[Run]:
    listed = json.loads(Path(path).read_text())
    return [Run(**_moved(fields, ANALYSIS, _analysis_folder(path))) for fields in listed]


def _analysis_folder(path: str | Path) -> Path:
    return Path(str(path).rpartition("/work/")[0])


def _moved(value: Any, old: Path, new: Path) -> Any:
    if isinstance(value, dict):
        return {key: _moved(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    if isinstance(value, str) and {old / "data", old / "work"} & set(Path(value).parents):
        return str(new / Path(value).relative_to(old))
    return value
