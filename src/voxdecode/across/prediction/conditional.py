"""Shuffles that keep the target's ties to the covariates: a conditional permutation test.

What moves is a cell: all of a person's maps that have one value. People swap values only within
their site, and with neighbours in the covariates. A person's own classes swap too, and their own
numbers reverse their order, which keeps any pattern over time.

As neighbours still differ, each swap is taken at its odds under a model of the target given
the covariates. As in Berrett et al. (2020), the observed labelling walks to a hub, and each shuffle
walks from there by the same rounds backwards. All are then exchangeable, however well they mix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np

from voxdecode.across.prediction.covariates import covariate_basis, is_category
from voxdecode.across.prediction.odds import Odds, fit_odds
from voxdecode.arrays import Floats, Ints
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import codes, group_sums
from voxdecode.data.target import Classes, Labellings
from voxdecode.inputs.matrices import spans
from voxdecode.seeds import generator

FREE_ROUNDS, WEIGHED_ROUNDS = 12, 30  # a free round halves what is left of the first labelling
# A category is held exactly if this share of people then still have this many to swap with.
MOST_PEOPLE, ENOUGH_PARTNERS = 0.9, 5
FEWEST_NEIGHBOURS = 6  # with fewer, shuffles would keep much of a real effect
DRAWS_AT_ONCE = 2**23


@dataclass(frozen=True)
class Round:
    """Pairs of cells that may swap. The pairs of one move swap all together or not at all."""

    left: Ints
    right: Ints
    sizes: Ints  # (move,): how many pairs each has


@dataclass(frozen=True)
class Shuffles:
    cohort: Cohort
    seed: int

    def labellings(self, numbers: Sequence[int]) -> Labellings:
        """Return (permutation, sample). A permutation depends on the seed and its number alone."""
        distinct = np.unique(self._values)
        parts = [self._values[None, :][:0]]
        for some in spans(len(numbers), 1 + DRAWS_AT_ONCE // (self._n_moves + len(self._values))):
            rngs = [generator(self.seed, "permutation", numbers[place]) for place in some]
            parts.append(distinct[self._walk(self._hub, self._rounds, rngs).T])
        return np.concatenate(parts).take(self.cohort.cells, axis=1)

    def _walk(self, start: Ints, rounds: list[Round], rngs: list[np.random.Generator]) -> Ints:
        """Return (cell, walk): each one's place among the distinct values, at the end."""
        levels = start.repeat(len(rngs)).reshape(len(start), -1)
        draws = np.array([rng.random(self._n_moves, np.float32) for rng in rngs]).T.copy()
        ends = np.cumsum([len(each.sizes) for each in rounds])
        for each, chances in zip(rounds, np.split(draws, ends)[:-1], strict=True):
            left, right = levels[each.left], levels[each.right]
            swap = chances < self._chance(each, left, right)
            change = (right - left) * swap.repeat(each.sizes, axis=0)
            levels[each.left], levels[each.right] = left + change, right - change
        return levels

    def _chance(self, each: Round, left: Ints, right: Ints) -> Floats | float:
        if not self._odds:
            return 0.5
        gains = self._odds.gain(each.left, each.right, left, right)
        if len(gains) > len(each.sizes):
            gains = np.add.reduceat(gains, np.cumsum(each.sizes) - each.sizes)
        return (1 + np.tanh(gains / 2)) / 2

    @cached_property
    def _hub(self) -> Ints:
        start = codes(self._values).astype(np.int32)
        return self._walk(start, self._rounds[::-1], [generator(self.seed, "hub")])[:, 0]

    @cached_property
    def _rounds(self) -> list[Round]:
        rng, rounds = generator(self.seed, "pairings"), []
        for _ in range(WEIGHED_ROUNDS if self._odds else FREE_ROUNDS):
            rounds.append(self._between_people(rng))
            if self.cohort.varies_within_people:
                rounds.append(self._within_people(rng))
        return [each for each in rounds if len(each.sizes)]

    @cached_property
    def _n_moves(self) -> int:
        return sum(len(each.sizes) for each in self._rounds)

    def _between_people(self, rng: np.random.Generator) -> Round:
        """Pair people who are alike, and so likely to swap."""
        sizes = self._n_cells
        starts, order = np.cumsum(sizes) - sizes, rng.standard_normal(len(sizes))
        if self._odds:
            places = rng.choice([-1, 1]) * rng.choice(self._odds.places)
            order += np.bincount(self.cohort.owners, places) / sizes
        left, right = _pairs(self._strata, order)
        counts = sizes[left]
        turns = np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
        return Round(
            starts[left].repeat(counts) + turns, starts[right].repeat(counts) + turns, counts
        )

    def _within_people(self, rng: np.random.Generator) -> Round:
        owners = self.cohort.owners
        if isinstance(self.cohort.target, Classes):
            left, right = _pairs(owners, rng.random(len(owners)))
            return Round(left, right, np.ones_like(left))
        mirrors = np.lexsort((-np.arange(len(owners)), owners))
        left = np.flatnonzero(mirrors > np.arange(len(owners)))
        return Round(left, mirrors[left], np.unique(owners[left], return_counts=True)[1])

    @cached_property
    def _values(self) -> Labellings:
        return self.cohort.target.values[np.unique(self.cohort.cells, return_index=True)[1]]

    @cached_property
    def _strata(self) -> Ints:
        """Number the people who may swap with each other."""
        strata = self._by_person(self.cohort.groups.sites)
        for values in filter(is_category, self.cohort.covariates.values()):
            finer = codes(strata, self._by_person(values))
            if np.mean(np.bincount(finer)[finer] > ENOUGH_PARTNERS) >= MOST_PEOPLE:
                strata = finer
        people, sizes = self.cohort.people, np.bincount(self.cohort.people)
        numbers = [v for v in self.cohort.covariates.values() if not is_category(v)]
        means = [np.bincount(people, values) / sizes for values in numbers]
        return _neighbours(strata * (self._n_cells.max() + 1) + self._n_cells, means)

    @cached_property
    def _n_cells(self) -> Ints:
        return np.bincount(self.cohort.owners)

    def _by_person(self, category: Labellings) -> Ints:
        """People with maps at several levels are told apart by their first and last."""
        people, levels = self.cohort.people, codes(category)
        ordered, sizes = levels[np.lexsort((levels, people))], np.bincount(people)
        return codes(ordered[np.cumsum(sizes) - sizes], ordered[np.cumsum(sizes) - 1])

    @cached_property
    def _odds(self) -> Odds | None:
        """None if the cells that may swap have equal covariates, so that shuffles are free."""
        cohort, columns = self.cohort, covariate_basis(self.cohort)
        basis = group_sums(columns * cohort.weights[:, None], cohort.cells)
        strata = self._strata[self.cohort.owners]
        if np.allclose(basis, basis[np.unique(strata, return_index=True)[1]][strata]):
            return None
        return fit_odds(cohort.target, codes(self._values), basis)


def _neighbours(strata: Ints, numbers: Sequence[Floats]) -> Ints:
    """Halve the strata along each number in turn, for as long as the halves are large enough.

    This follows what no smooth model can, such as a step at the date of a scanner's upgrade.
    """
    # A table may be sorted by the target, so its order must not settle ties.
    strata, ties = codes(strata), generator(0, "ties").random(len(strata))
    for values in cycle(numbers):
        sizes, line = np.bincount(strata), np.lexsort((ties, values, strata))
        if sizes.max() < 2 * FEWEST_NEIGHBOURS:
            break
        ranks = np.argsort(line) - (np.cumsum(sizes) - sizes)[strata]
        is_upper = (2 * ranks >= sizes[strata]) & (sizes[strata] >= 2 * FEWEST_NEIGHBOURS)
        strata = codes(strata, is_upper)
    return strata


def _pairs(kinds: Ints, order: Floats) -> tuple[Ints, Ints]:
    """Pair off neighbours in this order, within each kind."""
    line = np.lexsort((order, kinds))
    kinds = kinds[line]
    is_even = (np.arange(len(line)) - np.searchsorted(kinds, kinds)) % 2 == 0
    places = np.flatnonzero(is_even[:-1] & (kinds[:-1] == kinds[1:]))
    return line[places], line[places + 1]
