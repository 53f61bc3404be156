"""What a run's confounds table, with fMRIPrep's column names, says about each volume."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.audited import Features, audit_name
from voxdecode.inputs.bold.runs import Run
from voxdecode.inputs.tables import TextTable, read_table

MOTION = ("trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z")  # mm, then radians
# fMRIPrep writes as many of these columns as a run calls for, which may be none.
OPTIONAL = ("motion_outlier", "non_steady_state_outlier", "cosine", "aroma_motion")
OLDER = {"x": "transx", "y": "transy", "z": "transz"}  # before fMRIPrep 1.2, beside RotX
HEAD_RADIUS = 50.0  # mm


@dataclass(frozen=True)
class Confounds:
    features: Features  # of each volume, for the audit
    regressors: Floats  # (volume, column): those that the user asked to remove
    censored: Bools  # (volume,)


def framewise_displacement(motion: Floats) -> Floats:
    """Power et al. (2012): millimetres moved since the previous volume, from (volume, 6)."""
    steps = np.abs(np.diff(motion, axis=0, prepend=motion[:1]))
    return steps[:, :3].sum(axis=1) + HEAD_RADIUS * steps[:, 3:].sum(axis=1)


def motion_features(motion: Floats) -> Features:
    """Jerks in any direction hardly show in the signed parameters, so their size is added."""
    signed = {("motion", name): values for name, values in zip(MOTION, motion.T, strict=True)}
    return signed | {("motion", "displacement"): framewise_displacement(motion)}


def read_confounds(
    run: Run,
    n_volumes: int,
    names: Sequence[str] | None,
    censor_fd: float | None,
    audit: Sequence[str] = (),
) -> Confounds:
    """Volumes before the steady state are always censored."""
    nothing = np.empty((n_volumes, 0))
    if not run.confounds:
        if names or censor_fd:
            raise InputError(
                f"{run.bold}: no desc-confounds_timeseries.tsv belongs to this run. Add one, set "
                f"`preprocess: true`, or remove the key '{'confounds' if names else 'censor_fd'}'."
            )
        return Confounds({}, nothing, np.zeros(n_volumes, dtype=bool))
    table = read_table(run.confounds)
    if len(table) != n_volumes:
        raise InputError(
            f"{table.path}: it has {len(table)} rows, but {run.bold} has {n_volumes} volumes. "
            "Give one row per volume; if you cut volumes from the image, cut their rows too."
        )
    audited: Features = {
        (audit_name(pattern), name): _filled(table, name)
        for pattern in audit
        for name in _matching(table, pattern)
    }
    if all(_matching(table, name) for name in MOTION):
        audited |= motion_features(_columns(table, MOTION))
    outliers = [table.numbers(name) for name in _matching(table, "non_steady_state_outlier*")]
    censored = np.column_stack([nothing, *outliers]).sum(axis=1) > 0
    if censor_fd:
        censored |= _displacement(table) > censor_fd
    return Confounds(audited, _columns(table, names) if names else nothing, censored)


def _displacement(table: TextTable) -> Floats:
    for name in _matching(table, "framewise_displacement"):
        if np.isfinite(recorded := table.numbers(name)).any():
            return recorded
    return framewise_displacement(_columns(table, MOTION))


def _matching(table: TextTable, pattern: str) -> list[str]:
    wanted = _plain(pattern)
    names = [name for name in table.columns if fnmatchcase(_plain(name), wanted)]
    if len(names) > 1 and wanted in OLDER.values():  # a column X beside trans_x is something else
        return [name for name in names if (len(name) == 1) == (len(pattern) == 1)]
    return names


def _plain(name: str) -> str:
    plain = name.casefold().replace(" ", "").replace("_", "")
    return OLDER.get(plain, plain)


def _required(table: TextTable, pattern: str) -> list[str]:
    found = _matching(table, pattern)
    if found or _plain(pattern) in (_plain(f"{family}*") for family in OPTIONAL):
        return found
    raise InputError(
        f"{table.path}: there is no column '{pattern}'. {suggestion(pattern, table.columns)}"
    )


def _columns(table: TextTable, patterns: Sequence[str]) -> Floats:
    names = [name for pattern in patterns for name in _required(table, pattern)]
    return np.column_stack([np.empty((len(table), 0)), *(_filled(table, name) for name in names)])


def _filled(table: TextTable, name: str) -> Floats:
    """A gap, as in a derivative's first row, takes the next value, or else the last one."""
    values = table.numbers(name)
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        raise InputError(f"{table.path}: '{name}' holds no number. Fill it in, or remove it.")
    return values[known[np.searchsorted(known, np.arange(len(values))).clip(max=len(known) - 1)]]
