"""Run the chosen cases, and print one Markdown table."""

import argparse
import sys
import warnings

from tabulate import tabulate
from threadpoolctl import threadpool_limits

from benchmarks import maps, multilabel, overhead, regions, workflow
from benchmarks.measure import HEADERS

CASES = {
    "null": workflow.one_more_permutation,
    "sweep": workflow.one_more_draw,
    "cores": workflow.cores,
    "masking": maps.masking,
    "models": multilabel.models,
    "today": maps.what_users_do_today,
    "growth": multilabel.growth,
    "patterns": regions.patterns,
    "regions": regions.decoding,
    "searchlight": regions.searchlight,
    "dry-run": workflow.dry_run,
    "overhead": overhead.shared_configs,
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
        for row in CASES[name]():
            print(*row.cells(), sep=" | ", file=sys.stderr, flush=True)
            rows.append(row.cells())
print(tabulate(rows, HEADERS, tablefmt="github", disable_numparse=True))
