"""What the orders of an ROI or searchlight analysis allow, from its events or its table."""

from collections.abc import Iterator
from math import nan

import numpy as np

from voxdecode.commands.outlooks.outlook import Outlook
from voxdecode.config.settings import WithinAnalysis
from voxdecode.data.dataset import Dataset
from voxdecode.inference.finding import obstacle
from voxdecode.inference.within.design import design_of
from voxdecode.inputs.survey.findings import Survey
from voxdecode.locations import file_name
from voxdecode.patterns.planned import planned_samples
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.orders import one_order
from voxdecode.within.schemes import TESTS, Move, distinct_relabellings, scheme
from voxdecode.words import counted, listing

MOST_LISTED = 8


def outlooks(analysis: WithinAnalysis, survey: Survey) -> Iterator[Outlook]:
    if analysis.source:
        yield Outlook("each category set", TESTS[Move.SHUFFLE], nan)
        return
    subjects = {}
    for label in survey.n_runs:
        samples = planned_samples(analysis, label, survey.betas.get(label))
        empty = Dataset.of(np.empty((len(samples), 0)), samples)
        subjects[label] = category_sets(empty, analysis.categories, file_name(label))
    for sets in zip(*subjects.values(), strict=True):
        yield _outlook(dict(zip(subjects, sets, strict=True)), analysis.alpha)


def _outlook(sets: dict[str, CategorySet], alpha: float) -> Outlook:
    design, name = design_of(list(sets.values())), next(iter(sets.values())).name
    fixed = [label for label, own in sets.items() if one_order(own)]
    varied = [own for label, own in sets.items() if label not in fixed]
    advice = list(_on_order(fixed, design["one_order"], design["order_known"]))
    if design["one_order"]:
        return Outlook(name, "none, as it is confounded with order", 1, advice)
    test, smallest = design["relabelled_by"].replace("; ", ", or "), 1 / design["relabellings"]
    if _unreachable(design["relabellings"], alpha):
        advice.append(_remedy(varied, alpha))
    elif len(sets) > 1:
        if few := sum(_unreachable(distinct_relabellings(own), alpha) for own in varied):
            advice.append(f"Only as part of the group can {counted(few, 'subject')} be tested.")
        if 2.0 ** -len(varied) >= alpha:
            needed = int(-np.log2(alpha)) + 1
            advice.append(f"To show an effect in most people takes {needed} subjects or more.")
    return Outlook(
        name, test + (", on the subjects' mean" if len(sets) > 1 else ""), smallest, advice
    )


def _unreachable(relabellings: int, alpha: float) -> bool:
    return bool(obstacle(alpha, round(1 / alpha), 1 / relabellings))


def _on_order(fixed: list[str], is_confounded: bool, is_known: bool) -> Iterator[str]:
    if fixed:
        whose = "subject" if len(fixed) == 1 else "subjects"
        more = [f"{len(fixed) - MOST_LISTED} more"] if len(fixed) > MOST_LISTED else []
        yield (
            f"The conditions come in one order in every run of {whose} "
            f"{listing([*fixed[:MOST_LISTED], *more])}."
        )
        yield (
            "Only runs in other orders can tell the conditions from the time in the run."
            if is_confounded
            else "They add nothing to the test. Leave them out of the mean too, with 'subjects'."
        )
    if not is_known:
        yield "The order is taken to be random. To have it checked, give each row its 'onset'."


def _remedy(sets: list[CategorySet], alpha: float) -> str:
    """Say how many more runs, or subjects, would multiply the relabellings enough."""
    count, own = distinct_relabellings(*sets), scheme(sets[0], sets[0].tested)
    factor = max(2, *(draw.outcomes for draw in own.draws))
    runs = int(np.ceil(np.log(1 / alpha / count) / np.log(factor) - 1e-9))
    if not own.apart:
        return (
            f"Runs with one order share a relabelling. It would take {counted(runs, 'more run')} "
            "in new orders, or subjects with orders of their own."
        )
    each = max(2, distinct_relabellings(sets[0]))
    subjects = int(np.ceil(np.log(1 / alpha / count) / np.log(each) - 1e-9))
    return f"It would take {counted(runs, 'more run')}, or {counted(subjects, 'more subject')}."
