from types import SimpleNamespace

import pandas as pd
import pytest
from support.roi import TWO, coded, subject

from voxdecode.config.settings import Roi, RoiAnalysis
from voxdecode.inference.finding import Obstacle, Status
from voxdecode.inference.within.atlas import atlas_finding
from voxdecode.inference.within.design import design_of
from voxdecode.inference.within.findings import Doubt, Reach, can_pass, finding, reach

ROW = {"subject": "1", "categories": "s", "chance": 0.5, "one_order": False, "relabellings": 99}


def row(**changes):
    return SimpleNamespace(**ROW | changes)


def test_the_design_speaks_before_the_p_value():
    assert finding(row(), 0.05, 0.05, 99).outcome == "yes"
    assert finding(row(), 0.06, 0.05, 99).outcome == "no"
    assert finding(row(one_order=True), 0.01, 0.05, 99).status is Status.CONFOUNDED
    assert finding(row(relabellings=19), 0.01, 0.05, 99).reason is Obstacle.FEW_RELABELLINGS
    assert can_pass(row(relabellings=20), 0.05, 19) and not can_pass(row(), 0.05, 18)


@pytest.mark.parametrize(
    ("confound", "accuracy", "p", "doubted"),
    [
        ("motion", 0.55, 0.01, True),
        ("motion", 0.9, 0.06, False),
        ("global_signal", 0.72, 0.01, True),
        ("global_signal", 0.68, 0.01, False),
    ],
)
def test_which_confounds_cast_doubt_on_90_percent(confound, accuracy, p, doubted):
    audit = pd.DataFrame([ROW | {"confound": confound, "accuracy": accuracy, "p_corrected": p}])
    found = finding(row(accuracy=0.9), 0.01, 0.05, 99, audit)
    assert found.doubts == ((Doubt.AUDIT,) if doubted else ())
    assert not finding(row(accuracy=0.9, subject="2"), 0.01, 0.05, 99, audit).doubts


def test_a_group_speaks_of_most_people_only_after_that_test():
    assert [reach(True, p, 0.05) for p in (0.05, 0.06, float("nan"))] == [
        Reach.MOST,
        Reach.SOMEONE,
        Reach.SOMEONE,
    ]
    assert reach(False, 0.01, 0.05) is Reach.SUBJECT


def test_a_few_subjects_with_one_order_leave_the_others_to_be_tested():
    fixed = coded(subject(orders=[[0, 1, 1, 0]] * 6), TWO, "fixed")
    varied = [coded(subject(number), TWO, str(number)) for number in range(2)]
    mixed = design_of([fixed, *varied])
    assert not mixed["one_order"] and mixed["relabellings"] == design_of(varied)["relabellings"]
    assert design_of([fixed, varied[0]])["one_order"]


@pytest.mark.parametrize(
    ("control_p", "best_p", "outcome"),
    [(0.01, 0.02, "caution"), (0.01, 0.0004, "yes"), (0.5, 0.02, "yes"), (None, None, "yes")],
)
def test_one_of_many_parcels_does_not_beat_a_decoded_control_by_luck(control_p, best_p, outcome):
    parcels = pd.DataFrame({"roi": list(map(str, range(100))), "categories": "s"})
    scores, pairs, rois = parcels.assign(p_corrected=0.01), parcels.assign(p=0.5), []
    if control_p:
        scores.loc[100], pairs.loc[7, "p"] = ("white", "s", control_p), best_p
        rois.append(Roi("white", "control"))
    keys = {"alpha": 0.05, "permutations": 99, "measure": "accuracy", "rois": rois}
    found = atlas_finding(
        scores.assign(accuracy=0.7, **ROW),
        pd.DataFrame(columns=["subject", "confound", "categories", "p_corrected"]),
        pairs if control_p else pairs[:0],
        parcels.assign(p_majority=1.0),
        RoiAnalysis.given(keys),
    )
    assert found.overall.outcome == outcome
