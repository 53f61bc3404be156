"""What the design of a classification or regression can show."""

from collections.abc import Iterator

import numpy as np

from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.covariates import is_category
from voxdecode.commands.outlooks.outlook import Outlook
from voxdecode.config.settings import PredictionAnalysis
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes
from voxdecode.inference.prediction.findings import Prospect
from voxdecode.inputs.maps.roster import Roster
from voxdecode.inputs.survey.findings import Survey
from voxdecode.report.prediction.wording import shuffled, too_confounded
from voxdecode.words import listing

NAMED_CLASSES = 6


def outlooks(analysis: PredictionAnalysis, survey: Survey) -> Iterator[Outlook]:
    listed = None
    if analysis.source:
        from voxdecode.sources.simulated.people import people_table

        listed = people_table(analysis)
    cohort = Roster.open(analysis, listed).cohort
    prospect = Prospect.of(Shuffles(cohort, analysis.seed))
    test = f"shuffles {shuffled(cohort)}"
    yield Outlook(_target(cohort), test, prospect.smallest_p, list(_advice(cohort, prospect)))


def _target(cohort: Cohort) -> str:
    target = cohort.target
    if not isinstance(target, Classes):
        return f"{target.name} ({target.values.min():g} to {target.values.max():g})"
    if len(target.names) > NAMED_CLASSES:
        return f"{target.name} ({len(target.names)} classes)"
    counts = zip(target.names, np.bincount(target.values), strict=True)
    return f"{target.name} ({', '.join(f'{name}: {count:,}' for name, count in counts)})"


def _advice(cohort: Cohort, prospect: Prospect) -> Iterator[str]:
    read = [
        f"{name} ({len(set(values))} levels)" if is_category(values) else f"{name} (a number)"
        for name, values in cohort.confounds.items()
    ]
    if prospect.confounded:
        yield too_confounded(cohort, prospect)
    elif read:
        yield f"Beyond {listing(read)}, {prospect.free:.0%} of its variation is left to test."
    else:
        yield "No 'covariates' are named, so age, sex or motion could explain a result."
    if prospect.smallest_p > 0.01 and not prospect.confounded:
        yield f"People are the unit of this test, and {cohort.n_people} allow few shuffles."
