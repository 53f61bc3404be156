"""The words that the verdicts on regions, parcels and spheres share."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Any

from voxdecode.inference.finding import Finding, Obstacle, Status, obstacle
from voxdecode.inference.within.findings import Doubt, Reach, finding
from voxdecode.report.within.audit import audit_warning
from voxdecode.report.within.results import Results
from voxdecode.words import listing

MOST_NAMED = 5  # conditions, beyond which a set goes by its own name
ROW_ORDER = (
    " The order is that of the column 'onset', or else of the table's rows. If the rows are not in "
    "order of time, add that column."
)
ENDINGS: dict[StrEnum, str] = {
    Doubt.IS_CONTROL: ", although it is a control",
    Doubt.CONTROL_DECODED: ", but so is a control",
    Doubt.BEATS_SOME: ", but beats the controls only in part",
    Doubt.BEATS_NONE: ", but not shown to beat the controls",
    Doubt.AUDIT: "; the audit warns",
}


def judged(row: Any, results: Results) -> Finding:
    """Whether one row of scores.tsv is significant, whatever the audit says."""
    return finding(row, row.p_corrected, results.alpha, results.given.permutations)


def result_text(result: Finding) -> str:
    return "confounded with order" if result.status is Status.CONFOUNDED else result.status.value


def set_text(name: str, results: Results) -> str:
    """A category set in the user's condition names, if they are few and tell it from the others."""
    sets = {each.name: each for each in results.given.categories}
    own = sets[name].conditions
    alike = [each for each in sets.values() if set(each.conditions) == set(own)]
    is_plain = not (sets[name].test or sets[name].train) and len(alike) == 1
    return " vs ".join(own) if is_plain and len(own) <= MOST_NAMED else name


def headline(result: Finding, decoded: Mapping[str, Reach], addition: str = "") -> str:
    """Say of whom each decoded thing speaks, then the `addition`, then every doubt."""
    if not result.found:
        is_tested = result.status is Status.NOT_FOUND
        return "Not decoded" if is_tested else result_text(result).capitalize()
    parts = [
        f"{whom} ({', '.join(names)})"
        for whom in reversed(Reach)
        if (names := [name for name in decoded if decoded[name] is whom])
    ]
    return f"Decoded {listing(parts)}{addition}{''.join(map(ENDINGS.__getitem__, result.doubts))}"


def caveats(results: Results, decoded: Collection[str]) -> list[str]:
    """What a reader of the scores must know, and then what limits the sets that were decoded."""
    given, notes = results.given, []
    is_accuracy = given.measure == "accuracy"  # a distance ignores a run's mean
    if is_accuracy and not given.center_betas:
        notes.append("Betas were not centred within runs.")
    elif is_accuracy and (given.betas or given.patterns == "run-betas"):
        notes.append(
            "Betas were centred within each run, test runs included, which can raise scores."
        )
    if not decoded:
        return notes
    rows = results.individual("scores")
    rows = rows[rows["categories"].isin(decoded)]
    if not rows["order_known"].all():
        notes.append(
            "The order of the conditions could not be checked, as the table has no usable "
            "'onset': the test assumes that it was random."
        )
    if results.has_group and rows["one_order"].any():
        names = _subjects(rows.loc[rows["one_order"], "subject"].unique())
        notes.append(f"The test leaves out {names}, whose runs have one order; the mean does not.")
    return [*notes, *filter(None, [audit_warning(results, decoded)])]


def null_methods(results: Results) -> list[str]:
    """Say, for a methods section, how the subjects' designs were relabelled."""
    cells = results.individual("scores")["relabelled_by"].dropna().unique()
    return [f"Relabelling was by {', or by '.join(cells)}."] if len(cells) else []


def notices(results: Results) -> list[str]:
    """What in the design or the settings limits every verdict."""
    permutations, alpha, notes = results.given.permutations, results.alpha, []
    if obstacle(alpha, permutations) is Obstacle.FEW_PERMUTATIONS:
        notes.append(
            f"{permutations} permutations are too few to reach α = {alpha:g}. Raise 'permutations'."
        )
    designs = results.overall("scores").drop_duplicates(["subject", "categories"])
    for row in list[Any](designs.itertuples()):
        own = results.individual("scores", categories=row.categories, one_order=True)["subject"]
        if row.one_order:
            some = own.nunique() < len(results.subjects)
            notes.append(
                f"{row.categories}: the conditions come in one order in every run of "
                f"{_subjects(own.unique())}. A decoder may then read the time in the run, and no "
                "test can tell that from the condition."
                + (" To test the others, list them in 'subjects'." if some else "")
                + (ROW_ORDER if results.given.betas else "")
            )
        elif judged(row, results).reason is Obstacle.FEW_RELABELLINGS:
            notes.append(
                f"{row.categories}: the runs' orders allow no p below 1/{row.relabellings}, so "
                f"α = {alpha:g} is out of reach. voxdecode check says what would help."
            )
    return list(dict.fromkeys(notes))


def _subjects(names: Collection[str]) -> str:
    return f"{'subject' if len(names) == 1 else 'subjects'} {listing(list(names))}"
