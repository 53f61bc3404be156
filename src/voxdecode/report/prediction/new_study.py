"""What `voxdecode predict --samples` says of a saved decoder in a new study."""

from collections.abc import Iterator

from voxdecode.inference.prediction.new_study import NewStudy
from voxdecode.report.prediction import wording


def study_lines(study: NewStudy, simulated: bool) -> Iterator[str]:
    yield from study.notes
    if not study.trial:
        return
    cohort, test = study.trial.cohort, study.trial.test
    plain, adjusted = (
        dict(zip(cohort.target.metrics, each, strict=True))
        for each in (study.trial.plain, test.adjusted)
    )
    if simulated:
        yield "The decoder was trained on simulated data."
    where = f"these {cohort.n_people:,} people"
    yield f"{wording.headline(cohort, test.finding, adjusted, where)}."
    yield wording.why_untested(cohort, test.finding, test.prospect)
    scores = (
        f"{wording.METRICS[name]} {wording.metric_text(name, value)}"
        for name, value in plain.items()
    )
    yield f"Plain scores: {', '.join(scores)}."
