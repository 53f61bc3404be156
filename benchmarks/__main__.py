"""Run the chosen cases, and print one Markdown table."""

import argparse
import gc
import sys
import time
import warnings

from tabulate import tabulate
from threadpoolctl import threadpool_limits

from benchmarks import (
    decoders,
    distances,
    maps,
    multilabel,
    overhead,
    patterns,
    people,
    preprocessing,
    regions,
    reports,
    scale,
    spectra,
    surfaces,
    variants,
    workflow,
)
from benchmarks.measure import HEADERS

CASES = {
    "null": workflow.one_more_permutation,
    "sweep": workflow.one_more_draw,
    "cores": workflow.cores,
    "masking": maps.masking,
    "models": multilabel.models,
    "people": people.permutations,
    "biobank": people.biobank,
    "prediction": people.quality,
    "growth": multilabel.growth,
    "spectra": spectra.spectra,
    "decoders": decoders.training_and_prediction,
    "structured": decoders.structured,
    "preprocessing": preprocessing.steps,
    "patterns": patterns.volumes,
    "betas": patterns.betas,
    "regions": regions.decoding,
    "variants": variants.variants,
    "audit": variants.audit,
    "searchlight": regions.searchlight,
    "surfaces": surfaces.searchlight,
    "atlas": scale.atlas,
    "group-searchlight": scale.searchlight,
    "distance-map": distances.one_map,
    "distance-null": distances.permuted,
    "reports": reports.reports,
    "dry-run": workflow.dry_run,
    "overhead": overhead.demo,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(CASES)}")
chosen = parser.parse_args().cases or list(CASES)
if unknown := set(chosen) - set(CASES):
    parser.error(f"no case is called {', '.join(sorted(unknown))}")

warnings.simplefilter("ignore")  # the baselines run at their default iteration limits
rows = []
with threadpool_limits(1):
    for name in chosen:
        gc.freeze()  # nilearn collects garbage as it works, and must not pay for our objects
        start = time.perf_counter()
        for row in CASES[name]():
            print(*row.cells(), sep=" | ", file=sys.stderr, flush=True)
            rows.append(row.cells())
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
print(tabulate(rows, HEADERS, tablefmt="github", disable_numparse=True))
