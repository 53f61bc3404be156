"""The conditions that an analysis decodes, against those that the runs hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from voxdecode.errors import suggestion
from voxdecode.inputs.names import unify


def wanted_conditions(analysis: Mapping[str, Any]) -> list[str]:
    """List every condition that the config names, in the config's spelling."""
    return sorted({name for names in _condition_lists(analysis) for name in names})


def crossed(analysis: Mapping[str, Any], key: str) -> list[str]:
    """List each "task" or "session" that cross-decoding trains or tests on."""
    return sorted({side[key] for side in _sides(analysis) if side[key]})


def cross_validated(analysis: Mapping[str, Any]) -> list[str]:
    """List the conditions that are both learned and tested."""
    sets = [each for each in analysis["categories"] if not each["test"]]
    return sorted({name for each in sets for name in each["conditions"]})


def settle_conditions(analysis: dict[str, Any], found: Iterable[str], place: str) -> Iterator[str]:
    """Fill in `categories` if it is unset, give each condition one spelling, and yield problems."""
    present = sorted(set(unify(found, wanted_conditions(analysis))))
    if not analysis["categories"]:
        everything = {"name": f"{len(present)}-way", "conditions": present}
        analysis["categories"] = [everything | {"train": None, "test": None}]
        if len(present) < 2:
            yield (
                f"{place}: decoding needs two conditions, and the runs hold "
                f"{', '.join(map(repr, present)) or 'none'}. Rest, baseline and fixation count "
                "only if 'categories' names them."
            )
    for each in analysis["categories"]:
        counterparts = (each["test"] or {}).get("conditions") or each["conditions"]
        if len(counterparts) != len(each["conditions"]):
            yield (
                f"'categories': '{each['name']}' has {len(each['conditions'])} conditions but "
                f"{len(counterparts)} under 'test'. List one counterpart for each, in order."
            )
    spellings = wanted_conditions(analysis)
    for names in _condition_lists(analysis):
        names[:] = unify(names, spellings)
        for name, count in Counter(names).items():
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


def _condition_lists(analysis: Mapping[str, Any]) -> list[list[str]]:
    sets = analysis["categories"] or []
    return [part["conditions"] for part in [*sets, *_sides(analysis)] if part.get("conditions")]


def _sides(analysis: Mapping[str, Any]) -> list[dict[str, Any]]:
    sets = analysis["categories"] or []
    return [each[side] for each in sets for side in ("train", "test") if each[side]]
