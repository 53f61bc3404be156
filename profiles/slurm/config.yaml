# See docs/cluster.md. The rules declare memory and run time, and double them on each retry.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
local-cores: 2

# Most jobs take seconds, so several go into one submission, on at most this many cores.
cores: 4
groups:
  train: train
  multilabel_null: multilabel_null
  region: region
  roi_sweep: roi_sweep
  roi_match: roi_match
  roi_null: roi_null
  audit: audit
  searchlight_centres: searchlight_centres
group-components:
  train: 24
  multilabel_null: 4
  region: 24
  roi_sweep: 4
  roi_match: 4
  roi_null: 4
  audit: 8
  searchlight_centres: 24
