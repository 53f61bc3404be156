"""Apply a saved classifier or regressor to a new study, and test it there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from voxdecode.across.decoders.apply import listed_rows, read_rows
from voxdecode.across.decoders.saved import Decoder
from voxdecode.across.prediction.covariates import covariate_basis, span
from voxdecode.across.prediction.metrics import measure
from voxdecode.arrays import Floats
from voxdecode.data.cohort import Cohort
from voxdecode.data.features import Features
from voxdecode.data.target import Classes, Labellings
from voxdecode.errors import InputError, refuse, suggestion
from voxdecode.inference.prediction.conditional import ConditionalTest
from voxdecode.inputs.maps.features import FeatureMatrix, open_features
from voxdecode.inputs.maps.people import make_cohort, missing_values, read_people
from voxdecode.inputs.maps.roster import lacking, left_out
from voxdecode.inputs.names import name_key, unify
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.surfaces.paths import is_surface
from voxdecode.inputs.tables import TextTable
from voxdecode.words import listing

PERMUTATIONS, ALPHA = 1000, 0.05


@dataclass(frozen=True)
class Trial:
    """How a decoder did on samples whose target is known."""

    cohort: Cohort
    plain: Floats  # (metric,)
    test: ConditionalTest


@dataclass(frozen=True)
class NewStudy:
    predictions: pd.DataFrame
    trial: Trial | None
    notes: list[str]


def predict_maps(decoder: Decoder, paths: list[str]) -> pd.DataFrame:
    scored = [(name, decoder.scores(row[None])[0]) for name, row in read_rows(paths, decoder.space)]
    names, scores = zip(*scored, strict=True)
    return pd.DataFrame({"map": names, **_predicted(decoder, np.array(scores))})


def predict_study(decoder: Decoder, samples: str, features_path: str | None) -> NewStudy:
    """Without `features_path`, the table lists maps or else holds the features itself."""
    assert decoder.target
    columns = [decoder.target, *decoder.covariates]
    listed = read_people(samples, [], columns)
    features = None
    has_parcels = "path" in listed and all(map(is_surface, filter(None, listed["path"])))
    if features_path or (isinstance(decoder.space, Features) and not has_parcels):
        features = open_features(features_path or samples, listed, columns)
    elif "path" not in listed:
        raise InputError(f"{samples}: there is no column 'path'. Add it, with each sample's map.")
    lacks = lacking(listed, [], features)
    rows = [row for row, reason in enumerate(lacks) if not reason]
    if not rows:
        raise InputError(f"{samples}: no sample can be predicted. {left_out(lacks)}")
    table = listed.take(rows)
    if features:
        places = _places(decoder, features, Path(features_path or samples))
        values: Iterator[Floats] = (row[places] for row in features.rows(rows))
    else:
        values = listed_rows(table, decoder.space)
    scores = np.vstack([decoder.scores(row[None]) for row in values])
    predictions = pd.DataFrame({"id": table["id"], **_predicted(decoder, scores)})
    notes = [left_out(lacks)]
    if decoder.target not in table:
        notes.append(f"There is no column '{decoder.target}', so nothing is scored.")
        return NewStudy(predictions, None, notes)
    predictions.insert(1, "truth", table[decoder.target])
    return NewStudy(predictions, _trial(decoder, table, scores, notes), notes)


def _predicted(decoder: Decoder, scores: Floats) -> dict[str, Sequence[object] | np.ndarray]:
    if len(decoder.labels) == 1:
        return {"predicted": scores[:, 0]}
    each = {f"score_{name}": own for name, own in zip(decoder.labels, scores.T, strict=True)}
    return {"predicted": decoder.labels[scores.argmax(axis=1)], **each}


def _places(decoder: Decoder, features: FeatureMatrix, path: Path) -> np.ndarray:
    """Match columns by name where both sides have names, as tables differ in their order."""
    space, new = decoder.space, features.space
    if not isinstance(space, Features):
        raise InputError(f"{path}: this decoder reads maps. List them in the column 'path'.")
    assert isinstance(new, Features)
    if any(each.matches(Features.numbered(each.n_places)) for each in (space, new)):
        if new.n_places != space.n_places:
            wanted = f"the decoder reads {space.n_places}. Give those, after the decoder's name."
            raise InputError(f"{path}: it has {new.n_places} columns of features, and {wanted}")
        return space.places
    places = {name_key(name): place for place, name in enumerate(new.names)}
    if absent := [f"'{name}'" for name in space.names if name_key(name) not in places]:
        raise InputError(
            f"{path}: {len(absent):,} of the decoder's {len(space):,} features are not among its "
            f"columns, such as {listing(absent[:3])}. Give the table of features after the "
            "decoder's name, with the columns that it was trained on."
        )
    return np.array([places[name_key(name)] for name in space.names])


def _trial(decoder: Decoder, table: TextTable, scores: Floats, notes: list[str]) -> Trial | None:
    """The decoder is fixed, so the null only shuffles the new study's target."""
    assert decoder.target
    covariates = [name for name in decoder.covariates if name in table]
    if absent := [f"'{name}'" for name in decoder.covariates if name not in table]:
        notes.append(f"The test makes no allowance for {listing(absent)}: there is no such column.")
    lacks = missing_values(table, [decoder.target, *covariates, "site"])
    notes.append(left_out(lacks).replace("Left out", "Not scored"))
    rows = [row for row, reason in enumerate(lacks) if not reason]
    table, is_number = table.take(rows), len(decoder.labels) == 1
    if len(set(table[decoder.target])) < 2:
        notes.append(f"'{decoder.target}' does not vary, so nothing is scored.")
        return None
    cohort = make_cohort(table, decoder.target, is_number, covariates)
    if not is_number:
        cohort = replace(cohort, target=_as_known(decoder, table))
    own = scores[rows].T[None, -cohort.target.width :]
    axes = span(covariate_basis(cohort)) if cohort.confounds else None

    def adjusted(labellings: Labellings) -> Floats:
        measured = partial(measure, cohort, axes=axes)
        return np.vstack([measured(labelling[None], own) for labelling in labellings])

    plain = measure(cohort, cohort.target.values[None], own)[0, :-1]
    return Trial(cohort, plain, ConditionalTest.run(adjusted, cohort, PERMUTATIONS, 0, ALPHA))


def _as_known(decoder: Decoder, table: TextTable) -> Classes:
    assert decoder.target
    known = decoder.labels.tolist()
    names = unify(table[decoder.target], known)
    refuse(
        first_few(
            f"{table.path}: the decoder knows no '{decoder.target}' called '{name}'. "
            f"{suggestion(name, known)} Write n/a to leave a row unscored."
            for name in sorted(set(names) - set(known))
        )
    )
    return Classes(
        decoder.target, np.array(list(map(known.index, names)), np.int16), decoder.labels
    )
