"""When a run's volumes were taken. A sidecar wins over the header."""

from pathlib import Path
from typing import Any

from voxdecode.errors import InputError
from voxdecode.inputs.bold.bids import read_json
from voxdecode.inputs.images import open_image

LONGEST_REPETITION_TIME = 50  # seconds; a larger number can only be milliseconds


def read_timing(bold: Path, sidecars: list[Path]) -> tuple[float, float]:
    """Return the repetition time and the first volume's time, in seconds. Later sidecars win."""
    metadata = {key: value for path in sidecars for key, value in read_json(path).items()}
    return _repetition_time(bold, metadata), _seconds(bold, metadata, "StartTime")


def _seconds(bold: Path, metadata: dict[str, Any], key: str) -> float:
    try:
        return float(metadata.get(key, 0))
    except (TypeError, ValueError):
        raise InputError(
            f"{bold}: its sidecar's {key} is {metadata[key]!r}. Write a number of seconds."
        ) from None


def _repetition_time(bold: Path, metadata: dict[str, Any]) -> float:
    time = _seconds(bold, metadata, "RepetitionTime")
    if not time:
        header: Any = open_image(bold).header
        time, unit = round(float(header["pixdim"][4]), 6), header.get_xyzt_units()[1]
        if time == 1 and unit == "unknown":  # what software writes when it is told nothing
            time = 0
        time /= 1e6 if unit == "usec" else 1
    if not 0 < time < 1000 * LONGEST_REPETITION_TIME:
        raise InputError(
            f"{bold}: neither a sidecar nor the header gives a usable repetition time. "
            "Add RepetitionTime, in seconds, to the run's _bold.json."
        )
    return time / 1000 if time > LONGEST_REPETITION_TIME else time
