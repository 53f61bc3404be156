"""Time a process's start, imports and kernels. Python runs this first if it is on PYTHONPATH.

It imports only built-in modules, so it takes no import off the program that it watches.
"""

import os
import sys
import time

# Functions that compile or load machine code: (module, attribute).
KERNEL_LOADERS = [
    ("numba.core.dispatcher", "Dispatcher.compile"),
]
written = [0.0] * 4
spent = {"start": time.process_time(), "imports": 0.0, "kernels": 0.0}
inside: list[str] = []


def clock() -> float:
    """CPU seconds, with those of finished children."""
    return time.process_time() + sum(os.times()[2:4])


def counted(part: str, function):  # type: ignore[no-untyped-def]
    """Only the outermost call counts, so what a loader imports is counted once, as the loader's."""

    def timed(*arguments: object, **options: object) -> object:
        inside.append(part)
        start = clock()
        try:
            return function(*arguments, **options)
        finally:
            inside.pop()
            if not inside:
                spent[part] += clock() - start

    return timed


def watch_loaders(module_name: str) -> None:
    for name, attribute in KERNEL_LOADERS:
        if name == module_name:
            owner, _, function = attribute.rpartition(".")
            holder = getattr(sys.modules[name], owner) if owner else sys.modules[name]
            setattr(holder, function, counted("kernels", getattr(holder, function)))


def load_and_watch(spec):  # type: ignore[no-untyped-def]
    module = load(spec)
    watch_loaders(spec.name)
    if spec.name == "runpy":
        module.run_path = recorded(module.run_path)
    return module


def recorded(run_path):  # type: ignore[no-untyped-def]
    """A worker runs each job through `run_path`, and its first job pays for its start."""

    def run(*arguments: object, **options: object) -> object:
        script = run_path(*arguments, **options)
        if rule := getattr(script.get("snakemake"), "rule", None):
            totals = clock(), spent["start"], spent["imports"], spent["kernels"]
            cells = (now - then for now, then in zip(totals, written, strict=True))
            with open(os.environ["PROBE_RECORDS"], "a") as file:  # noqa: PTH123
                file.write("\t".join(map(str, (rule, *cells))) + "\n")
            written[:] = totals
        return script

    return run


# Import statements and importlib both pass through these two, for modules not yet loaded.
machinery = vars(sys.modules["_frozen_importlib"])
load, machinery["_load_unlocked"] = machinery["_load_unlocked"], load_and_watch
machinery["_find_and_load"] = counted("imports", machinery["_find_and_load"])
