"""Whether a table's rows show the order in which the conditions came."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

OPENING = 14  # rows; runs that agree on so many hardly do so by chance


def rows_are_in_time(runs: Sequence[Sequence[str]]) -> bool:
    """Take each run's conditions, row by row.

    Rows sorted by condition, or that go round the conditions, may be in any order in time. Rows in
    another order that recurs from run to run can only have come from a list of trials.
    """
    if any(map(_is_listing, runs)):
        return False
    openings = Counter(tuple(run[:OPENING]) for run in runs)
    recurs = (count > 1 and len(opening) == OPENING for opening, count in openings.items())
    return len(openings) == 1 or any(recurs)


def _is_listing(names: Sequence[str]) -> bool:
    streaks = [len(list(streak)) for _, streak in groupby(names)]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(names))}
    seen: Counter[str] = Counter()
    rounds = []
    for name in names:
        rounds.append((seen[name] // streaks[0], ranks[name]))
        seen[name] += 1
    return len(streaks) == len(ranks) or rounds == sorted(rounds)
