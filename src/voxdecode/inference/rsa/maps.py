"""A map for each model: its fit in every sphere or parcel, and the test across subjects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, Ints
from voxdecode.config.settings import RoiAnalysis, SearchlightAnalysis
from voxdecode.data.space import Space
from voxdecode.inference.rsa.fits import correlations
from voxdecode.inference.rsa.gather import models_table, testable, with_shared_orders
from voxdecode.inference.rsa.tests import FIT_COLUMNS, Carries
from voxdecode.inference.searchlight.evidence import corrected, enhancer, evidence
from voxdecode.inference.searchlight.pooling import Centres
from voxdecode.inference.sign_flip import fewest_subjects, sign_flips
from voxdecode.inference.within.design import GROUP
from voxdecode.inference.within.maps import StoredMaps, parcel_layouts
from voxdecode.inference.within.results import Files, Study
from voxdecode.inputs.models import predictions, read_models
from voxdecode.locations import file_name
from voxdecode.within.categories import CategorySet
from voxdecode.within.distance.subject import sphere_distances

PEAK = "peak"  # a searchlight's `roi` in rsa.tsv
T_STEPS, LARGEST_T = 300, 100  # the null is held as int16
Key = tuple[str, str]  # a category set and a model
Maps = dict[tuple[str, str], Floats]


def map_name(model: str, what: str) -> str:
    return f"{file_name(model)}_{what}"


def sphere_fits(
    sets: list[CategorySet], centres: Space, subject: str, given: SearchlightAnalysis
) -> StoredMaps:
    """Fit each model in each of one subject's spheres."""
    by_name, maps = {each.name: each for each in sets}, Maps()
    conditions = {name: each.classes for name, each in by_name.items()}
    columns = sets[0].dataset.space.columns_at(centres.places)
    for name, models in predictions(read_models(given), conditions).items():
        predicted = np.array(list(models.values()), np.float32)
        batches = sphere_distances(by_name[name], columns, given.radius, given.normalisation)
        fits = np.nan_to_num(np.vstack([correlations(batch, predicted) for batch in batches]))
        maps |= {(name, map_name(m, "r")): r for m, r in zip(models, fits.T, strict=True)}
    return StoredMaps(subject, centres, maps)


def sphere_tests(
    own: Sequence[StoredMaps], study: Study, stated_space: str | None, given: SearchlightAnalysis
) -> tuple[dict[str, pd.DataFrame], StoredMaps]:
    """Return the tables, with each map's peak, and the group's maps if there is a group."""
    models = models_table(given)
    keys = list[Key](dict.fromkeys(zip(models["categories"], models["model"], strict=True)))
    rows = [
        _peak(each.subject, key, each.space, r, int(r.argmax()))
        for each in own
        for key in keys
        for r in [each.maps[_map(key, "r")]]
    ]
    space, maps = Centres.of([each.space for each in own], stated_space).group, Maps()
    if space is not None:
        group_rows, maps = _group(own, space, keys, study, given)
        rows += group_rows
    columns = [name for name in FIT_COLUMNS if "ceiling" not in name and "conditions" not in name]
    fits = pd.DataFrame(rows, columns=[*columns, "n_significant", "x", "y", "z", "region"])
    tables = {"rsa": with_shared_orders(fits, study), "rsa_models": models}
    return tables, StoredMaps(GROUP, own[0].space if space is None else space, maps)


def _group(
    own: Sequence[StoredMaps],
    space: Space,
    keys: list[Key],
    study: Study,
    given: SearchlightAnalysis,
) -> tuple[list[dict[str, Any]], Maps]:
    """Subjects change signs together in all the maps, which are corrected as one family."""
    columns = [each.space.columns_at(space.places) for each in own]
    flips = np.vstack([np.ones(len(own)), sign_flips(len(own), given.permutations, given.seed)])
    enhance, weighed, rows, maps = enhancer(space, given.correction), {}, {}, {}
    for key in keys:
        name, counted = _map(key, "r"), np.array(testable(study, key[0]))
        r = np.array([each.maps[name][at] for each, at in zip(own, columns, strict=True)])
        mean = maps[name] = r[counted if counted.any() else ~counted].mean(axis=0)
        rows[key] = _peak(GROUP, key, space, mean, int(mean.argmax()))
        if given.permutations and counted.sum() >= fewest_subjects(given.alpha):
            weighed[key] = [evidence(_t_values(r[counted], flips[:, counted])[:, None], enhance)]
            rows[key]["n_subjects"] = counted.sum()
    tests = corrected(list(weighed.values())) if weighed else []
    for key, test in zip(weighed, tests, strict=True):
        passed, best = test.p_corrected <= given.alpha, test.peak(np.arange(len(space)))
        maps[_map(key, "logp")] = np.log10(1 / test.p_corrected)
        maps[_map(key, "significant")] = passed.astype(float)
        rows[key] |= _peak(GROUP, key, space, maps[_map(key, "r")], best) | {
            "p_corrected": test.p_corrected[best],
            "carries_to": Carries.PEOPLE if passed.any() else Carries.NOWHERE,
            "n_significant": passed.sum(),
        }
    return list(rows.values()), maps


def _map(key: Key, what: str) -> tuple[str, str]:
    return key[0], map_name(key[1], what)


def _t_values(r: Floats, flips: Floats) -> Ints:
    """Return (centre, flip) in steps. Few subjects' mean would never reach a cluster's height."""
    count, t = len(r), np.empty((r.shape[1], len(flips)), np.int16)
    unit = r / np.sqrt(count * (r**2).sum(axis=0) + 1e-30)
    for start in range(0, len(t), 1000):
        share = unit[:, start : start + 1000].T @ flips.T.astype(r.dtype)
        own = share * np.sqrt((count - 1) / np.maximum(1 - share**2, 1e-9))
        t[start : start + 1000] = np.rint(T_STEPS * own.clip(-LARGEST_T, LARGEST_T))
    return t


def _peak(subject: str, key: Key, space: Space, r: Floats, at: int) -> dict[str, Any]:
    place = dict(zip("xyz", space.take(np.array([at])).positions()[0], strict=True))
    names = {"subject": subject, "roi": PEAK, "categories": key[0], "model": key[1]}
    return names | {"r": r[at]} | place


def parcel_fits(
    fits: pd.DataFrame, files: Files, subjects: list[str], given: RoiAnalysis
) -> StoredMaps:
    """Paint the parcels with the group's rows of rsa.tsv, or with the only subject's."""
    whose = GROUP if len(subjects) > 1 else subjects[0]
    names = pd.Index(
        [name for path in files["parcels"] for name in np.load(path)["names"]]
    ).unique()
    (space, parcel), maps = parcel_layouts(files, subjects, names)[whose], Maps()
    for _, rows in fits[fits["subject"] == whose].groupby(["categories", "model"], sort=False):
        r, p = rows.set_index("roi").reindex(names)[["r", "p_corrected"]].to_numpy(float)[parcel].T
        own = {"r": r}
        if not np.isnan(p).all():
            own |= {"logp": np.log10(1 / p), "significant": (p <= given.alpha).astype(float)}
        name, model = rows[["categories", "model"]].iloc[0]
        maps |= {(name, map_name(model, what)): values for what, values in own.items()}
    return StoredMaps(whose, space, maps)
