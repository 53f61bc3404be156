# See docs/cluster.md. The rules declare memory and run time, and double them on each retry.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
local-cores: 2

# Most jobs take a minute or less, so several go into one submission, on at most this many cores.
cores: 4
groups:
  train: train
  multilabel_null: multilabel_null
  decoder: decoder
  decoder_maps: decoder_maps
  patterns: patterns
  region: region
  audit: audit
  roi_null: roi_null
  roi_sweep: roi_sweep
  roi_match: roi_match
  searchlight_centres: searchlight_centres
  searchlight: searchlight
  searchlight_null: searchlight_null
  searchlight_test: searchlight_test
  prediction_fit: prediction_fit
  prediction_null: prediction_null
  region_distances: region_distances
  sphere_fits: sphere_fits
group-components:
  train: 20
  multilabel_null: 4
  decoder: 8
  decoder_maps: 8
  patterns: 4
  region: 24
  audit: 24
  roi_null: 8
  roi_sweep: 4
  roi_match: 8
  searchlight_centres: 24
  searchlight: 4
  searchlight_null: 4
  searchlight_test: 4
  prediction_fit: 8
  prediction_null: 4
  region_distances: 8
  sphere_fits: 4
