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
  roi_whole: roi_whole
  roi_sweep: roi_sweep
  roi_match: roi_match
  roi_null: roi_null
  roi_audit: roi_audit
  searchlight: searchlight
group-components:
  train: 24
  multilabel_null: 4
  region: 24
  roi_whole: 24
  roi_sweep: 4
  roi_match: 4
  roi_null: 8
  roi_audit: 8
  searchlight: 4
