"""Join the labels table to the samples, and find the splits that the result supports."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from voxdecode.arrays import Bools
from voxdecode.errors import InputError, refuse, suggestion
from voxdecode.inputs.limits import MAX_LABELS
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.maps.samples import GROUPS
from voxdecode.inputs.names import MISSING, name_key, unify
from voxdecode.inputs.problems import SHOWN, first_few, noting
from voxdecode.inputs.tables import TextTable, as_number, read_table

MOST_CODES = 9
LabelSet = frozenset[str]
Group = TypeVar("Group", bound=Hashable)


def read_labels(path: str) -> TextTable:
    labels = read_table(path, ["labels"], ["contrast", "id", "study"])
    if "contrast" not in labels and "id" not in labels:
        raise InputError(
            f"{path}: there is no column 'contrast'. Add it, or 'id' for labels per sample."
        )
    return labels


def labelled_samples(samples: TextTable, labels_path: str) -> LabelledSamples:
    problems: list[str] = []
    design = make_design(samples, read_labels(labels_path), problems)
    refuse(problems)
    assert design
    return design


def make_design(
    samples: TextTable, labels: TextTable, problems: list[str]
) -> LabelledSamples | None:
    """Return the design, or else add to `problems` what keeps it from being made."""
    found: list[str] = []
    sets = _sample_labels(samples, labels, found)
    if not found and all(samples["contrast"]) and all(samples["id"]):  # blanks are noted already
        with noting(found):
            return _design(samples, sets, str(labels.path))
    problems += first_few(found)
    return None


def _design(samples: TextTable, sets: list[LabelSet], place: str) -> LabelledSamples:
    counts = Counter(label for labels in sets for label in labels)
    if _are_scores(sets):
        raise InputError(
            f"{place}: the labels are {len(counts):,} different numbers, one for each sample. Put "
            "them in a column of the samples, name it as 'target', and set `kind: regression`, "
            "or `kind: classification` if they stand for classes."
        )
    if len(counts) > MAX_LABELS:
        refuse([f"{place}: {len(counts):,} labels; the limit is {MAX_LABELS:,}. Drop rare ones."])
    if len(set(sets)) < 2:
        refuse([f"{place}: all samples have the same labels. Decoding needs some that differ."])
    names = sorted(counts, key=lambda label: (-counts[label], name_key(label)))
    studies = samples.columns.get("study", ["all"] * len(samples))
    return LabelledSamples(
        ids=np.array(samples["id"]),
        contrasts=np.array(_distinct_contrasts(samples["contrast"], studies, sets)),
        subjects=np.array(samples.columns.get("subject", samples["id"])),
        studies=np.array(studies),
        sites=np.array(samples.columns.get("site", ["all"] * len(samples))),
        labels=np.array(names),
        truth=np.array([[name in labels for name in names] for labels in sets]),
    )


def _are_scores(sets: list[LabelSet]) -> bool:
    """A few whole numbers may be codes."""
    numbers = [as_number(label) for label in set().union(*sets)]
    if None in numbers or any(len(labels) > 1 for labels in sets):
        return False
    return len(numbers) > MOST_CODES or any(number % 1 for number in numbers if number)


def exclusive_advice(truth: Bools) -> str:
    """Empty unless the (sample, label) truth is really one class for each sample."""
    if (truth.sum(axis=1) != 1).any():
        return ""
    return (
        "Each sample is in exactly one class, yet a multilabel analysis decides every label on its "
        "own, which understates the accuracy. Use 'kind: classification', with the classes in a "
        "column of the samples as 'target'."
    )


def _sample_labels(samples: TextTable, labels: TextTable, problems: list[str]) -> list[LabelSet]:
    sets = _label_sets(labels)
    problems += _joined_otherwise(labels, sets)
    first = "contrast" if "contrast" in labels else "id"
    # One name may stand on rows with different labels; the study, then the id, tell them apart.
    columns = [first, *(c for c in ("study", "id") if c in labels and c in samples and c != first)]
    rows_of = defaultdict(list)
    for row in range(len(labels)):
        for key in _keys(labels, row, columns):
            rows_of[key].append(row)
    agreed = {key: sets[rows[0]] for key, rows in rows_of.items() if _agree(sets, rows)}
    used = set(map(name_key, samples[first]))
    unused = [name for name in labels[first] if name_key(name) not in used]

    found, faulty = [], {}
    for sample, name in enumerate(samples[first]):
        keys = _keys(samples, sample, columns)
        if settled := [agreed[key] for key in keys if key in agreed]:
            found.append(settled[0])
        elif name:
            faulty[name] = rows_of[keys[0]]
    for name, rows in faulty.items():
        if rows:
            other = next(row for row in rows if sets[row] != sets[rows[0]])
            problems.append(
                f"{labels.place(other)}: the {first} '{name}' has other labels on line "
                f"{labels.lines[rows[0]]}. Give it one row, with its labels joined by ';'."
            )
        else:
            hint = suggestion(name, unused) if unused and len(problems) < SHOWN else ""
            problems.append(
                f"{labels.path}: the {first} '{name}' is missing. Add its row; "
                f"the 'labels' cell may be empty. {hint}".strip()
            )
    return found


def _keys(table: TextTable, row: int, columns: list[str]) -> list[tuple[str, ...]]:
    """Return ever narrower keys of a row: (contrast,), (contrast, study) and so on."""
    full = tuple(name_key(table[column][row]) for column in columns)
    return [full[: n + 1] for n in range(len(full))]


def _agree(sets: list[LabelSet], rows: Iterable[int]) -> bool:
    return len({sets[row] for row in rows}) == 1


def _label_sets(labels: TextTable) -> list[LabelSet]:
    cells = [[" ".join(part.split()) for part in cell.split(";")] for cell in labels["labels"]]
    spelled = iter(unify(label for cell in cells for label in cell))
    sets = [[next(spelled) for _ in cell] for cell in cells]
    return [frozenset(name for name in names if name_key(name) not in MISSING) for names in sets]


def _joined_otherwise(labels: TextTable, sets: list[LabelSet]) -> list[str]:
    """A label may hold `,` or `|`, but parts that recur, with no `;` anywhere, look like lists."""
    if any(";" in cell for cell in labels["labels"]):
        return []
    counts = Counter(part for label in set().union(*sets) for part in _parts(label))
    return [
        f"{labels.place(row)}: '{cell}' may be one label or several. Join labels with ';'. "
        "If it is one, end the cell with ';'."
        for row, cell in enumerate(labels["labels"])
        if len(parts := _parts(cell)) > 1 and any(counts[part] > 1 for part in parts)
    ][:1]


def _parts(cell: str) -> list[str]:
    """Also undo the brackets and quotes with which pandas saves a list."""
    return [name_key(part).strip("[]()'\"") for part in re.split("[,|]", cell)]


def _distinct_contrasts(
    contrasts: list[str], studies: list[str], sets: list[LabelSet]
) -> list[str]:
    """Studies that label one name differently (cope1, say) mean different contrasts by it."""
    within_studies = _varying(zip(contrasts, studies, strict=True), sets)
    homonyms = _varying(contrasts, sets) - {contrast for contrast, _ in within_studies}
    return [
        f"{contrast} ({study})" if contrast in homonyms else contrast
        for contrast, study in zip(contrasts, studies, strict=True)
    ]


def _varying(groups: Iterable[Group], values: Iterable[Hashable]) -> set[Group]:
    counts = Counter(group for group, _ in set(zip(groups, values, strict=True)))
    return {group for group, count in counts.items() if count > 1}


def split_obstacles(samples: TextTable, design: LabelledSamples | None) -> dict[str, str]:
    """Say why each grouped split that cannot run cannot. Without a design, labels are ignored."""
    obstacles = {}
    if design and (mixed := _varying(design.contrasts, map(bytes, design.truth))):
        cause = f"its null moves a contrast's labels as one, but those of '{min(mixed)}' vary"
        obstacles = dict.fromkeys(("contrast", "study"), cause)
    for column in GROUPS:
        if column not in samples:
            obstacles[column] = f"there is no column '{column}'"
        elif len(set(samples[column])) < 2:
            obstacles[column] = f"there is only one {column}"
    return obstacles
