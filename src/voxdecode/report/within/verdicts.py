"""Put the findings on regions into plain words."""

from typing import Any

from voxdecode.inference.finding import Finding, Status
from voxdecode.inference.sign_flip import fewest_subjects
from voxdecode.inference.within.findings import Doubt, Reach, RegionFinding, reach, region_findings
from voxdecode.report.page import Verdict, p_phrase, percent
from voxdecode.report.within.results import Results
from voxdecode.report.within.wording import caveats, headline, result_text, set_text
from voxdecode.words import listing


def lead(results: Results) -> str:
    if not results.given.permutations:
        return "With 'permutations: 0' no valid test was run, so no region gets a verdict."
    test = (
        f"block permutation test, corrected over all regions and category sets, at α = "
        f"{results.alpha:g}"
    )
    if results.has_group:
        count, measure = len(results.subjects), results.measure.name
        return f"Each verdict rests on the mean {measure} of {count} subjects and its {test}."
    subject = results.subjects[0]
    return f"Each verdict speaks of subject {subject} only, and rests on that subject's {test}."


def verdicts(results: Results) -> list[Verdict]:
    """One for each region that the config names."""
    controls = [roi for roi, role in results.roles.items() if role == "control"]
    tables = results.overall("scores"), results.table("audit"), results.table("controls")
    regions = region_findings(*tables, controls, results.alpha, results.given.permutations)
    return [_verdict(roi, regions[roi], results) for roi in results.roles]


def _verdict(roi: str, region: RegionFinding, results: Results) -> Verdict:
    reaches = _reaches(roi, region.decoded, results)
    beats = bool(region.beats_controls) and max(region.beats_controls.values()) <= results.alpha
    detail = [_effects(roi, region.sets, results)]
    if region.decoded:
        detail += [_against_controls(roi, region, results), _prevalence(roi, reaches, results)]
    detail += caveats(results, region.decoded)
    named = {set_text(name, results): whom for name, whom in reaches.items()}
    title = headline(region.overall, named, ", and beats the controls" if beats else "")
    outcome = region.overall.outcome
    return Verdict(results.labelled(roi), outcome, title, " ".join(filter(None, detail)))


def _reaches(roi: str, decoded: list[str], results: Results) -> dict[str, Reach]:
    p = results.table("prevalence", roi=roi).set_index("categories")["p_majority"]
    return {name: reach(results.has_group, p.get(name, 1), results.alpha) for name in decoded}


def _effects(roi: str, findings: dict[str, Finding], results: Results) -> str:
    """One sentence for each result, listing its category sets."""
    by_result: dict[str, list[str]] = {}
    text = results.measure.text
    kind = "" if results.measure.unit else f"a {results.measure.name} of "
    for row in list[Any](results.overall("scores", roi=roi).itertuples()):
        finding, facts = findings[row.categories], f"chance {text(row.chance)}"
        if finding.status in (Status.FOUND, Status.NOT_FOUND):
            facts += f", corrected {p_phrase(finding.p)}"
        effect = f"{set_text(row.categories, results)} at {kind}{text(row.score)} ({facts})"
        by_result.setdefault(result_text(finding), []).append(effect)
    return " ".join(f"{result.capitalize()}: {listing(own)}." for result, own in by_result.items())


def _against_controls(roi: str, region: RegionFinding, results: Results) -> str:
    if Doubt.IS_CONTROL in region.overall.doubts:
        return (
            "Either it holds information after all, or something other than neural patterns tells "
            "the conditions apart."
        )
    if results.table("controls", roi=roi).empty:
        return "There is no control region to compare it with."
    if not region.beats_controls:
        needed = fewest_subjects(results.alpha)
        return f"Whether it beats the controls cannot be tested below {needed} subjects."
    by_result: dict[str, list[str]] = {}
    for name, p in region.beats_controls.items():
        verb = "beats" if p <= results.alpha else "is not shown to beat"
        by_result.setdefault(verb, []).append(f"{set_text(name, results)} ({p_phrase(p)})")
    return " ".join(
        f"It {verb} every control at equal voxel counts for {listing(own)}."
        for verb, own in by_result.items()
    )


def _prevalence(roi: str, reaches: dict[str, Reach], results: Results) -> str:
    rows = results.table("prevalence", roi=roi)
    rows = rows[rows["categories"].isin(reaches) & (rows["lower_bound"] > 0)]
    if rows.empty:
        return "How many people have the effect is not shown." if results.has_group else ""
    bounds = [percent(bound, 0) for bound in rows["lower_bound"]]
    if len(reaches) > 1:
        names = (set_text(name, results) for name in rows["categories"])
        bounds = [f"{bound} ({name})" for bound, name in zip(bounds, names, strict=True)]
    return (
        f"The share of people with the effect is at least {listing(bounds)}; a study of this size "
        f"can show {percent(rows['ceiling'].max(), 0)} at most."
    )
