"""When a run's volumes were taken. A sidecar wins over the header."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from nibabel.nifti1 import Nifti1Header

from voxdecode.errors import InputError
from voxdecode.inputs.bold.bids import read_json
from voxdecode.inputs.images import AnyImage, count_volumes, open_any
from voxdecode.inputs.surfaces.files import SurfaceImage

LONGEST_REPETITION_TIME = 50  # seconds; a larger number can only be milliseconds


class Timing(NamedTuple):
    """The fields of `Run` that say when, in seconds."""

    repetition_time: float
    start_time: float
    volume_timing: list[float] | None


def read_timing(bold: Path, sidecars: list[Path]) -> Timing:
    """Later sidecars win."""
    metadata = {key: value for path in sidecars for key, value in read_json(path).items()}
    start = _seconds(bold, metadata, "StartTime")
    if metadata.get("VolumeTiming") is not None:
        times = _volume_timing(bold, metadata["VolumeTiming"])
        return Timing((times[-1] - times[0]) / (len(times) - 1), start, times)
    time = _seconds(bold, metadata, "RepetitionTime") or header_repetition_time(open_any(bold))
    if not 0 < time < 1000 * LONGEST_REPETITION_TIME:
        raise InputError(
            f"{bold}: neither a sidecar nor the header gives a usable repetition time. "
            "Add RepetitionTime, in seconds, to the run's _bold.json."
        )
    return Timing(_in_seconds(time), start, None)


def header_repetition_time(image: AnyImage) -> float:
    """Return seconds, or 0 if the header does not say."""
    if isinstance(image, SurfaceImage):
        step = image.seconds_per_map()
        return 0 if step == 1 else _in_seconds(step)  # 1 is what software writes when not told
    header: Any = image.header
    if not isinstance(header, Nifti1Header):
        return 0
    time, unit = round(float(header["pixdim"][4]), 6), header.get_xyzt_units()[1]
    if time == 1 and unit == "unknown":  # what software writes when it is told nothing
        return 0
    return _in_seconds(time / 1e6 if unit == "usec" else time)


def _in_seconds(time: float) -> float:
    return time / 1000 if time > LONGEST_REPETITION_TIME else time


def _seconds(bold: Path, metadata: dict[str, Any], key: str) -> float:
    try:
        seconds = float(metadata.get(key, 0))
    except (TypeError, ValueError):
        seconds = np.nan
    if not np.isfinite(seconds):
        raise InputError(
            f"{bold}: its sidecar's {key} is {metadata[key]!r}. Write a number of seconds."
        )
    return seconds


def _volume_timing(bold: Path, given: Any) -> list[float]:
    try:
        times = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        times = np.array([np.nan])
    steps, n_volumes = np.diff(times), count_volumes(open_any(bold))
    if times.ndim > 1 or len(times) < 2 or not (np.isfinite(times).all() and (steps > 0).all()):
        cause = "is not a list of rising numbers"
    elif len(times) != n_volumes:
        cause = f"has {len(times)} times for {n_volumes} volumes"
    elif steps.min() > LONGEST_REPETITION_TIME:
        cause = f"has steps of {steps.min():g} or more, which cannot be seconds"
    else:
        return times.tolist()
    raise InputError(
        f"{bold}: its sidecar's VolumeTiming {cause}. Give the start of each volume, in seconds."
    )
