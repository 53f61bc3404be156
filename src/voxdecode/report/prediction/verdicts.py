"""One verdict for each model, and what limits them."""

from collections.abc import Iterator

from voxdecode.across.prediction.final import outlying
from voxdecode.data.target import Classes
from voxdecode.inference.finding import Status
from voxdecode.inputs.maps.roster import left_out
from voxdecode.report.coverage import coverage_notices
from voxdecode.report.page import Verdict, p_phrase, percent
from voxdecode.report.prediction import wording
from voxdecode.report.prediction.results import Results
from voxdecode.report.prediction.wording import HELD_OUT, MODELS, score_phrase
from voxdecode.words import counted, listing

NAMED_REGIONS = 4


def lead(results: Results) -> str:
    cohort, sites = results.cohort, len(set(results.cohort.groups.sites))
    people = f"{cohort.n_people:,} people"
    if cohort.n_people < len(cohort):
        people = f"{len(cohort):,} samples of {people}"
    at = f" at {sites} sites" if sites > 1 else ""
    beyond = f", once {wording.confounds(cohort)} are allowed for" if cohort.confounds else ""
    if len(cohort.confounds) == 1:
        beyond = beyond.replace(" are allowed", " is allowed")
    return (
        f"Can {results.target.name} be predicted from {len(results.space):,} {results.space.unit} "
        f"in {people}{at}? The verdict rests on {wording.METRICS[results.target.statistic]} in "
        f"{HELD_OUT[results.split]}{beyond}."
    )


def verdict(results: Results, model: str) -> Verdict:
    finding, row = results.finding(results.split, model), results.row(results.split, model)
    where = HELD_OUT[results.split]
    headline = wording.headline(results.cohort, finding, row["adjusted"].to_dict(), where)
    return Verdict(
        MODELS[model], finding.outcome, headline, " ".join(filter(None, _detail(results, model)))
    )


def _detail(results: Results, model: str) -> Iterator[str]:
    cohort, target = results.cohort, results.target
    finding, row = results.finding(results.split, model), results.row(results.split, model)
    yield wording.why_untested(cohort, finding, results.prospect)
    if finding.doubts:
        doubts = listing(list(map(str, finding.doubts)))
        yield f"The test passes, but {doubts}, so the cause may not be the one you expect."
    if cohort.confounds:
        yield (
            f"Unadjusted: {score_phrase(target, row['mean'].to_dict())}. "
            f"From {wording.confounds(cohort)} alone: "
            f"{score_phrase(target, row['covariates'].to_dict())}."
        )
    if not isinstance(target, Classes):
        error = wording.metric_text("mae", row["mean"]["mae"])
        yield f"Predictions miss by {error} on average."
        if finding.found and row["adjusted"]["r2"] <= 0:
            yield "They follow the order of the values, but are no closer than the mean would be."
    elif not cohort.confounds:
        yield f"{percent(row['mean']['accuracy'], 0)} of all samples are given the right class."
    if results.split == "subject" and "site" in results.given.splits:
        other, scores = results.finding("site", model), results.row("site", model)["adjusted"]
        if other.status in (Status.FOUND, Status.NOT_FOUND):
            text = "It holds" if other.found else "It is not shown"
            phrase = score_phrase(target, scores.to_dict())
            yield f"{text} in new sites: {phrase}, {p_phrase(other.p)}."
    if results.regions(model)["passes"].any():
        yield passing_regions(results, model)


def passing_regions(results: Results, model: str) -> str:
    rows = results.regions(model)
    best = rows[rows["passes"]].sort_values("adjusted", ascending=False).index.tolist()
    led = f", led by {listing(best[:NAMED_REGIONS])}" if len(best) > NAMED_REGIONS else ""
    which = led or (f": {listing(best)}" if best else "")
    verb, among = "passes" if len(best) == 1 else "pass", counted(len(rows), "region")
    return f"Tested apart, {len(best)} of {among} {verb}{which}."


def notices(results: Results) -> Iterator[str]:
    samples = results.table("samples").fillna("")
    if sentence := left_out(samples["lacks"].tolist()):
        yield f"{sentence} samples.tsv lists them."
    coverage = results.coverage
    if not results.given.features:
        ids = results.table("coverage")["id"].tolist()
        yield from coverage_notices(coverage, ids, results.space.unit)
    elif gaps := int((coverage.filled > 0).sum()):
        yield (
            f"In {counted(gaps, 'sample')}, up to {percent(coverage.filled.max())} of the features "
            "are missing. Each gap was filled with the mean of that fold's training samples."
        )
    if (extreme := outlying(results.cohort)).any():
        yield (
            f"{results.cohort.groups.subjects[extreme][0]} holds most of the variance of "
            f"{results.target.name}. Check that value. The saved decoder and the patterns go "
            "without this person, whose data they would otherwise reveal."
        )
