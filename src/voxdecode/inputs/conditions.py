"""The conditions that an analysis decodes, against those that the runs hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from voxdecode.config.settings import (
    Category,
    WithinAnalysis,
)
from voxdecode.errors import suggestion
from voxdecode.inputs.names import unify


def wanted_conditions(analysis: WithinAnalysis) -> list[str]:
    """List every condition that the config names, in the config's spelling."""
    sets = analysis.categories or []
    return sorted({name for each in sets for name in [*each.conditions, *each.counterparts]})


def crossed(analysis: WithinAnalysis, key: str) -> list[str]:
    """List each "task" or "session" that cross-decoding trains or tests on."""
    sides = (side for each in analysis.categories or [] for side in (each.train, each.test) if side)
    return sorted({getattr(side, key) for side in sides} - {None, ""})


def cross_validated(analysis: WithinAnalysis) -> list[str]:
    """List the conditions that are both learned and tested."""
    sets = [each for each in analysis.categories if not each.test]
    return sorted({name for each in sets for name in each.conditions})


def settled_categories(
    analysis: WithinAnalysis, found: Iterable[str], place: str, problems: list[str]
) -> list[Category]:
    """Return `categories` in one spelling, or else one set of all, and add to `problems`."""
    spellings = wanted_conditions(analysis)
    present = sorted(set(unify(found, spellings)))
    if not analysis.categories:
        if len(present) < 2:
            problems.append(
                f"{place}: decoding needs two conditions, and the runs hold "
                f"{', '.join(map(repr, present)) or 'none'}. Rest, baseline and fixation count "
                "only if 'categories' names them."
            )
        return [Category(f"{len(present)}-way", present)]
    sets = [_respelled(each, spellings) for each in analysis.categories]
    problems += (problem for each in sets for problem in _set_problems(each, present, place))
    return sets


def _respelled(category: Category, spellings: list[str]) -> Category:
    test = category.test
    if test and test.conditions:
        test = replace(test, conditions=unify(test.conditions, spellings))
    return replace(category, conditions=unify(category.conditions, spellings), test=test)


def _set_problems(category: Category, present: list[str], place: str) -> Iterator[str]:
    conditions, counterparts = category.conditions, category.counterparts
    if len(counterparts) != len(conditions):
        yield (
            f"'categories': '{category.name}' has {len(conditions)} conditions but "
            f"{len(counterparts)} under 'test'. List one counterpart for each, in order."
        )
    for name, count in (Counter(conditions) | Counter(counterparts)).items():
        if count > 1:
            yield f"'categories': one set names '{name}' twice. Remove one."
        if name not in present:
            yield f"{place}: no run has the condition '{name}'. {suggestion(name, present)}"


def scarce_conditions(
    subject: str, runs: Sequence[Collection[str]], wanted: Iterable[str], twice: Iterable[str] = ()
) -> Iterator[str]:
    """Yield a problem unless the runs hold each wanted condition, and two hold each of `twice`."""
    fix = "Add runs, or leave the subject out with 'subjects'."
    usable = [set(run) for run in runs if len(set(run)) > 1]
    if len(runs) < 2:
        count = "only one run" if runs else "no run"
        yield f"subject {subject} has {count}; testing on a held-out run needs two or more. {fix}"
    elif len(usable) < 2:
        yield (
            f"subject {subject} has fewer than two runs with two or more conditions in them, so "
            f"conditions cannot be told from runs. {fix}"
        )
    elif absent := [name for name in wanted if not any(name in run for run in usable)]:
        yield (
            f"subject {subject} has no usable run with {', '.join(map(repr, absent[:8]))}. "
            "Change 'categories', or leave the subject out with 'subjects'."
        )
    elif scarce := [name for name in twice if sum(name in run for run in usable) < 2]:
        yield (
            f"subject {subject} has {', '.join(map(repr, scarce[:8]))} in only one run; testing "
            "on a held-out run needs two. Change 'categories', or 'subjects'."
        )
