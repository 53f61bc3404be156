"""Read the models of representational similarity: tables of predicted dissimilarities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.config.settings import WithinAnalysis
from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.cells import Row, read_sheets
from voxdecode.inputs.names import name_key
from voxdecode.inputs.problems import noting
from voxdecode.inputs.tables import make_table

FEWEST_PAIRS = 3  # two points always correlate perfectly
ROUNDED = 0.01  # of a model's range: the two triangles may differ by this much
LAYOUT = "Put the conditions' names in the first row and in the first column."


@dataclass(frozen=True)
class ModelMatrix:
    place: str  # starts a message
    conditions: list[str]
    values: Floats  # (condition, condition), symmetric; NaN where it predicts nothing

    @classmethod
    def of(cls, place: str, rows: list[str], columns: list[str], cells: Floats) -> "ModelMatrix":
        """Rows and columns may come in any order, and one triangle may be empty or all zeros."""
        for names in (rows, columns):
            key, count = Counter(map(name_key, names)).most_common(1)[0]
            if count > 1:
                twice = next(name for name in names if name_key(name) == key)
                raise InputError(f"{place}: it names '{twice}' twice. Remove or rename one.")
        spelling = {name_key(name): name for name in [*columns, *rows]}
        at = {key: index for index, key in enumerate(spelling)}
        values = np.full((len(at), len(at)), np.nan)
        values[np.ix_(*([at[name_key(n)] for n in names] for names in (rows, columns)))] = cells
        conditions = list(spelling.values())
        return cls(place, conditions, _dissimilarities(place, conditions, values))

    def lacks(self, conditions: Sequence[str]) -> list[str]:
        known = set(map(name_key, self.conditions))
        return [name for name in conditions if name_key(name) not in known]

    def in_own_order(self, conditions: Sequence[str]) -> list[str]:
        keys = list(map(name_key, self.conditions))
        return sorted(conditions, key=lambda name: keys.index(name_key(name)))

    def pairs(self, conditions: Sequence[str]) -> Floats:
        """Return its predictions in the order of `numpy.triu_indices(len(conditions), 1)`."""
        at = {name_key(name): index for index, name in enumerate(self.conditions)}
        order = np.array([at[name_key(name)] for name in conditions])
        first, second = np.triu_indices(len(order), 1)
        return self.values[order[first], order[second]]


def read_models(analysis: WithinAnalysis) -> dict[str, ModelMatrix]:
    conditions = sorted({name for each in analysis.categories for name in each.conditions})
    return {model.name: read_model(model.matrix, conditions) for model in analysis.rsa}


def model_problems(analysis: WithinAnalysis) -> list[str]:
    """What is wrong with any model's file, or keeps a model from being fitted."""
    problems: list[str] = []
    for model in analysis.rsa:
        with noting(problems, f"model '{model.name}'"):
            read_models(replace(analysis, rsa=[model]))
    if not problems:
        with noting(problems):
            sets = {each.name: each.conditions for each in analysis.categories}
            predictions(read_models(analysis), sets)
    return problems


def read_model(path: str | Path, conditions: Sequence[str]) -> ModelMatrix:
    """The header is the first row with the most of these conditions."""
    path, wanted = Path(path), set(map(name_key, conditions))

    def held(cells: list[str]) -> int:
        return len(wanted.intersection(map(name_key, cells)))

    sheets = [sheet for sheet in read_sheets(path, held) if len(sheet) > 1]
    if not sheets:
        raise InputError(f"{path}: the table has no rows. {LAYOUT}")
    tops = [(held(row[1]), sheet[at:]) for sheet in sheets for at, row in enumerate(sheet[:50])]
    most, rows = max(tops, key=lambda top: top[0])
    if most < 2 or len(rows) < 2:
        shown = ", ".join(conditions[:8]) + (", ..." if len(conditions) > 8 else "")
        raise InputError(f"{path}: no row names the conditions ({shown}). {LAYOUT}")
    if sum(name_key(sheet[0][1][-1]) in wanted for sheet in sheets) > 1:
        raise InputError(f"{path}: several sheets hold a model. Save each in a file of its own.")
    return _from_rows(path, rows, wanted)


def _from_rows(path: Path, rows: list[Row], wanted: set[str]) -> ModelMatrix:
    (line, header), body = rows[0], [row for row in rows[1:] if row[1] != rows[0][1]]
    named = wanted | {name_key(cells[0]) for _, cells in body}
    if header[0] and name_key(header[0]) in named:  # R leaves out the corner
        header = ["", *header]
    columns = header[1:]
    in_header = set(map(name_key, columns))
    # A last line with one cell is a note, unless it is the empty row of a triangle.
    body = [row for row in body if len(row[1]) > 1 or name_key(row[1][0]) in in_header]
    names = [cells[0] for _, cells in body]
    if "" in columns or "" in names or not names:
        raise InputError(f"{path}, line {line}: a row or a column has no name. {LAYOUT}")
    strangers = [name for name in names if name_key(name) not in in_header]
    if len(strangers) == len(names):
        raise InputError(f"{path}: the first column does not name the conditions. {LAYOUT}")
    # A triangle may leave out its empty row and column, but a mistyped name must not lose pairs.
    others = [name for name in columns if name_key(name) not in named]
    if unknown := [name for name in strangers if others or name_key(name) not in wanted]:
        raise InputError(
            f"{path}: the row '{unknown[0]}' has no column. {suggestion(unknown[0], columns)}"
        )
    table = make_table(path, ["", *columns], [rows[0], *body]).take(range(1, len(body) + 1))
    columns = [name for name in columns if name not in others]  # such as remarks
    cells = np.column_stack([table.numbers(name) for name in columns])
    return ModelMatrix.of(str(path), names, columns, cells)


def _dissimilarities(place: str, conditions: list[str], values: Floats) -> Floats:
    first, second = np.triu_indices(len(values), 1)
    upper, lower = values[first, second], values[second, first]
    if not np.nan_to_num(lower).any() and np.nan_to_num(upper).any():
        lower = upper
    elif not np.nan_to_num(upper).any() and np.nan_to_num(lower).any():
        upper = lower
    pairs, gaps = np.fmin(upper, lower), np.nan_to_num(np.abs(upper - lower))
    given, diagonal = pairs[~np.isnan(pairs)], values.diagonal()[~np.isnan(values.diagonal())]
    if not len(given):
        raise InputError(f"{place}: it has no number for any pair of conditions.")
    if gaps.max() > ROUNDED * np.ptp(given):
        worst = gaps.argmax()
        raise InputError(
            f"{place}: '{conditions[first[worst]]}' and '{conditions[second[worst]]}' are "
            f"{upper[worst]:g} apart one way and {lower[worst]:g} the other. Make the table "
            "symmetric, or leave one triangle empty."
        )
    # A z-scored or contrast-coded model has zeros on its diagonal, and values on both sides of 0.
    is_zero = np.abs(diagonal).max(initial=0) <= ROUNDED * np.ptp(given)
    if len(diagonal) and diagonal.mean() > given.mean() and (given.max() <= 0 or not is_zero):
        raise InputError(
            f"{place}: the diagonal is higher than the other cells, so it seems to hold "
            "similarities. A model must hold dissimilarities: save 1 minus each correlation."
        )
    symmetric = np.zeros_like(values)
    symmetric[first, second] = symmetric[second, first] = pairs
    return symmetric


def predictions(
    models: Mapping[str, ModelMatrix], sets: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, Floats]]:
    """Return, by category set, the (pair,) predictions of each model that can be fitted to it.

    A set's models are fitted to the same pairs: those that all of them predict.
    """
    fitted: dict[str, dict[str, Floats]] = {}
    for name, conditions in sets.items():
        own = {key: m.pairs(conditions) for key, m in models.items() if not m.lacks(conditions)}
        own = {key: pairs for key, pairs in own.items() if _varies(pairs)}
        gaps = sum(0 * pairs for pairs in own.values())
        if own := {key: pairs + gaps for key, pairs in own.items() if _varies(pairs + gaps)}:
            fitted[name] = own
    for key, model in models.items():
        if not any(key in own for own in fitted.values()):
            raise InputError(f"{model.place}: {_why_unfit(model, sets)}")
    return fitted


def _varies(pairs: Floats) -> bool:
    given = pairs[~np.isnan(pairs)]
    return len(given) >= FEWEST_PAIRS and bool(np.ptp(given) > 0)


def _why_unfit(model: ModelMatrix, sets: Mapping[str, Sequence[str]]) -> str:
    largest = max(sets.values(), key=len)
    if len(largest) < 3:
        return "a model can only be fitted to three conditions or more."
    if missing := model.lacks(largest):
        return (
            f"it lacks the condition {', '.join(map(repr, missing[:8]))}. Add to it, or list "
            f"the conditions to use under 'categories'. {suggestion(missing[0], model.conditions)}"
        )
    if _varies(model.pairs(largest)):
        return "too few of its pairs are also in the other models. Fill in the empty cells."
    return (
        "it puts all the conditions equally far apart, or has under three pairs, so nothing can "
        "correlate with it. 'measure: distance' tests whether they differ at all."
    )
