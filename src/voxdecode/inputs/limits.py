"""The largest inputs that voxdecode accepts. docs/your-data.md states them."""

MIN_SAMPLES = 5
MAX_SAMPLES = 10_000  # where every pair of samples is compared
MAX_ROWS = 100_000  # of a samples table
MAX_ROW_VALUES = 200_000_000  # samples times features, where the samples are more than MAX_SAMPLES
MAX_LEVELS = 500  # of a covariate, or sites
MAX_FOLDS = 2_000
MAX_LABELS = 1_000
MAX_VOXELS = 2_500_000  # in a mask, or features in a matrix; a brain at 1 mm has 1.9 million
MAX_GRID_VOXELS = 512**3  # in one volume of any image
MAX_TABLE_BYTES = 100_000_000
MAX_RUN_VOLUMES = 20_000
MAX_PATTERN_VALUES = 4_000_000_000  # one subject's patterns times voxels: 16 GB
MAX_PARCELS = 5_000
