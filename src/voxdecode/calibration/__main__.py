"""Run chosen cases of the calibration study in this process."""

import argparse
import time

from threadpoolctl import threadpool_limits

from voxdecode.calibration.case import DATA_SETS
from voxdecode.calibration.study import CASES, calibration_table, claim_rates, run_cases

parser = argparse.ArgumentParser("python -m voxdecode.calibration", description=__doc__)
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(CASES)}")
parser.add_argument("--data-sets", type=int, default=DATA_SETS, help="default: %(default)s")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()
if unknown := set(arguments.cases) - set(CASES):
    parser.error(f"there is no case {', '.join(sorted(unknown))}. --help lists them.")
if arguments.data_sets < 1:
    parser.error("--data-sets must be 1 or more.")

with threadpool_limits(1):
    for name in arguments.cases or CASES:
        start = time.process_time()
        rates = claim_rates(run_cases(arguments.seed, range(arguments.data_sets), [name]))
        _, _, false, power = calibration_table(rates).frame.iloc[0]
        seconds = time.process_time() - start
        print(f"{name}: false positives {false}, power {power}, {seconds:.0f} CPU s", flush=True)
