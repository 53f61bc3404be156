"""The table of a multilabel analysis's samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from voxdecode.errors import refuse, suggestion
from voxdecode.inputs.limits import MAX_ROWS, MIN_SAMPLES
from voxdecode.inputs.names import MISSING, name_key, subject_key
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.tables import TextTable, read_table

GROUPS = ("subject", "contrast", "study")  # each can be held out
NAMES = (*GROUPS, "site")


def read_samples(path: str) -> TextTable:
    """Read the table, with one spelling for each subject, contrast, study and site."""
    table = read_table(path, ["id", "contrast"], ["subject", "study", "site", "path"])
    groups = {
        column: ["" if name_key(name) in MISSING else name for name in table.names(column)]
        for column in NAMES
        if column in table
    }
    return replace(table, columns=table.columns | groups)


def sample_problems(samples: TextTable) -> list[str]:
    repeated = [
        f"{samples.place(row)}: the id '{samples['id'][row]}' is a duplicate of line "
        f"{samples.lines[first]}. Give each sample its own id."
        for row, first in repeats([name_key(name) for name in samples["id"]])
    ]
    return samples.blanks("id", *NAMES) + first_few(repeated)


def chosen_rows(samples: TextTable, subjects: Sequence[str] | None) -> list[int]:
    """Return the rows of the subjects that the config names, or else all rows."""
    rows = _rows_of(samples, subjects) if subjects else list(range(len(samples)))
    if len(rows) < MIN_SAMPLES:
        refuse([f"{samples.path}: {len(rows)} samples are too few. Give {MIN_SAMPLES} or more."])
    if len(rows) > MAX_ROWS:
        refuse([f"{samples.path}: {len(rows):,} samples; the limit is {MAX_ROWS:,}. Drop some."])
    return rows


def _rows_of(samples: TextTable, subjects: Sequence[str]) -> list[int]:
    if "subject" not in samples:
        refuse([f"{samples.path}: 'subjects' needs a column 'subject'. Add it, or drop the key."])
    keys = [subject_key(subject) for subject in samples["subject"]]
    known = set(keys)
    refuse(
        f"'subjects': {samples.path} has no subject '{subject}'. "
        + suggestion(subject, samples["subject"])
        for subject in subjects
        if subject_key(subject) not in known
    )
    wanted = set(map(subject_key, subjects))
    return [row for row, key in enumerate(keys) if key in wanted]


def read_chosen_samples(path: str, subjects: Sequence[str] | None) -> TextTable:
    samples = read_samples(path)
    refuse(sample_problems(samples))
    return samples.take(chosen_rows(samples, subjects))


def row_names(count: int) -> list[str]:
    """The ids of a table that has none."""
    return [f"row {row + 1}" for row in range(count)]


def repeats(keys: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield each row whose key an earlier row has, with that row. Empty keys never repeat."""
    seen: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key and seen.setdefault(key, row) != row:
            yield row, seen[key]
